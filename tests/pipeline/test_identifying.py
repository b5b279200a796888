"""What `identify` prints and draws."""

import csv
import json

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from depthid.domain.geometry import KINECT_V2
from tests.sources.samples import depthid
from tests.support.figures import ADA, draw, stand
from tests.support.servers import program
from tests.support.stand_in import make_stand_in


@pytest.fixture(scope="module")
def identify(tmp_path_factory):
    folder = tmp_path_factory.mktemp("identify")
    common = ["--data", folder / "data", "--model", make_stand_in(folder / "model").folder, "--segmented", "--fps", 15]
    upright = np.stack([draw(*people) for people in stand(ADA, 1.2, at=(0.6, 3))])
    np.save(folder / "upright.npy", upright)
    np.save(folder / "on its side.npy", np.rot90(upright, axes=(1, 2)))
    assert depthid("enroll", "=Ada", folder / "upright.npy", *common).status == 0
    return lambda *flags, name="upright": depthid("identify", folder / f"{name}.npy", *common, *flags)


def lines(result):
    return [json.loads(line) for line in result.out.splitlines()]


def test_a_turned_recording_gives_the_same_person_in_its_own_pixels(identify):
    camera = f"{KINECT_V2.fy},{KINECT_V2.fx},{KINECT_V2.cy},{512 - KINECT_V2.cx}"
    [turned] = lines(identify("--json", "--rotate", 90, "--intrinsics", camera, name="on its side"))[-1]["tracks"]
    [upright] = lines(identify("--json"))[-1]["tracks"]
    (x0, y0, x1, y1), (x, y) = upright["box"], upright["head"]
    assert turned == upright | {"box": [y0, 512 - x1, y1, 512 - x0], "head": [y, 511 - x]}


def test_both_kinds_of_line_have_confidence_reason_and_posture(identify):
    first, *_, last = (track for line in lines(identify("--json")) for track in line["tracks"])
    assert (first["state"], first["reason"]) == ("pending", "just_seen")
    assert (last["person"], last["reason"]) == ("=Ada", None)
    assert 0.5 < last["confidence"] <= 1
    [summary] = lines(identify("--json", "--summary"))
    assert all(summary[key] == last[key] for key in ("confidence", "reason", "posture"))


def test_csv_and_mot_say_what_json_does(identify):
    seen = [(line, track) for line in lines(identify("--json")) for track in line["tracks"]]
    rows = list(csv.DictReader(identify("--csv").out.splitlines()))
    assert [(int(row["frame"]), float(row["time_s"]), int(row["x1"])) for row in rows] == [
        (line["frame"], line["time_s"], track["box"][2]) for line, track in seen
    ]
    assert rows[-1]["person"] == "'=Ada"  # not a formula
    [track] = csv.DictReader(identify("--csv", "--summary").out.splitlines())
    assert int(track["frames"]) == len(seen)

    mot = np.loadtxt(identify("--mot").out.splitlines(), int, delimiter=",")
    assert (mot[:, 0] - 1).tolist() == [line["frame"] for line, _ in seen]
    assert (np.hstack([mot[:, 2:4], mot[:, 2:4] + mot[:, 4:6]]) - 1).tolist() == [track["box"] for _, track in seen]
    assert identify("--mot", "--summary").status == identify("--csv", "--json").status == 2


@pytest.mark.slow
def test_the_video_plays_in_a_browser(identify, tmp_path):
    assert identify("--video", tmp_path / "a.mp4").status == 0
    (tmp_path / "a.html").write_text('<video src="a.mp4" muted></video>')
    play = """async video => {
        await video.play();
        await new Promise(ended => video.onended = ended);
        return [video.videoWidth, video.videoHeight, video.duration];
    }"""
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program("chromium-headless-shell")) as browser,
    ):
        page = browser.new_page()
        page.goto((tmp_path / "a.html").as_uri())
        assert page.eval_on_selector("video", play) == pytest.approx([512, 424, 1.2], abs=0.1)
