"""The judge's network, and how it is fitted."""

import itertools
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from depthid.vision.bodies.judge import KINDS
from depthid.vision.bodies.portraits import FACTS, HEAD_FACT, PICTURE_BYTES, PICTURE_SHAPE
from depthid_train.training.hardware import choose_hardware
from depthid_train.training.judge.examples import THING, JudgeExamples
from depthid_train.training.loop import Course, Objective, train
from depthid_train.training.muon import Muon

_WIDTHS_AND_STRIDES = ((PICTURE_SHAPE[0], 1), (16, 2), (32, 2), (32, 1), (64, 2), (64, 2))
_HIDDEN = 96
_BATCH = 128
_RATE = 6e-3
_SMOOTHING = 0.004


class JudgeNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for (inputs, _), (width, stride) in itertools.pairwise(_WIDTHS_AND_STRIDES):
            layers += [nn.Conv2d(inputs, width, 3, stride, 1, bias=False), nn.BatchNorm2d(width), nn.ReLU()]
        self.picture = nn.Sequential(*layers, nn.Flatten(), nn.Linear(width * 9, _HIDDEN))
        self.facts = nn.Sequential(nn.BatchNorm1d(FACTS), nn.Linear(FACTS, _HIDDEN), nn.ReLU())
        self.both = nn.Sequential(nn.Linear(2 * _HIDDEN, _HIDDEN), nn.ReLU())
        self.read_out = nn.Linear(_HIDDEN, len(KINDS))

    def logits(self, portraits: Tensor) -> Tensor:
        levels = portraits.float() / 128 - 1
        pictures = levels[:, :PICTURE_BYTES].reshape(-1, *PICTURE_SHAPE)
        if self.training:
            pictures = pictures.contiguous(memory_format=torch.channels_last)
        features = torch.cat([self.picture(pictures).relu(), self.facts(levels[:, PICTURE_BYTES:])], dim=1)
        logits: Tensor = self.read_out(self.both(features))
        return logits

    def forward(self, portraits: Tensor) -> Tensor:
        return self.logits(portraits).softmax(dim=1)


class _Judging(Objective):
    """Easy examples are drawn less often, and weigh more when they are, so that the probabilities stay true."""

    def __init__(self, examples: JudgeExamples) -> None:
        super().__init__()
        self.net: JudgeNet = JudgeNet().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.errors = nn.Buffer(torch.ones(len(examples.kinds)))
        self._examples = examples

    def forward(self, step: int, rng: np.random.Generator) -> Tensor:
        errors, drawn = self.errors.numpy(), rng.integers(len(self.errors), size=16 * _BATCH)
        chances = np.minimum(errors[drawn], 0.05).astype(np.float64) + 0.012
        picks = rng.choice(len(drawn), _BATCH, p=chances / chances.sum())
        chosen, weights = drawn[picks], torch.from_numpy(1 / chances[picks]).float()
        kinds = self._examples.kinds[chosen]
        targets = torch.from_numpy(kinds).long()
        logits = self.net.logits(_augmented(self._examples.portraits[chosen], kinds, rng)).float()
        errors[chosen] = 1 - logits.detach().softmax(dim=1)[range(_BATCH), targets].numpy()
        losses = F.cross_entropy(logits, targets, reduction="none", label_smoothing=_SMOOTHING)
        return (losses * weights).sum() / weights.sum()


def fit(examples: JudgeExamples, steps: int, rng: np.random.Generator, path: Path) -> JudgeNet:
    """`path` gets the weights, and a run that was killed carries on."""
    torch.manual_seed(rng.integers(2**31))
    hardware, objective = choose_hardware("cpu"), _Judging(examples)
    net = objective.net
    matrices = [weight for weight in net.parameters() if weight.ndim > 1 and weight is not net.read_out.weight]
    others = [weight for weight in net.parameters() if weight.ndim == 1] + [net.read_out.weight]
    groups: list[dict[str, Any]] = [{"params": matrices, "orthogonal": True, "weight_decay": 0.1}, {"params": others}]
    course = Course(steps, lambda step: min((step + 1) / 50, 1, 1.3 * (1 - step / steps)), rng)
    train(objective, Muon(groups, _RATE, hardware.dtype), course, hardware, path, "training the judge")
    return net


def _augmented(portraits: np.ndarray, kinds: np.ndarray, rng: np.random.Generator) -> Tensor:
    """Mirrored, shifted and holed; and the head detector errs more on real people than on simulated ones."""
    size = PICTURE_SHAPE[-1]
    pictures = portraits[:, :PICTURE_BYTES].reshape(-1, *PICTURE_SHAPE).copy()
    pictures[::2] = pictures[::2, ..., ::-1]
    holes = rng.integers((0, 0, 2, 2), (size, size, 10, 10), (len(pictures), 4))
    for picture, (top, left, height, width) in zip(pictures[::3], holes, strict=False):
        picture[:, top : top + height, left : left + width] = np.array((0, 128, 128, 0))[:, None, None]
    top, left = rng.integers(5, size=2)
    shifted = np.pad(pictures, ((0, 0), (0, 0), (2, 2), (2, 2)), mode="edge")[..., top : top + size, left : left + size]
    portraits[:, :PICTURE_BYTES] = shifted.reshape(len(portraits), -1)
    is_wrong = rng.random(len(kinds)) < np.where(kinds == THING, 0.06, 0.15)
    portraits[is_wrong, HEAD_FACT] = 255 * np.abs((kinds == THING) - rng.random(len(kinds)) ** 4)[is_wrong]
    return torch.from_numpy(portraits)
