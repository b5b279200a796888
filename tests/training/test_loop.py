import pytest
import torch
from torch import nn

from depthid.domain.errors import InputError
from depthid_train.recipes.schema import EpochSchedule, Run, SequenceStage
from depthid_train.training.epochs import Group, ValidatedObjective, fit, learning_rate
from depthid_train.training.hardware import choose_hardware


class Line(ValidatedObjective):
    """Training pulls a weight from 0 towards 1; validation likes `best`."""

    examples = examples_per_epoch = 4

    def __init__(self, best=1.0, fail_at=None):
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(1))
        self.best, self.fail_at, self.batches = best, fail_at, []

    def forward(self, chosen):
        if len(self.batches) == self.fail_at:
            raise KeyboardInterrupt
        self.batches.append(chosen.tolist())
        return (self.weight - 1 + 0.01 * (torch.randn(1) + chosen[0])).square().sum()

    def validation_loss(self):
        return abs(float(self.weight) - self.best)

    def groups(self):
        return [Group([self.weight])]


def run(objective, path, precision="fp32", **changes):
    schedule = EpochSchedule(
        **{"rate": 0.02, "batch": 2, "epochs": 20, "decay": "linear", "final_rate": 0.01} | changes
    )
    fit(objective, schedule, Run(checkpoint_s=0), choose_hardware("cpu", precision), path / "line.safetensors", "Line")
    return objective


@pytest.mark.parametrize(("epoch", "rate"), [(0, 0.01), (100, 0.00505), (200, 1e-4), (249, 1e-4)])
def test_the_sequence_stage_follows_the_paper_s_schedule(epoch, rate):
    assert learning_rate(SequenceStage(), epoch, plateaus=0) == pytest.approx(rate)


def test_the_weights_that_validate_best_are_kept(tmp_path, capsys):
    assert float(run(Line(best=0.4), tmp_path).weight.detach()) == pytest.approx(0.4, abs=0.06)
    assert "Warning" not in capsys.readouterr().err


def test_each_epoch_sees_every_example_once(tmp_path):
    batches = run(Line(), tmp_path).batches
    assert all(
        sorted(first + second) == [0, 1, 2, 3] for first, second in zip(batches[::2], batches[1::2], strict=True)
    )


def test_plateaus_divide_the_rate_until_it_is_spent(tmp_path, capsys):
    never_better = run(Line(best=-1), tmp_path, decay="plateau", patience=2, final_rate=2e-4)
    assert len(never_better.batches) == 3 * 2 * 2  # three rates, two epochs each
    assert never_better.weight == 0
    assert "starting weights are kept" in capsys.readouterr().err


@pytest.mark.parametrize("precision", ["fp32", "fp16"])
def test_an_interrupted_run_carries_on_exactly(tmp_path, precision):
    whole = run(Line(), tmp_path / "whole", precision)
    with pytest.raises(KeyboardInterrupt):
        run(Line(fail_at=7), tmp_path, precision)
    resumed = run(Line(), tmp_path, precision)
    assert resumed.batches == whole.batches[7:]
    assert resumed.weight == whole.weight > 0.5
    assert run(Line(fail_at=0), tmp_path).weight == whole.weight  # finished, so only loaded


def test_divergence_is_reported(tmp_path):
    with pytest.raises(InputError, match="diverged"):
        run(Line(), tmp_path, rate=1e6, final_rate=1e6)


def test_finished_weights_of_a_network_that_has_since_changed_are_refused(tmp_path):
    run(Line(), tmp_path, epochs=1)
    wider = Line()
    wider.weight = nn.Parameter(torch.zeros(2))
    with pytest.raises(InputError, match="different model"):
        run(wider, tmp_path, epochs=1)


def test_more_processes_than_gpus_is_reported(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setenv("LOCAL_RANK", "2")
    with pytest.raises(InputError, match="nproc-per-node"):
        choose_hardware()
