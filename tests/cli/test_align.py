import json
import math

import pytest

from depthid.cli import main
from depthid.cli.demo_home import ASSETS, read_index
from depthid.domain.plan import Placement

pytestmark = pytest.mark.slow


def align(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main(["align", *map(str, arguments), "--json"])
    return ended.value.code, capsys.readouterr()


def assert_near(printed, truth, within_m, within_deg):
    found = json.loads(printed)
    error = truth.inverse().place(Placement(found["x_m"], found["y_m"], found["heading_deg"]))
    assert math.hypot(error.x_m, error.y_m) < within_m
    assert abs(error.heading_deg) < within_deg
    assert 0 < found["error_m"] < 0.3


def test_the_demos_overlapping_sensors_are_placed(capsys):
    lounge, kitchen = (read_index().sensors[name] for name in ("lounge", "kitchen"))
    code, output = align(capsys, ASSETS / lounge.recording, ASSETS / kitchen.recording)
    assert code == 0
    assert_near(output.out, lounge.placement.inverse().place(kitchen.placement), 0.1, 2)


def test_recordings_of_two_takes_are_refused_by_name(capsys):
    code, output = align(capsys, ASSETS / "ada.depthid", ASSETS / "hall.depthid")
    assert (code, output.out) == (2, "")
    assert all(words in output.err for words in ("ada.depthid", "hall.depthid", "share too little"))


def test_a_real_pair_that_shares_one_line_of_floor_is_placed_or_refused(capsys, real_data):
    rooms = real_data / "rooms"
    options = json.loads((rooms / "scenes.json").read_text())["door-a"]["options"].split()
    truth = json.loads((rooms / "placements.json").read_text())["door-b"]
    code, output = align(capsys, rooms / "door-a", rooms / "door-b", *options)
    if code:
        assert (code, "share too little" in output.err) == (2, True)
    else:
        assert_near(output.out, Placement(truth["x"], truth["y"], truth["heading"]), 0.4, 6)
