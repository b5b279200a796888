from dataclasses import replace

import pytest

from depthid.bundle.model import Bundle
from depthid.domain.observation import Observation, Sighting
from depthid_train.evaluation.home_days import RESIDENTS, Day, kept
from depthid_train.evaluation.home_scores import DayScorer
from depthid_train.simulator.home import PLACEMENTS
from depthid_train.simulator.scenes import PersonTruth

BOX = (10, 10, 60, 200)


def day(is_tracked=True, has_ghost=False):
    """A visitor stands in the hall from 2 s until 8 s."""
    steps = {sensor: [] for sensor in PLACEMENTS}
    for time_s in map(float, range(10)):
        truths = [PersonTruth(RESIDENTS + 1, BOX, (30, 20), (0, 3, 1.6), (0, 3), 3.0, 1.0, True)] * (2 <= time_s <= 8)
        seen = Observation(1, BOX, (30, 20), (0.0, 3.0), 1.7)
        observations = {"hall": (seen,) * len(truths) * is_tracked, "kitchen": (replace(seen, track=2),) * has_ghost}
        for sensor, own in steps.items():
            own.append((Sighting(time_s, observations.get(sensor, ())), truths * (sensor == "hall")))
    return Day(steps, {})


@pytest.mark.parametrize(
    ("flaws", "count_right", "identified", "reported", "error_s"),
    [({}, 10, 7, 7, 0), ({"is_tracked": False}, 4, 0, 0, 6), ({"has_ghost": True}, 0, 7, 17, 0)],
)
def test_a_miss_and_a_ghost_each_cost_what_they_should(flaws, count_right, identified, reported, error_s):
    tally = DayScorer(day(**flaws), Bundle(None)).run()
    counts = [tally.counts[name] for name in ("count_right", "rightly_identified", "reported")]
    assert (counts, tally.length_errors_s) == ([count_right, identified, reported], [error_s])


def test_a_day_is_filmed_once_for_each_set_of_conditions(tmp_path):
    filmed = []
    for conditions in ("a", "a", "b"):
        read = kept(tmp_path, conditions, lambda: filmed.append(1) or day())
    assert (len(filmed), read.steps["hall"][2][0].observations[0].box_xyxy_px) == (2, BOX)
