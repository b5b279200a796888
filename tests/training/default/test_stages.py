import numpy as np
import pytest
import torch

from depthid.bundle.model import Bundle
from depthid_train.job import Job
from depthid_train.recipes.loading import load_recipe
from depthid_train.recipes.schema import Run
from depthid_train.training.default import frame_stage
from depthid_train.training.default.build import pretrain
from depthid_train.training.default.head_stage import gate_from_quality, gate_like, track_states, train_head
from depthid_train.training.default.recipe import CnnStage, HeadStage, PretrainingRecipe
from depthid_train.training.hardware import choose_hardware

TINY = ["frames.bodies=4", "frames.stills=4", "frames.outfits=2", "frames.steps=3", "frames.batch=8"]
TINY += ["head.bodies=4", "head.length=4", "head.steps=2"]


def test_the_shipped_bundle_carries_the_committed_recipe(tmp_path):
    def stage(table):
        return Job("stage", table, tmp_path).recipe(PretrainingRecipe)

    refined = dict(Bundle().manifest.recipe)
    assert (refined.pop("int8"), refined.pop("rule_fit")) == (load_recipe("int8"), load_recipe("rule"))
    first = refined.pop("started_from")["recipe"]
    for name, shipped in (("default", first), ("refine", refined)):
        shipped.pop("pre_training")
        shipped["rule"] = {key: value for key, value in shipped["rule"].items() if key not in ("margin", "hysteresis")}
        assert stage(shipped) == stage(load_recipe(name))


@pytest.mark.slow
def test_the_recipe_builds_a_bundle_and_a_second_run_reuses_its_work(tmp_path, monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 1)
    table, made = load_recipe("default", TINY), []
    for name in ("first", "second"):
        pretrain(Job("default", table, tmp_path, out=tmp_path / name))
        made.append({file: file.stat().st_mtime_ns for file in tmp_path.iterdir() if file.is_file()})
    assert made[0] == made[1]
    assert Bundle(tmp_path / "first").id == Bundle(tmp_path / "second").id != Bundle().id


@pytest.mark.slow
def test_an_interrupted_cnn_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    corpus = np.random.default_rng(0).integers(256, size=(4, 3, 2, 128, 64), dtype=np.uint8)
    stage, hardware = CnnStage(bodies=4, outfits=1, stills=3, steps=4, batch=4), choose_hardware("cpu", "fp32")

    def train(name):
        return frame_stage.train_frame_net(corpus, stage, Run(checkpoint_s=0), hardware, tmp_path / name)[
            0
        ].state_dict()

    def dying(*arguments, draw=frame_stage._draw_batch):
        if (tmp_path / "broken.checkpoint").exists():
            raise KeyboardInterrupt
        return draw(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(frame_stage, "_draw_batch", dying)
        with pytest.raises(KeyboardInterrupt):
            train("broken")
    torch.testing.assert_close(train("broken"), train("whole"))


@pytest.mark.slow
def test_episodes_teach_the_gate_to_shut_on_spoiled_frames(tmp_path):
    torch.manual_seed(0)
    runs = torch.randn(32, 1, 1, 16) + 0.3 * torch.randn(32, 3, 8, 16)
    is_spoiled = torch.rand(32, 3, 8) < torch.tensor([0, 0.5, 0.5])[:, None]
    runs[is_spoiled] = 3 * torch.randn(int(is_spoiled.sum()), 16)
    runs[..., 0] = 2.0 * is_spoiled - 1
    clueless = torch.nn.Linear(16, 1)
    torch.nn.init.zeros_(clueless.weight)
    stage = HeadStage(bodies=32, probes=2, length=8, steps=80, enrolled=12, rate=0.05)
    gate = gate_from_quality(clueless, runs[:, 0], stage)
    attention = track_states(train_head(runs, gate, stage, 3, Run(), tmp_path / "head"), runs, 3)[1]
    assert attention[is_spoiled].mean() < attention[~is_spoiled].mean() - 0.3


def test_a_gate_is_inherited_across_a_change_of_embedding():
    torch.manual_seed(0)
    old, before = torch.nn.Linear(8, 1), torch.randn(5, 20, 8)
    after = before @ torch.randn(8, 8) + 1
    torch.testing.assert_close(gate_like(after, old(before))(after), old(before), atol=1e-3, rtol=0)
