import csv
import json
import math
from dataclasses import replace

import numpy as np
import pytest

from depthid.domain.geometry import Intrinsics
from depthid.sources.options import RecordingOptions
from depthid.sources.recordings.recording import open_recording
from depthid.vision.observer import Observer, ObserverOptions


def mirrored(frame):
    lens = replace(frame.intrinsics, cx=frame.depth_mm.shape[1] - frame.intrinsics.cx)
    return replace(frame, depth_mm=frame.depth_mm[:, ::-1].copy(), intrinsics=lens)


@pytest.mark.parametrize("is_mirrored", [False, True], ids=["as recorded", "mirrored"])
@pytest.mark.parametrize("name", ["overhead", "queue", "desk"])
def test_counts_heads_and_tracks_meet_their_targets(real_data, name, is_mirrored):
    scene = json.loads((real_data / "scenes/scenes.json").read_text())[name]
    _, lens, _, fps = scene["options"].split()
    options = RecordingOptions(intrinsics=Intrinsics(*map(float, lens.split(","))), fps=float(fps))
    recording, observer = open_recording(real_data / "scenes" / name, options), Observer(None)
    seen = []
    for frame in recording:
        seen.append(observer.observe(mirrored(frame) if is_mirrored else frame).observations)
    last_column = frame.depth_mm.shape[1] - 1

    counts, empties, heads = [], [], []
    for row in csv.DictReader((real_data / f"scenes/{name}.csv").read_text().splitlines()):
        people = seen[int(row["frame"])]
        if row["people"]:
            (counts if int(row["people"]) else empties).append(len(people) == int(row["people"]))
        if row.get("head_x"):
            head = abs(is_mirrored * last_column - float(row["head_x"])), float(row["head_y"])
            heads.append(any(math.dist(person.head_xy_px, head) <= 30 for person in people))
    assert counts
    assert (bool(empties), bool(heads)) == (name == "queue", name == "overhead"), "labels are missing"
    for hits, target in ((counts, 0.85), (empties, 0.96), (heads, 0.95)):
        assert sum(hits) >= target * len(hits)
    assert len({person.track for people in seen for person in people}) <= 1.5 * scene["passes"]
    assert observer.knocks == 0


@pytest.mark.parametrize("action", range(1, 28))
def test_one_segmented_person_is_one_usable_track_whatever_they_do(real_data, action):
    clip = open_recording(real_data / f"utd-mhad/a{action}_s{action % 8 + 1}_t1_depth.mat")
    observer = Observer(None, ObserverOptions(segmented=True))
    seen = [observer.observe(frame).observations for frame in clip]
    assert {tuple(person.track for person in people) for people in seen} == {(1,)}
    assert np.mean([not people[0].flaws for people in seen]) > 0.8


def test_a_hand_waved_above_the_head_does_not_take_the_track_away(real_data):
    observer = Observer(None, ObserverOptions(segmented=True))
    clip = open_recording(real_data / "utd-mhad/a3_s5_t1_depth.mat")
    assert {person.track for frame in clip for person in observer.observe(frame).observations} == {1}
