import numpy as np

from depthid.vision import segmenter
from depthid.vision.grid import Grid
from tests.support.figures import ADA, BO, SHAPE, walk
from tests.vision.rooms import FPS, Watcher, room_with

PARCEL = (-0.3, 0.3, 3.0, 0.6)


def test_someone_in_the_first_frame_is_found_and_leaves_no_ghost():
    watcher = Watcher()
    assert len(watcher.hold(0.3, (BO, 0, 3.0)).observations) == 1
    watcher.play(walk(BO, (0, 3.0), (2.8, 3.0), 2.5, FPS))
    last = watcher.hold(0.5)
    assert watcher.tracks() == {1}
    assert (last.observations, last.hidden) == ((), ())


def test_someone_who_keeps_still_for_ten_minutes_is_never_lost():
    watcher = Watcher()
    watcher.hold(0.5)
    watcher.play(walk(ADA, (-2.5, 3.0), (0, 3.0), 2, FPS))
    watcher.fps, watcher.sightings = 2, []
    watcher.hold(600, (ADA, 0, 3.0))
    assert {tuple(seen.track for seen in sighting.observations) for sighting in watcher.sightings} == {(1,)}


def test_a_parcel_is_never_a_person_and_does_not_hide_whoever_comes_after_it():
    watcher = Watcher()
    watcher.hold(1)
    watcher.hold(6, board=PARCEL)
    assert not watcher.tracks()
    (seen,) = watcher.hold(1, (BO, 0.5, 3.0), board=PARCEL).observations
    assert seen.box_xyxy_px[0] > 280  # the parcel reaches from column 218 to 291


def test_holes_flying_pixels_and_ripple_are_nobody():
    watcher, rng, room_mm = Watcher(), np.random.default_rng(0), room_with()
    for frame in range(80):
        swell = 1 + 0.01 * np.sin(frame / 10 + np.linspace(0, 5, SHAPE[1]))
        luck = rng.random(SHAPE, np.float32)
        watcher.see((room_mm * swell * np.where(luck < 0.01, 100 * luck, luck > 0.1)).astype(np.uint16))
    assert not watcher.tracks()
    assert watcher.observer.knocks == 0


def test_an_unchanged_room_is_sampled_ten_times_a_second_and_not_segmented_until_someone_comes(monkeypatch):
    watcher, loads, searches = Watcher(fps=30), [], []
    watcher.hold(1)
    load, find_bodies = Grid.load, segmenter.find_bodies
    monkeypatch.setattr(Grid, "load", lambda *args: loads.append(1) or load(*args))
    monkeypatch.setattr(segmenter, "find_bodies", lambda *args: searches.append(1) or find_bodies(*args))
    watcher.hold(1)
    assert (len(loads), len(searches)) == (10, 0)
    assert len(watcher.hold(0.3, (BO, 0, 3.0)).observations) == 1
    assert len(searches) >= 7


def test_nobody_is_seen_in_an_ignored_region_until_it_is_lifted():
    both = (ADA, -1.0, 3.0), (BO, 1.0, 3.0)
    watcher = Watcher(ignore=(((0.5, 0), (1, 0), (1, 1), (0.5, 1)),))
    (seen,) = watcher.hold(3, *both).observations
    assert seen.position_xy_m[0] < 0
    watcher.observer.ignore = ()
    assert len(watcher.hold(1, *both).observations) == 2
