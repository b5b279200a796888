"""What a track has shown of itself so far."""

import math

import numpy as np

from depthid.bundle.manifest import Manifest
from depthid.domain.arrays import Floats

MAX_PERIODS = 2  # a view after a gap stands for this many of the bundle's periods, not for the whole gap


class Evidence:
    """A mean of states, each weighted by its attention and by the time that it stands for, and fading with age.

    It changes only when a state is added, so someone who sits half hidden for an hour keeps their name.
    """

    def __init__(self, manifest: Manifest) -> None:
        self._period_s = 1 / manifest.rate_hz
        self._fade_s = manifest.rule.fade_s
        self._added_at_s = math.inf
        self._weight_s = 0.0  # attention-weighted seconds
        self.seen_s = 0.0  # seconds of good views, neither weighted nor faded
        self.probe: Floats = np.zeros(1, np.float32)  # (E,) once a state has been added

    def add(self, state: Floats, attention: float, now_s: float) -> None:
        elapsed_s = now_s - self._added_at_s
        if elapsed_s < 0:  # the first state, or a clock that was reset
            elapsed_s = self._period_s
        self._added_at_s = now_s
        span_s = min(elapsed_s, MAX_PERIODS * self._period_s)
        added_s = max(attention, 1e-6) * span_s
        self.seen_s += span_s
        self._weight_s = self._weight_s * math.exp(-elapsed_s / self._fade_s) + added_s
        self.probe = self.probe + (state - self.probe) * (added_s / self._weight_s)
