import json

import pytest
from typer.testing import CliRunner

from depthid.bundle.model import Bundle
from depthid.cli import build_app
from depthid_train.evaluation.posture import watch_episode
from depthid_train.evaluation.track_episodes import take
from depthid_train.simulator.bodies import BodyModel
from depthid_train.simulator.episodes import FALLS, LOOK_ALIKES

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


@pytest.mark.parametrize(
    ("kinds", "number", "kind"),
    [(FALLS, 80, "slow"), (LOOK_ALIKES, 307, "kneeling")],
    ids=["a fall on a bare floor with noisy corners", "kneeling straight under the sensor"],
)
def test_only_a_fall_raises_an_alert_from_overhead(kinds, number, kind):
    watched = watch_episode(take(BodyModel(), kinds, number, seed=0), Bundle(), fps=4)
    assert (watched.kind, watched.mounting, watched.has_alert) == (kind, "overhead", kinds is FALLS)
