import pytest
import torch

from depthid.domain.errors import InputError
from depthid_train.networks.backbones import build_backbone
from depthid_train.recipes.schema import Transfer
from depthid_train.training.transfer import SplitRate

SHAPE = (3, 144, 56)


@pytest.fixture
def colour():
    torch.manual_seed(1)
    weights = build_backbone("compact", SHAPE).state_dict()
    return {name: value + 0.01 if value.is_floating_point() else value for name, value in weights.items()}


def stages_unlike(cnn, weights):
    now = cnn.backbone.state_dict()
    return {int(name.split(".")[1]) for name, value in weights.items() if not torch.equal(now[name], value)}


def step(cnn):
    optimiser = torch.optim.SGD([{"params": group.parameters, "lr": 0.01 * group.rate} for group in cnn.groups()])
    cnn.train()(torch.randint(0, 256, (4, *SHAPE), dtype=torch.uint8))[0].sum().backward()
    optimiser.step()


def test_frozen_stages_keep_their_weights_and_statistics(colour):
    cnn = SplitRate(build_backbone("compact", SHAPE), Transfer(bottom=3), colour)
    assert stages_unlike(cnn, colour) == set()
    step(cnn)
    assert stages_unlike(cnn, colour) == {3, 4, 5, 6}


def test_slow_stages_learn_at_their_own_rate(colour):
    cnn = SplitRate(build_backbone("compact", SHAPE), Transfer(bottom=2, bottom_rate=1, top_rate=10), colour)
    bottom, top = cnn.groups()
    assert (bottom.rate, top.rate) == (1, 10)
    assert set(bottom.parameters) == set(cnn.backbone.stages[:2].parameters())
    assert set(top.parameters) == set(cnn.backbone.stages[2:].parameters())
    step(cnn)
    assert stages_unlike(cnn, colour) == set(range(7))


def test_yosinski_s_baseline_starts_the_top_afresh(colour):
    cnn = SplitRate(build_backbone("compact", SHAPE), Transfer(bottom=5, top="retrain"), colour)
    assert stages_unlike(cnn, colour) == {5, 6}


def test_random_stages_are_never_frozen():
    cnn = SplitRate(build_backbone("compact", SHAPE), Transfer(bottom=3), None)
    assert all(parameter.requires_grad for parameter in cnn.parameters())


def test_more_stages_than_there_are_is_refused(colour):
    with pytest.raises(InputError, match="has 7 stages"):
        SplitRate(build_backbone("compact", SHAPE), Transfer(bottom=8), colour)
