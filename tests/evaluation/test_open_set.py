import math

import numpy as np
import pytest

from depthid.bundle.manifest import DecisionRule, Manifest
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid_train.evaluation.held_out_threshold import Participant, as_seen, held_out_outcomes
from depthid_train.evaluation.strangers import run_strangers
from depthid_train.evaluation.verdicts import PassResult, median_time_to_name_s, rates
from depthid_train.job import Job
from depthid_train.recipes.loading import load_recipe
from tests.recognition.views import probe


def test_a_name_that_was_taken_back_still_counts_against_us():
    gallery = Gallery("", tuple(EnrolledPerson(name, np.zeros((1, 2))) for name in "ab"))
    verdicts = [
        PassResult("a", [0.9, 0.1], "a", frozenset("ab"), False, 0.4),
        PassResult("b", [0.2, 0.5], None, frozenset(), True, math.inf),
        PassResult("x", [0.6, 0.1], None, frozenset("a"), True, math.inf),
        PassResult("y", [0.1, 0.1], None, frozenset(), True, math.inf, was_announced_unknown=True),
    ]
    assert {name: rate and rate.value for name, rate in rates(verdicts, gallery).items()} == {
        "top1": 100,
        "dir": None,
        "named": 50,
        "ever_misnamed": 50,
        "ever_unknown": 50,
        "strangers_ever_named": 50,
        "announced_unknown": 0,
        "strangers_announced": 50,
    }
    assert rates(verdicts * 50, gallery)["dir"].value == 50
    assert median_time_to_name_s(verdicts, gallery) == math.inf


def test_a_threshold_fitted_without_the_twins_names_them():
    shapes = np.random.default_rng(0).normal(size=(6, 1, 64)).astype(np.float32)
    shapes[1] = shapes[0]
    subjects = [Participant(EnrolledPerson(str(n), shape), [[probe(shape[0])]]) for n, shape in enumerate(shapes)]
    flags, thresholds = held_out_outcomes(subjects, Manifest(encoding="metric", rule=DecisionRule(0.5)), as_seen)
    assert thresholds[0] == pytest.approx(1, abs=1e-3)  # fitted on 0, 1 and 2
    assert thresholds[-1] < 0.5
    assert flags["strangers_ever_named"][-3:-1] == [("0", True), ("1", True)]


@pytest.mark.slow
def test_the_default_bundle_tells_simulated_walkers_apart_in_other_clothes(tmp_path):
    table = load_recipe("strangers", ["enrolled=4", "strangers=1", "passes=2", "fps=4", "exact_masks=true"])
    rows = run_strangers(Job("strangers", table, tmp_path)).data["rows"]
    assert rows["own masks"]["top1"].value >= 85
    assert rows["exact masks"]["top1"].value >= 85
