import json

import pytest
from typer.testing import CliRunner

from depthid.cli import build_app

pytestmark = pytest.mark.slow


def evaluate(recipe, *settings):
    options = [word for setting in settings for word in ("--set", setting)]
    result = CliRunner().invoke(build_app("evaluate"), ["evaluate", recipe, "--json", *options])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_falls_raise_an_alert_and_what_looks_like_one_does_not():
    report = evaluate("posture", "falls=2", "look_alikes=2", "fps=3")
    scenes = report["falls"] + report["look_alikes"]
    assert [(scene["has_alert"], scene["tracks"]) for scene in scenes] == [(True, 1), (True, 1), (False, 1), (False, 1)]
    assert sum(scene["right"] for scene in scenes) >= 0.95 * sum(scene["frames"] for scene in scenes) > 0


def test_no_track_stays_on_a_door_or_a_curtain():
    door, curtain = evaluate("departures", "departures=2", "fps=3")["departures"]
    assert door["tracks"] == curtain["tracks"] == 1
    assert max(door["lingered_s"], curtain["lingered_s"]) <= 3
