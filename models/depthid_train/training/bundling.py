"""Trained networks to a bundle with a threshold that was set on validation data."""

import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from torch import nn

from depthid.bundle.manifest import Manifest
from depthid.bundle.model import Bundle
from depthid_train.datasets.clips import Dataset, rows_of
from depthid_train.evaluation.metrics import Values
from depthid_train.networks.export import export_bundle

FALSE_ALARM_RATE = 0.01
FALSE_ALARM_DEVIATIONS = 2.33  # above its mean, a normal distribution leaves that rate
PARITY_FRAMES = 5


def export(frame_net: nn.Module, head: nn.Module, manifest: Manifest, dataset: Dataset, folder: Path) -> None:
    export_bundle(frame_net, head, manifest, dataset.images[rows_of(dataset.train)[:PARITY_FRAMES]], folder)


@contextmanager
def draft_bundle(frame_net: nn.Module, head: nn.Module, manifest: Manifest, dataset: Dataset) -> Iterator[Bundle]:
    """Thresholds are measured on the graphs that will be served."""
    with tempfile.TemporaryDirectory() as folder:
        export(frame_net, head, manifest, dataset, Path(folder))
        yield Bundle(Path(folder))


def stranger_bound(scores: Values) -> float:
    """The similarity that 1% of strangers exceed.

    A few dozen scores do not reach that far into the tail, so a normal fit of their Fisher transform extends them.
    """
    if len(scores) * FALSE_ALARM_RATE >= 1:
        return float(np.quantile(scores, 1 - FALSE_ALARM_RATE))
    transformed = np.arctanh(scores.clip(-0.9999, 0.9999))
    return max(math.tanh(transformed.mean() + FALSE_ALARM_DEVIATIONS * transformed.std()), float(scores.max()))


def with_threshold(manifest: Manifest, threshold: float) -> Manifest:
    return replace(manifest, rule=replace(manifest.rule, threshold=round(threshold, 4), crowding=0, binding=True))
