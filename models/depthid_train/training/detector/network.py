"""The detector's network, and how it is fitted."""

import itertools
import tempfile
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from depthid.vision.bodies.heads import WINDOW_SHAPE
from depthid_train.training.detector.examples import HeadExamples
from depthid_train.training.hardware import choose_hardware
from depthid_train.training.loop import Course, Objective, train
from depthid_train.training.muon import Muon

_WIDTHS_AND_STRIDES = ((WINDOW_SHAPE[0], 1), (16, 2), (32, 2), (32, 1), (48, 2))
_BATCH = 128
_RATE = 6e-3
_HEAD_WEIGHT = 0.5  # a false head becomes a lasting person, whereas a missed one is found on a later look


class HeadNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for (inputs, _), (width, stride) in itertools.pairwise(_WIDTHS_AND_STRIDES):
            layers += [nn.Conv2d(inputs, width, 3, stride, 1, bias=False), nn.BatchNorm2d(width), nn.ReLU()]
        self.features = nn.Sequential(*layers, nn.Flatten(), nn.Linear(width * 16, 48), nn.ReLU())
        self.read_out = nn.Linear(48, 1)

    def logits(self, windows: Tensor) -> Tensor:
        logits: Tensor = self.read_out(self.features(windows.float() / 128 - 1))[:, 0]
        return logits

    def forward(self, windows: Tensor) -> Tensor:
        return self.logits(windows).sigmoid()


class _HardExamples(Objective):
    """Examples that were judged badly last time are drawn more often: most furniture is easy."""

    def __init__(self, examples: HeadExamples) -> None:
        super().__init__()
        self.net: HeadNet = HeadNet().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.errors = nn.Buffer(torch.ones(len(examples.is_head)))
        self._examples = examples

    def forward(self, step: int, rng: np.random.Generator) -> Tensor:
        errors = self.errors.numpy()
        drawn = rng.integers(len(errors), size=8 * _BATCH)
        chosen = drawn[np.argsort(rng.random(len(drawn)) / (np.minimum(errors[drawn], 0.1) + 0.005))[:_BATCH]]
        targets = torch.from_numpy(self._examples.is_head[chosen]).float()
        logits = self.net.logits(_augmented(self._examples.windows[chosen], rng)).float()
        errors[chosen] = (logits.detach().sigmoid() - targets).abs().numpy()
        return F.binary_cross_entropy_with_logits(logits, targets, pos_weight=torch.tensor(_HEAD_WEIGHT))


def fit(examples: HeadExamples, steps: int, rng: np.random.Generator, path: Path | None = None) -> HeadNet:
    """With a `path` for the weights, a run that was killed carries on."""
    torch.manual_seed(rng.integers(2**31))
    hardware, objective = choose_hardware("cpu"), _HardExamples(examples)
    net = objective.net
    matrices = [weight for weight in net.features.parameters() if weight.ndim > 1]
    others = [weight for weight in net.features.parameters() if weight.ndim == 1] + list(net.read_out.parameters())
    optimiser = Muon(
        [{"params": matrices, "orthogonal": True, "weight_decay": 0.1}, {"params": others}], _RATE, hardware.dtype
    )
    course = Course(steps, lambda step: min((step + 1) / 50, 1, 1.3 * (1 - step / steps)), rng)
    with tempfile.TemporaryDirectory() as scratch:
        train(objective, optimiser, course, hardware, path or Path(scratch, "weights"), "training the detector")
    return net


def _augmented(windows: np.ndarray, rng: np.random.Generator) -> Tensor:
    """Mirror half of them, shift all by up to a cell, and punch a hole in some."""
    size = windows.shape[-1]
    windows[::2] = windows[::2, ..., ::-1]
    for window, (top, left, height, width) in zip(
        windows[::3], rng.integers((0, 0, 2, 2), (size, size, 9, 9), (len(windows), 4)), strict=False
    ):
        window[:, top : top + height, left : left + width] = np.array((255, 255, 0, 0))[:, None, None]
    top, left = rng.integers(3, size=2)
    shifted = np.pad(windows, ((0, 0), (0, 0), (1, 1), (1, 1)), mode="edge")[..., top : top + size, left : left + size]
    return torch.from_numpy(shifted).contiguous(memory_format=torch.channels_last)
