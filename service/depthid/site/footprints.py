"""Where one sensor has seen people walk, and what another saw at the same moments."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from depthid.domain.identity import Identity
from depthid.domain.observation import Flaw, Observation
from depthid.site.track import body_axis

Points2: TypeAlias = NDArray[np.complex128]  # x + iy, so that turning is multiplying
Reals: TypeAlias = NDArray[np.float64]

MAX_FOOTPRINTS = 20_000
MAX_STRIDES = 2000
STEP_M = 0.15  # someone who stands still gives one match, not hundreds
BRIDGE_S = 1.5  # the longest between two frames across which a track's place is interpolated
PARTIAL_WEIGHT, FAR_WEIGHT = 0.3, 0.5  # a body that is cut, half hidden or far away is placed less well
FAR_M = 4.5


class Footprints:
    """Where one sensor has seen people, and when. It keeps only the latest `MAX_FOOTPRINTS`."""

    def __init__(self) -> None:
        self._rows: deque[tuple[float, int, float, float, float]] = deque(maxlen=MAX_FOOTPRINTS)

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, time_s: float, people: Iterable[Identity | Observation]) -> None:
        for each in people:
            is_hidden = isinstance(each, Identity) and each.hidden
            if not is_hidden and math.isfinite(time_s + sum(each.position_xy_m)):
                is_partial = any(flaw is not Flaw.TOO_FAR for flaw in each.flaws)
                weight = PARTIAL_WEIGHT if is_partial else FAR_WEIGHT if each.position_xy_m[1] > FAR_M else 1.0
                self._rows.append((time_s, each.track, *body_axis(each.position_xy_m), weight))

    def walks(self) -> list["Walk"]:
        by_track: dict[int, list[tuple[float, float, float, float]]] = {}
        for time_s, track, x_m, y_m, weight in sorted(self._rows.copy()):
            by_track.setdefault(track, []).append((time_s, x_m, y_m, weight))
        tables = [np.array(rows) for rows in by_track.values()]
        return [Walk(table[:, 0], table[:, 1] + 1j * table[:, 2], table[:, 3]) for table in tables]


@dataclass(frozen=True, slots=True)
class Walk:
    times_s: Reals
    xy_m: Points2
    weights: Reals

    def strides(self) -> "Walk":
        kept = [0]
        for index, point in enumerate(self.xy_m):
            if abs(point - self.xy_m[kept[-1]]) >= STEP_M:
                kept.append(index)
        return Walk(self.times_s[kept], self.xy_m[kept], self.weights[kept])

    def covers(self, times_s: Reals) -> NDArray[np.bool_]:
        after = np.searchsorted(self.times_s, times_s - 1e-3).clip(max=len(self.times_s) - 1)
        is_at = abs(self.times_s[after] - times_s) <= 1e-3
        is_between = (after > 0) & (times_s < self.times_s[after])
        covered: NDArray[np.bool_] = is_at | is_between & (self.times_s[after] - self.times_s[after - 1] <= BRIDGE_S)
        return covered


@dataclass(frozen=True, slots=True)
class Pairings:
    """Each stride of one sensor, beside each person whom the other saw at that moment."""

    strides: Points2  # all of them, also those when the other saw nobody
    stride: NDArray[np.intp]  # the index of each match's
    times_s: Reals
    theirs: Points2
    weights: Reals

    @property
    def ours(self) -> Points2:
        return self.strides[self.stride]


def pair_up(ours: list[Walk], theirs: list[Walk], lag_s: float) -> Pairings:
    """`lag_s` leads from our clock to theirs."""
    walks = [walk.strides() for walk in ours]
    every = max(1, sum(len(walk.times_s) for walk in walks) // MAX_STRIDES)
    times_s = np.concatenate([walk.times_s for walk in walks])[::every] + lag_s
    strides = np.concatenate([walk.xy_m for walk in walks])[::every]
    weights = np.concatenate([walk.weights for walk in walks])[::every]
    indices = [np.flatnonzero(walk.covers(times_s)) for walk in theirs]
    pairs = list(zip(theirs, indices, strict=True))
    xy_m = np.concatenate([np.interp(times_s[at], walk.times_s, walk.xy_m) for walk, at in pairs])
    their_weights = np.concatenate([np.interp(times_s[at], walk.times_s, walk.weights) for walk, at in pairs])
    stride = np.concatenate(indices)
    order = np.argsort(stride, kind="stable")
    stride = stride[order]
    return Pairings(strides, stride, times_s[stride], xy_m[order], np.minimum(weights[stride], their_weights[order]))
