"""The default CNN: a small residual network for the metric encoding."""

import torch
from torch import Tensor, nn

from depthid.bundle.encoding import IMAGE_SHAPES, MID_LEVEL


def _convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    padding = (size - stride + 1) // 2
    return nn.Sequential(nn.Conv2d(inputs, outputs, size, stride, padding, bias=False), nn.BatchNorm2d(outputs))


def _reduction(inputs: int, outputs: int, size: int = 3, stride: int = 2) -> nn.Sequential:
    return _convolution(inputs, outputs, size, stride).append(nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = _convolution(channels, channels)
        self.second = _convolution(channels, channels)
        # Starting as the identity lets a short schedule use a high rate.
        nn.init.zeros_(self.second.get_parameter("1.weight"))

    def forward(self, features: Tensor) -> Tensor:
        output: Tensor = self.second(self.first(features).relu_()) + features
        return output.relu_()


class CompactNet(nn.Module):
    """uint8 (N, C, H, W) to (N, `embedding_size`).

    The last map is flattened, not pooled: in the metric encoding, where a feature lies says how tall the body is.
    """

    def __init__(self, image_shape: tuple[int, int, int] = IMAGE_SHAPES["metric"], embedding_size: int = 128) -> None:
        super().__init__()
        channels, height, width = image_shape
        self.embedding_size = embedding_size
        self.is_metric = image_shape == IMAGE_SHAPES["metric"]
        places = -(-height // 16) * -(-width // 16)
        self.stages = nn.ModuleList(
            [
                _reduction(channels, 32, size=6, stride=4),
                _reduction(32, 64),
                _Residual(64),
                _reduction(64, 128),
                _Residual(128),
                _Residual(128),
                nn.Sequential(
                    nn.Flatten(), nn.Linear(128 * places, embedding_size, bias=False), nn.BatchNorm1d(embedding_size)
                ),
            ]
        )

    def normalise(self, images: Tensor) -> Tensor:
        levels = images.float()
        if not self.is_metric:
            return (levels - MID_LEVEL) / 64
        coverage = levels[:, :1] / 252
        return torch.cat([coverage, coverage * (levels[:, 1:] - MID_LEVEL) / 40], dim=1)

    def forward(self, images: Tensor) -> Tensor:
        features = self.normalise(images).contiguous(memory_format=torch.channels_last)
        for stage in self.stages:
            features = stage(features)
        return features
