import numpy as np
import pytest
import torch
from torch import nn

from depthid.domain.errors import InputError
from depthid_train.networks.weights import read_tensors, write_tensors
from depthid_train.training.checkpoint import Checkpoint


def start(path, seed, width=3):
    torch.manual_seed(seed)
    model = nn.Sequential(nn.Linear(4, width), nn.BatchNorm1d(width), nn.Dropout())
    return Checkpoint(path, model, torch.optim.AdamW(model.parameters()), {"data": np.random.default_rng(seed)})


def train(checkpoint, steps):
    for _ in range(steps):
        checkpoint.optimiser.zero_grad()
        checkpoint.model(torch.from_numpy(checkpoint.generators["data"].random((5, 4), "f"))).square().sum().backward()
        checkpoint.optimiser.step()


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path):
    unbroken = start(tmp_path / "last", seed=0)
    assert unbroken.resume() == (0, {})
    train(unbroken, 3)
    unbroken.save(3, {"best": 0.5})
    train(unbroken, 3)
    resumed = start(tmp_path / "last", seed=1)
    assert resumed.resume() == (3, {"best": 0.5})
    train(resumed, 3)
    torch.testing.assert_close(resumed.model.state_dict(), unbroken.model.state_dict(), rtol=0, atol=0)


def test_another_model_s_checkpoint_is_refused(tmp_path):
    start(tmp_path / "last", seed=0).save(1)
    with pytest.raises(InputError, match="different model"):
        start(tmp_path / "last", seed=0, width=5).resume()


def test_a_pickle_is_refused(tmp_path):
    torch.save({"weight": torch.zeros(1)}, tmp_path / "weights.pt")
    with pytest.raises(InputError, match="safetensors"):
        read_tensors(tmp_path / "weights.pt")


def test_a_newer_format_is_refused(tmp_path):
    write_tensors(tmp_path / "last", {"weight": torch.zeros(1)}, {"format_version": 99})
    with pytest.raises(InputError, match="newer"):
        read_tensors(tmp_path / "last")
