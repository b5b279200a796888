import numpy as np
import pytest

from depthid.domain.frame import Frame
from depthid.domain.geometry import KINECT_V2
from depthid.vision.observer import Observer
from tests.support.figures import ADA, BO, CY, Figure, draw, together, walk
from tests.vision.rooms import FPS, Watcher, room_with, tracks_from_the_left


def test_people_shoulder_to_shoulder_are_split():
    watcher = Watcher()
    watcher.hold(0.5)
    left, right = sorted(watcher.hold(1, (BO, -0.22, 3.0), (BO, 0.22, 3.0)).observations, key=lambda o: o.box_xyxy_px)
    assert left.box_xyxy_px[2] == pytest.approx(KINECT_V2.cx, abs=9)
    assert right.box_xyxy_px[0] == pytest.approx(KINECT_V2.cx, abs=9)


def test_people_in_a_queue_are_split():
    watcher, queue = Watcher(), [(ADA, -0.25, 2.6), (BO, 0.0, 3.05), (CY, 0.3, 3.5)]
    watcher.hold(0.5)
    seen = sorted(watcher.hold(1, *queue).observations, key=lambda seen: seen.position_xy_m[1])
    assert [one.height_m for one in seen] == pytest.approx([figure.height_m for figure, _, _ in queue], abs=0.04)


@pytest.mark.parametrize(("fps", "dropped"), [(4, 0), (30, 0), (30, 0.7)])
def test_two_of_one_size_keep_their_tracks_as_they_cross(fps, dropped):
    watcher, rng = Watcher(fps=fps), np.random.default_rng(0)
    before = tracks_from_the_left(watcher.hold(0.75, (BO, -1.3, 2.9), (BO, 1.3, 3.4)))
    for people in together(walk(BO, (-1.3, 2.9), (1.3, 2.9), 2, fps), walk(BO, (1.3, 3.4), (-1.3, 3.4), 2, fps)):
        if rng.random() < dropped:
            watcher.now_s += 1 / fps
        else:
            watcher.play([people])
    assert len(before) == 2
    assert tracks_from_the_left(watcher.sightings[-1]) == before[::-1]


def test_a_track_outlasts_two_seconds_behind_a_screen():
    watcher, screen = Watcher(), (-0.7, 0.7, 2.4, 2.2)
    watcher.hold(0.5, board=screen)
    last = watcher.play(walk(BO, (-2.0, 3.5), (2.0, 3.5), 5, FPS), screen)
    assert sum(sighting.hidden == (1,) for sighting in watcher.sightings) >= 2 * FPS
    assert tracks_from_the_left(last) == [1]
    assert watcher.tracks() == {1}


@pytest.mark.parametrize(
    ("one", "other", "embeds"),
    [(ADA, BO, False), (Figure(1.75, 0.36), Figure(1.75, 0.62), True)],
    ids=["by height", "by embedding"],
)
def test_people_who_change_places_out_of_sight_get_their_own_tracks(one, other, embeds, bundle):
    watcher = Watcher(bundle if embeds else None)
    watcher.hold(0.5)
    before = tracks_from_the_left(watcher.hold(2, (one, -0.4, 3.0), (other, 0.4, 3.0)))
    watcher.hold(1, board=(-1, 1, 2.0, 2.2))
    assert len(before) == 2
    assert tracks_from_the_left(watcher.hold(1.5, (other, -0.4, 3.0), (one, 0.4, 3.0))) == before[::-1]


def test_whoever_comes_in_after_someone_left_gets_a_new_track():
    watcher = Watcher()
    watcher.hold(0.5)
    watcher.play(walk(BO, (0, 3.0), (2.8, 3.0), 2, FPS) + walk(BO, (2.8, 3.0), (0, 3.0), 2, FPS))
    assert watcher.tracks() == {1, 2}


@pytest.mark.parametrize(("gap_s", "tracks"), [(2, [1]), (4, [2]), (8 * 3600, [2])])
def test_a_long_gap_ends_even_a_resting_track(gap_s, tracks):
    watcher = Watcher()
    watcher.hold(0.5)
    watcher.hold(3, (BO, 0, 3.0))
    watcher.now_s += gap_s
    last = watcher.hold(0.5, (BO, 0, 3.0))
    assert (tracks_from_the_left(last), last.hidden) == (tracks, ())


def test_past_the_limit_the_nearest_are_kept_and_the_rest_are_counted():
    near = [(ADA, x_m, 3.0) for x_m in np.linspace(-1.8, 1.8, 7)]
    between = [(CY, x_m, 3.6) for x_m in np.linspace(-1.8, 1.8, 6)[:5]]
    watcher = Watcher(max_people=12)
    watcher.hold(0.5)
    last = watcher.hold(1.5, *near, *between, (CY, 2.2, 4.3))
    assert (len(last.observations), watcher.observer.over_limit) == (12, 1)
    assert max(seen.position_xy_m[1] for seen in last.observations) < 3.9
    watcher.hold(0.5, *near)
    assert watcher.observer.over_limit == 0


def test_track_ids_go_on_from_the_first_given_even_when_the_frames_change_size():
    observer = Observer(None, first_track=50)
    depth_mm, tracks = room_with((BO, 0, 3.0)), []
    for number, image in enumerate([depth_mm] * 5 + [depth_mm[:400].copy()] * 5):
        tracks += [seen.track for seen in observer.observe(Frame(number / FPS, image, KINECT_V2)).observations]
    assert (sorted(set(tracks)), observer.next_track) == ([50, 51], 52)


def test_a_given_body_index_is_used_instead_of_the_background():
    people = (ADA, -1.0, 3.0), (BO, 1.0, 3.0)
    only_bo = (draw(people[1]) > 0).astype(np.uint8) * 5
    frame = Frame(0.0, room_with(*people), KINECT_V2, only_bo)
    (seen,) = Observer(None).observe(frame, patches_for="all").observations
    assert np.count_nonzero(seen.patch.depth_mm) == np.count_nonzero(only_bo)
