"""Tiny data sets, a tiny backbone and a recipe that trains it in a second."""

import functools
import itertools

import numpy as np
from torch import nn

from depthid_train.networks.colour_input import ColourInput
from tests.support.figures import ADA, BO, CY, draw

PEOPLE = {"ada": ADA, "bo": BO, "cy": CY}
FLAGS = ("--segmented", "--fps", "7.5")
TINY_RECIPE = """
base = "resnet18"
[run]
precision = "fp32"
[data]
encoding = "metric"
[network]
backbone = "tests.support.training:tiny_backbone"
weights = ""
[frames]
rate = 3e-3
batch = 12
epochs = 2
steps_per_epoch = 15
shift_px = 0
dropout = 0.1
[sequences]
rate = 5e-3
batch = 6
length = 4
epochs = 2
steps_per_epoch = 10
"""
_takes = itertools.count()


def tiny_backbone(shape):
    """What a user would write: a factory that knows nothing of depthid's stages."""
    _, height, width = shape
    return nn.Sequential(
        nn.Sequential(ColourInput((0, 0, 0), (255, 255, 255)), nn.AvgPool2d(4), nn.Conv2d(3, 4, 1), nn.BatchNorm2d(4)),
        nn.Sequential(nn.Flatten(), nn.Linear(height * width // 4, 16), nn.BatchNorm1d(16), nn.Tanh()),
    )


@functools.cache
def _drawn(figure, place):
    return draw((figure, 0.03 * place, 2.7 + 0.02 * place))


def frames(figure, count=6):
    """(count, 424, 512) of someone who sways. No two calls give the same frame, as with a real sensor."""
    take = next(_takes)
    stack = np.stack([_drawn(figure, (take + step) % 5) for step in range(count)])
    people = stack > 0
    stack[people] += np.random.default_rng(take).integers(0, 4, people.sum(), np.uint16)
    return stack


def save(path, stack):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.save(path, stack)
    return path


def write_generic(root, people=PEOPLE, train=3, test=1, count=6):
    for name, figure in people.items():
        for split, recordings in (("train", train), ("test", test)):
            for number in range(recordings):
                save(root / split / name / f"{number}.npy", frames(figure, count))
    return root
