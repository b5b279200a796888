"""Damp the directions in which an embedding wanders while its body stays the same (within-class whitening)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from depthid_train.networks.compact import CompactNet


def whitening_of(runs: Tensor, shrinkage: float) -> Tensor:
    """The symmetric (D, D) matrix for (bodies, T, D) embeddings. More `shrinkage` keeps it closer to the identity."""
    units = F.normalize(runs, dim=-1)
    variances, axes = torch.linalg.eigh((units - units.mean(1, keepdim=True)).flatten(0, 1).T.cov())
    scales = ((1 + shrinkage) / (variances / variances.mean() + shrinkage)).sqrt()
    whitening: Tensor = scales * axes @ axes.T
    return whitening


@torch.no_grad()
def fold_into(net: CompactNet, quality: nn.Linear, whitening: Tensor) -> None:
    """Make `net` give whitened embeddings at no cost, and `quality` read the same from them as before."""
    linear, norm = _last_layers(net)
    fused = nn.utils.fuse_linear_bn_eval(linear, norm).cpu()
    linear.weight.copy_(whitening @ fused.weight)
    norm.reset_parameters()
    norm.bias.copy_(whitening @ fused.bias)
    quality.weight.copy_(quality.weight @ whitening.inverse())


@torch.no_grad()
def unfold(net: CompactNet) -> None:
    """Ready a bundle's CNN for more training. Its last norm will centre and scale the embeddings afresh."""
    linear, norm = _last_layers(net)
    norm.reset_parameters()
    # The norm undoes any scale, which therefore sets how far a step turns this layer. Match the layer below.
    linear.weight.mul_(net.stages[-2].get_parameter("second.0.weight").std() / linear.weight.std())


def _last_layers(net: CompactNet) -> tuple[nn.Linear, nn.BatchNorm1d]:
    linear, norm = net.stages[-1].get_submodule("1"), net.stages[-1].get_submodule("2")
    assert isinstance(linear, nn.Linear)
    assert isinstance(norm, nn.BatchNorm1d)
    return linear, norm
