"""The input of a network that was designed for colour."""

import torch
from torch import Tensor, nn


class ColourInput(nn.Module):
    """uint8 (N, C, H, W) to normalised float (N, 3, H, W). One channel of depth becomes (D, D, D)."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, mean: tuple[float, float, float], deviation: tuple[float, float, float] = (1, 1, 1)) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(mean, dtype=torch.float32).view(3, 1, 1), persistent=False)
        self.register_buffer("deviation", torch.tensor(deviation, dtype=torch.float32).view(3, 1, 1), persistent=False)

    def forward(self, images: Tensor) -> Tensor:
        planes = images.float().split(1, dim=1)
        if len(planes) == 1:
            planes = (planes[0] + 1,)  # the paper's 1 to 256 is stored minus one
        colour = torch.cat([planes[index % len(planes)] for index in range(3)], dim=1)
        return ((colour - self.mean) / self.deviation).contiguous(memory_format=torch.channels_last)
