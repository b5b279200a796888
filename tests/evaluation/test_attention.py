import pytest

from depthid_train.evaluation.attention import run_attention
from depthid_train.job import Job
from depthid_train.recipes.loading import load_recipe


@pytest.mark.slow
def test_the_default_bundle_gives_spoiled_frames_little_weight(tmp_path):
    report = run_attention(Job("attention", load_recipe("attention", ["simulation.people=5"]), tmp_path))
    assert report.data["attention_auc"] >= 0.9
    assert report.data["top1"] >= 90
