"""The paper's frame CNN: the Inception network of Xiao et al. (CVPR 2016), from its published layer definitions."""

import torch
from torch import Tensor, nn

from depthid_train.networks.colour_input import ColourInput


def _conv(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Branches(nn.Module):
    def __init__(self, *branches: nn.Module) -> None:
        super().__init__()
        self.branches = nn.ModuleList(branches)

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([branch(features) for branch in self.branches], dim=1)


def _inception_pair(inputs: int, n: int, size_hw: tuple[int, int]) -> nn.Sequential:
    """A module that keeps the size and gives 4n channels, then one that halves it and gives 6n."""
    keep = _Branches(
        _conv(inputs, n, 1),
        nn.Sequential(_conv(inputs, n, 1), _conv(n, n, 3)),
        nn.Sequential(_conv(inputs, n, 1), _conv(n, n, 3), _conv(n, n, 3)),
        nn.Sequential(nn.AvgPool2d(3, 1, 1), _conv(inputs, n, 1)),
    )
    halve = _Branches(
        nn.Sequential(_conv(4 * n, n, 1), _conv(n, n, 3, 2)),
        nn.Sequential(_conv(4 * n, n, 1), _conv(n, n, 3), _conv(n, n, 3, 2)),
        # Caffe rounds up; an odd side also needs padding to match the convolutions.
        nn.MaxPool2d(3, 2, padding=(size_hw[0] % 2, size_hw[1] % 2), ceil_mode=True),
    )
    return nn.Sequential(keep, halve)


class PaperCnn(nn.Module):
    """uint8 (N, C, H, W) to fc7: (N, 256), non-negative. The stages are the paper's seven main layers."""

    def __init__(self, size_hw: tuple[int, int] = (144, 56)) -> None:
        super().__init__()
        sizes = [(size_hw[0] // 2, size_hw[1] // 2)]
        for _ in range(2):
            sizes.append(((sizes[-1][0] + 1) // 2, (sizes[-1][1] + 1) // 2))
        self.stages = nn.Sequential(
            nn.Sequential(ColourInput((102, 102, 101)), _conv(3, 32, 3)),
            _conv(32, 32, 3),
            nn.Sequential(_conv(32, 32, 3), nn.MaxPool2d(2)),
            _inception_pair(32, 64, sizes[0]),
            _inception_pair(384, 128, sizes[1]),
            nn.Sequential(_inception_pair(768, 256, sizes[2]), nn.AdaptiveAvgPool2d(1), nn.Flatten()),
            nn.Sequential(nn.Linear(1536, 256, bias=False), nn.BatchNorm1d(256), nn.ReLU()),
        )
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d | nn.Linear):
                nn.init.kaiming_uniform_(layer.weight, nonlinearity="linear")  # what Caffe calls Xavier

    def forward(self, images: Tensor) -> Tensor:
        embeddings: Tensor = self.stages(images)
        return embeddings
