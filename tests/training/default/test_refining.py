import numpy as np
import pytest
import torch

from depthid.bundle.model import Bundle
from depthid.domain.errors import InputError
from depthid_train.job import Job
from depthid_train.networks.weights import read_bundle_weights, under
from depthid_train.recipes.loading import load_recipe
from depthid_train.recipes.schema import Run
from depthid_train.training.default.augmenting import merged
from depthid_train.training.default.build import pretrain
from depthid_train.training.default.frame_stage import MarginLoss, train_frame_net
from depthid_train.training.default.recipe import CnnStage
from depthid_train.training.hardware import choose_hardware
from tests.support.stand_in import make_stand_in


def block(left, level):
    image = np.zeros((2, 128, 64), np.uint8)
    image[:, 30:, left : left + 20] = np.array([252, level])[:, None, None]
    return image


def test_a_cnn_carries_on_from_a_bundle_and_leaves_frozen_stages_alone(tmp_path):
    corpus = np.random.default_rng(0).integers(256, size=(3, 3, 2, 128, 64), dtype=np.uint8)
    start = under("frame", read_bundle_weights(Bundle()))
    stage = CnnStage(bodies=3, outfits=1, stills=3, steps=2, batch=4, frozen_stages=2)
    net, _ = train_frame_net(corpus, stage, Run(), choose_hardware("cpu", "fp32"), tmp_path / "cnn", start)
    moved = {name: (value - start[name]).abs().max().item() for name, value in net.state_dict().items()}
    assert not any(change for name, change in moved.items() if name.startswith(("stages.0.", "stages.1.")))
    assert 0 < moved["stages.3.0.weight"] < 0.02


def test_spoiled_frames_teach_a_low_quality_and_move_nobody():
    torch.manual_seed(0)
    loss, embeddings, bodies = MarginLoss(4, 8, 24), torch.randn(6, 8), torch.arange(4)
    torch.nn.init.zeros_(loss.quality.weight)
    torch.nn.init.ones_(loss.quality.bias)
    embeddings[:, 0] = torch.tensor([0, 0, 0, 0, 1, 1])
    centres, quality = torch.autograd.grad(loss(embeddings, bodies, 0.2)[0], [loss.centres, loss.quality.weight])
    torch.testing.assert_close(centres, torch.autograd.grad(loss(embeddings[:4], bodies, 0.2)[0], loss.centres)[0])
    assert quality[0, 0] > 0


@pytest.mark.parametrize("seed", range(5))
def test_two_merged_bodies_are_wider_than_one(seed):
    image = merged(block(22, 128), block(22, 128), np.random.default_rng(seed))
    assert 26 <= np.count_nonzero(image[0, -1]) <= 40
    assert image[1][image[0] > 0].min() > 0


def test_a_bundle_of_another_backbone_is_refused_before_any_work(tmp_path):
    other = make_stand_in(tmp_path / "other").folder
    manifest = other / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"compact"', '"resnet18"'))
    with pytest.raises(InputError, match="needs the compact backbone"):
        pretrain(Job("refine", load_recipe("refine"), tmp_path / "work", model=other, out=tmp_path / "out"))
