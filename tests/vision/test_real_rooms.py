import csv
import json
import math
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from depthid.domain.geometry import Intrinsics
from depthid.domain.observation import Posture
from depthid.sources.options import RecordingOptions
from depthid.sources.recordings.recording import open_recording
from depthid.vision.observer import Observer, ObserverOptions
from tests.vision.rooms import turned

pytestmark = pytest.mark.slow

SCENES = {  # frames labelled with a count, as empty, and with a head
    "scenes/overhead": (160, 0, 160),
    "scenes/queue": (17, 29, 0),
    "scenes/desk": (17, 0, 0),
    "rooms/door-a": (0, 10, 0),
    "rooms/door-b": (0, 14, 0),
    "rooms/corridor": (83, 34, 0),
}


def padded(frame):
    lens = replace(frame.intrinsics, cx=frame.intrinsics.cx + 104)
    return replace(frame, depth_mm=np.pad(frame.depth_mm, ((0, 0), (104, 104))), intrinsics=lens)


def mirrored(frame):
    lens = replace(frame.intrinsics, cx=frame.depth_mm.shape[1] - frame.intrinsics.cx)
    return replace(frame, depth_mm=frame.depth_mm[:, ::-1].copy(), intrinsics=lens)


def open_scene(folder):
    scene = json.loads((folder.parent / "scenes.json").read_text())[folder.name]
    _, lens, _, fps = scene["options"].split()
    options = RecordingOptions(intrinsics=Intrinsics(*map(float, lens.split(","))), fps=float(fps))
    return open_recording(folder, options), scene["passes"]


def follow(frames):
    """The observations of each track, and the codes of the warnings at the end."""
    observer, tracks = Observer(None), defaultdict(list)
    for frame in frames:
        for seen in observer.observe(frame).observations:
            tracks[seen.track].append(seen)
    return list(tracks.values()), [warning.code for warning in observer.warnings]


@pytest.mark.parametrize("is_mirrored", [False, True], ids=["as recorded", "mirrored"])
@pytest.mark.parametrize("name", SCENES)
def test_counts_heads_and_tracks_meet_their_targets(real_data, name, is_mirrored):
    (recording, passes), observer = open_scene(real_data / name), Observer(None)
    seen = []
    for frame in recording:
        seen.append(observer.observe(mirrored(frame) if is_mirrored else frame).observations)
    last_column = frame.depth_mm.shape[1] - 1

    counts, empties, heads = [], [], []
    for row in csv.DictReader((real_data / f"{name}.csv").read_text().splitlines()):
        people = seen[int(row["frame"])]
        if row["people"]:
            (counts if int(row["people"]) else empties).append(len(people) == int(row["people"]))
        if row.get("head_x"):
            head = abs(is_mirrored * last_column - float(row["head_x"])), float(row["head_y"])
            heads.append(any(math.dist(person.head_xy_px, head) <= 30 for person in people))
    assert (len(counts), len(empties), len(heads)) == SCENES[name], "labels are missing"
    for hits, target in ((counts, 0.98 if name.startswith("scenes") else 0.9), (empties, 0.98), (heads, 0.95)):
        assert sum(hits) >= target * len(hits)
    assert len({person.track for people in seen for person in people}) <= 1.5 * passes
    assert (observer.knocks, observer.warnings) == (0, ())
    assert Posture.ON_FLOOR not in {person.posture for people in seen for person in people}


def test_people_who_file_past_at_a_frame_a_second_get_a_track_each(real_data):
    recording, passes = open_scene(real_data / "rooms/door-b")
    assert len(follow(recording)[0]) == passes


def test_the_one_at_the_desk_sits_and_the_walker_stands(real_data):
    tracks, _ = follow(open_scene(real_data / "scenes/desk")[0])
    assert {frozenset(seen.posture for seen in track) for track in tracks} == {
        frozenset({Posture.SITTING}),
        frozenset({Posture.STANDING}),
    }


@pytest.mark.parametrize("visit", [f"p{person}_v{visit}" for person in range(1, 6) for visit in (1, 2)])
def test_a_walker_before_a_bare_wall_is_one_standing_track(real_data, visit):
    options = RecordingOptions(intrinsics=Intrinsics(285.6, 285.6, 160, 120), fps=13)
    (track,), warnings = follow(open_recording(real_data / "walkers" / visit, options))
    assert {seen.posture for seen in track} == {Posture.STANDING}
    assert 1.5 < np.median([seen.height_m for seen in track]) < 1.9
    assert warnings == ["no_floor"]


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [(lambda frame: turned(frame, 180), ["rotated"]), (lambda frame: turned(frame, 90), ["rotated"]), (padded, [])],
    ids=["upside down", "on its side", "with a dead margin"],
)
def test_the_queue_is_six_people_however_it_is_stored(real_data, spoil, expected):
    tracks, warnings = follow(map(spoil, open_scene(real_data / "scenes/queue")[0]))
    assert [np.median([seen.height_m for seen in track]) for track in tracks] == pytest.approx([1.8] * 6, abs=0.1)
    assert warnings == expected


def test_a_lens_that_is_wider_than_was_thought_shrinks_people_and_is_noticed(real_data):
    recording, _ = open_scene(real_data / "scenes/queue")
    tracks, warnings = follow(replace(frame, intrinsics=Intrinsics(840, 840, 312, 243)) for frame in recording)
    assert max(np.median([seen.height_m for seen in track]) for track in tracks) < 1.4
    assert warnings == ["heights"]


@pytest.mark.parametrize("action", range(1, 28))
def test_one_segmented_person_is_one_usable_track_whatever_they_do(real_data, action):
    clip = open_recording(real_data / f"utd-mhad/a{action}_s{action % 8 + 1}_t1_depth.mat")
    observer = Observer(None, ObserverOptions(segmented=True))
    seen = [observer.observe(frame).observations for frame in clip]
    assert {tuple(person.track for person in people) for people in seen} == {(1,)}
    assert np.mean([not people[0].flaws for people in seen]) > 0.8
    assert {people[0].posture for people in seen}.isdisjoint({Posture.ON_FLOOR, Posture.LYING})


@pytest.mark.parametrize("name", ["a3_s5_t1", "a25_s6_t2"], ids=["a hand above the head", "a bow while sitting down"])
def test_a_sudden_change_of_top_does_not_take_the_track_away(real_data, name):
    observer = Observer(None, ObserverOptions(segmented=True))
    clip = open_recording(real_data / f"utd-mhad/{name}_depth.mat")
    assert {person.track for frame in clip for person in observer.observe(frame).observations} == {1}
