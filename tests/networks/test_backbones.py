import numpy as np
import pytest
import torch
from torch import nn

from depthid.bundle.encoding import IMAGE_SHAPES
from depthid.bundle.manifest import DecisionRule, Manifest
from depthid.bundle.model import Bundle
from depthid.domain.errors import InputError
from depthid_train.networks.backbones import build_backbone, embedding_size, load_weights, stages_of
from depthid_train.networks.colour_input import ColourInput
from depthid_train.networks.export import export_bundle
from depthid_train.networks.sequence import Heads


def images(shape, count=2):
    return torch.randint(0, 256, (count, *shape), dtype=torch.uint8, generator=torch.Generator().manual_seed(0))


def test_the_paper_s_cnn_has_the_published_layers():
    network = build_backbone("paper", IMAGE_SHAPES["paper"]).eval()
    features, shapes = images(IMAGE_SHAPES["paper"], 1), []
    with torch.no_grad():
        for stage in network.stages:
            features = stage(features)
            shapes.append(tuple(features.shape[1:]))
    assert shapes == [(32, 144, 56), (32, 144, 56), (32, 72, 28), (384, 36, 14), (768, 18, 7), (1536,), (256,)]
    sizes = [sum(parameter.numel() for parameter in stage.parameters()) for stage in network.stages]
    assert sizes == [928, 9_280, 9_280, 263_680, 1_215_488, 4_855_808, 393_728]
    assert sum(isinstance(layer, nn.Conv2d) for layer in network.modules()) == 39
    assert features.min() >= 0


def test_depth_enters_as_three_equal_channels_from_1_to_256():
    levels = ColourInput((0, 0, 0))(torch.tensor([[[[0, 255]]]], dtype=torch.uint8))
    assert levels.tolist() == [[[[1, 256]]] * 3]


@pytest.mark.parametrize("name", ["paper", "resnet18", "compact"])
def test_seven_stages_hold_every_weight_and_colour_weights_fit_depth(name):
    network = build_backbone(name, IMAGE_SHAPES["paper"])
    stages = stages_of(network)
    assert len(stages) == 7
    assert set(nn.ModuleList(stages).parameters()) == set(network.parameters())
    load_weights(network, build_backbone(name, (3, 144, 56)).state_dict(), "colour")


@pytest.mark.parametrize(("name", "encoding"), [("paper", "metric"), ("resnet18", "paper"), ("compact", "paper")])
@pytest.mark.slow
def test_every_backbone_exports_and_serves(name, encoding, tmp_path):
    shape = IMAGE_SHAPES[encoding]
    network = build_backbone(name, shape)
    size = embedding_size(network, shape)
    manifest = Manifest(encoding=encoding, rule=DecisionRule(threshold=0.9))
    export_bundle(network, Heads(size, people=3), manifest, images(shape).numpy(), tmp_path)
    bundle = Bundle(tmp_path)
    states, attention = bundle.attend(np.repeat(bundle.embed(images(shape).numpy())[:, None], 3, axis=1))
    np.testing.assert_allclose(np.linalg.norm(states, axis=1), 1, rtol=1e-4)
    np.testing.assert_allclose(attention, 0.5)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("vgg", "module:factory"), ("no_such_module:net", "PYTHONPATH"), ("builtins:len", "must take the shape")],
)
def test_a_bad_backbone_is_explained(name, cause):
    with pytest.raises(InputError, match=cause):
        build_backbone(name, IMAGE_SHAPES["paper"])


def test_another_backbone_s_weights_are_refused():
    with pytest.raises(InputError, match="another backbone"):
        load_weights(build_backbone("compact", IMAGE_SHAPES["paper"]), {"conv1.weight": torch.zeros(1)}, "file")
