import pytest
import torch

from depthid_train.networks.compact import CompactNet
from depthid_train.training.default.whitening import fold_into, whitening_of


def test_the_direction_in_which_one_body_varies_is_damped():
    torch.manual_seed(0)
    runs = 5 * torch.randn(200, 1, 4) + torch.randn(200, 8, 4) * torch.tensor([1, 0.1, 0.1, 0.1])
    gains = whitening_of(runs, shrinkage=0.3).diagonal()
    assert gains[0] < 0.6 * gains[1:].min()


@torch.no_grad()
def test_folding_whitens_the_embedding_and_keeps_its_quality():
    torch.manual_seed(0)
    net, quality, images = CompactNet(), torch.nn.Linear(128, 1), torch.randint(256, (8, 2, 128, 64))
    net(images)  # gives the batch norms statistics of their own
    before = net.eval()(images)
    judged, whitening = quality(before), whitening_of(torch.randn(100, 4, 128), 0.3)
    fold_into(net, quality, whitening)
    assert net(images).numpy() == pytest.approx((before @ whitening).numpy(), abs=1e-4)
    assert quality(net(images)).numpy() == pytest.approx(judged.numpy(), abs=1e-4)
