"""Where one sensor stands on another's floor, from people whom both saw at the same moments.

Tracks break and swap, most of all at a low frame rate, so any footprint may be any simultaneous one of the other
sensor. Random pairs of such matches propose placements, and the one that explains most is refined.
"""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from depthid.domain.errors import InputError
from depthid.domain.identity import Identity
from depthid.domain.observation import Observation
from depthid.domain.plan import Placement

Points2: TypeAlias = NDArray[np.complex128]  # x + iy, so that turning is multiplying
Reals: TypeAlias = NDArray[np.float64]

MAX_FOOTPRINTS = 20_000
MAX_MATCHES = 4000
STEP_M = 0.15  # someone who stands still gives one match, not hundreds
BRIDGE_S = 1.2  # the longest between two frames across which a track's place is interpolated
PROPOSALS = 1500
MATCH_M = 0.4
FLAWED_WEIGHT = 0.3  # a body that is cut or half hidden is placed less well
BODY_NOISE_M = 0.05  # the least that is assumed of a footprint
ALIKE_M = 0.6  # footprints this near each other along a walk err together

MIN_MATCHED = 8
MIN_WALK_M = 3.0
MIN_SPREAD_M = 0.5
MIN_EXPLAINED = 0.55  # of the footprints on the floor that the two share
MAX_ERROR_M = 0.35
RIVAL_SHARE = 0.75  # of the best placement's support, that a different one must not reach
ADVICE = "have one person walk about for half a minute, with turns, all over the floor that both sensors see"


@dataclass(frozen=True, slots=True)
class Alignment:
    placement: Placement  # of the second sensor, on the first one's floor
    error_m: float  # how far apart the two typically put one person, once placed so
    seconds: float  # during which the matches were seen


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
                self._rows.append((time_s, each.track, *each.position_xy_m, FLAWED_WEIGHT if each.flaws else 1.0))

    def walks(self) -> list["_Walk"]:
        by_track: dict[int, list[tuple[float, float, float, float]]] = {}
        for time_s, track, x_m, y_m, weight in sorted(self._rows.copy()):
            by_track.setdefault(track, []).append((time_s, x_m, y_m, weight))
        tables = [np.array(rows) for rows in by_track.values()]
        return [_Walk(table[:, 0], table[:, 1] + 1j * table[:, 2], table[:, 3]) for table in tables]


@dataclass(frozen=True, slots=True)
class _Walk:
    times_s: Reals
    xy_m: Points2
    weights: Reals

    def strides(self) -> "_Walk":
        kept = [0]
        for index, point in enumerate(self.xy_m):
            if abs(point - self.xy_m[kept[-1]]) >= STEP_M:
                kept.append(index)
        return _Walk(self.times_s[kept], self.xy_m[kept], self.weights[kept])

    def covers(self, times_s: Reals) -> NDArray[np.bool_]:
        after = np.searchsorted(self.times_s, times_s - 1e-3).clip(max=len(self.times_s) - 1)
        is_at = abs(self.times_s[after] - times_s) <= 1e-3
        is_between = (after > 0) & (times_s < self.times_s[after])
        covered: NDArray[np.bool_] = is_at | is_between & (self.times_s[after] - self.times_s[after - 1] <= BRIDGE_S)
        return covered


@dataclass(frozen=True, slots=True)
class _Matches:
    """Each stride of one sensor, beside each person whom the other saw at that moment."""

    strides: Points2  # all of them, also those when the other saw nobody
    stride: NDArray[np.intp]  # the index of each match's
    times_s: Reals
    theirs: Points2
    weights: Reals

    @property
    def ours(self) -> Points2:
        return self.strides[self.stride]


def align(first: Footprints, second: Footprints) -> Alignment:
    """Both must be on one clock. Raises `InputError` rather than guess."""
    walks_a, walks_b = first.walks(), second.walks()
    if not walks_a or not walks_b:
        raise InputError(f"the {'second' if walks_a else 'first'} sensor saw nobody; {ADVICE}")
    matches = _match(walks_b, walks_a)
    turns, shifts, support = _propose(matches)
    best = int(support.argmax())
    turn, shift, weights = _refine(matches, turns[best], shifts[best])
    used = weights > 0
    points = matches.ours[used]
    walked_m = float(np.minimum(abs(np.diff(points)), 1.0).sum())
    if used.sum() < MIN_MATCHED or walked_m < MIN_WALK_M or points.std() < MIN_SPREAD_M:
        raise _too_little("they saw too little of the same walk")

    back = _match(walks_a, walks_b)
    explained = (
        _explained(matches, turn, shift, back.strides),
        _explained(back, 1 / turn, -shift / turn, matches.strides),
    )
    if max(explained) < MIN_EXPLAINED or min(explained) < MIN_EXPLAINED / 2:
        raise _too_little("no placement makes their walks agree; the recordings must have begun together")
    is_other = (
        abs((turns[:, None] - turn) * points[:: len(points) // 8] + shifts[:, None] - shift).mean(1) > 2 * MATCH_M
    )
    if support[is_other].max(initial=0) > RIVAL_SHARE * support[best]:
        raise _too_little("two different placements fit")

    error_m = math.sqrt(np.average(abs(turn * matches.ours + shift - matches.theirs) ** 2, weights=weights))
    # The sensor stands far from the footprints, so a small error of heading moves it a long way.
    lever = math.sqrt(1 + abs(points.mean()) ** 2 / (2 * points.var()))
    if max(error_m, BODY_NOISE_M) * lever / math.sqrt(min(used.sum(), walked_m / ALIKE_M)) > MAX_ERROR_M:
        raise _too_little("the shared walk is too small for so distant a sensor")
    placement = Placement(shift.real, shift.imag, math.degrees(np.angle(turn)))
    return Alignment(placement, error_m, float(np.minimum(np.diff(np.sort(matches.times_s[used])), BRIDGE_S).sum()))


def _too_little(why: str) -> InputError:
    return InputError(f"the two views share too little: {why}; {ADVICE}")


def _match(ours: list[_Walk], theirs: list[_Walk]) -> _Matches:
    walks = [walk.strides() for walk in ours]
    every = max(1, sum(len(walk.times_s) for walk in walks) // MAX_MATCHES)
    times_s = np.concatenate([walk.times_s for walk in walks])[::every]
    strides = np.concatenate([walk.xy_m for walk in walks])[::every]
    weights = np.concatenate([walk.weights for walk in walks])[::every]
    indices = [np.flatnonzero(walk.covers(times_s)) for walk in theirs]
    pairs = list(zip(theirs, indices, strict=True))
    xy_m = np.concatenate([np.interp(times_s[at], walk.times_s, walk.xy_m) for walk, at in pairs])
    their_weights = np.concatenate([np.interp(times_s[at], walk.times_s, walk.weights) for walk, at in pairs])
    stride = np.concatenate(indices)
    if len(np.unique(stride)) < MIN_MATCHED:
        raise _too_little("they hardly ever saw someone move at the same time")
    order = np.argsort(stride, kind="stable")
    stride = stride[order]
    return _Matches(strides, stride, times_s[stride], xy_m[order], np.minimum(weights[stride], their_weights[order]))


def _propose(matches: _Matches) -> tuple[Points2, Points2, Reals]:
    """Turns and shifts, each from two matches that are equally far apart for both sensors, and their support."""
    ours, theirs = matches.ours, matches.theirs
    one, other = np.random.default_rng(0).integers(len(ours), size=(2, 40 * PROPOSALS))
    our_way, their_way = ours[other] - ours[one], theirs[other] - theirs[one]
    is_sound = (abs(our_way) > 2 * MATCH_M) & (abs(abs(our_way) - abs(their_way)) < MATCH_M)
    sound = np.flatnonzero(is_sound)[:PROPOSALS]
    if not sound.size:
        raise _too_little("they saw too little of the same walk")
    turns = np.exp(1j * np.angle(their_way[sound] / our_way[sound]))
    shifts = (theirs[one[sound]] + theirs[other[sound]] - turns * (ours[one[sound]] + ours[other[sound]])) / 2
    firsts = np.flatnonzero(np.diff(matches.stride, prepend=-1))
    support = [
        np.maximum.reduceat(_closeness(turn * ours + shift - theirs), firsts).sum()
        for turn, shift in zip(turns, shifts, strict=True)
    ]
    return turns, shifts, np.array(support)


def _closeness(misses_m: Points2) -> Reals:
    closeness: Reals = np.maximum(1 - (abs(misses_m) / MATCH_M) ** 2, 0)
    return closeness


def _refine(matches: _Matches, turn: complex, shift: complex) -> tuple[complex, complex, Reals]:
    ours, theirs = matches.ours, matches.theirs
    weights = matches.weights
    for _ in range(20):
        weights = matches.weights * _closeness((turn * ours + shift - theirs) / 1.25) ** 2
        our_mean, their_mean = np.average(ours, weights=weights), np.average(theirs, weights=weights)
        turn = complex(np.exp(1j * np.angle((weights * (theirs - their_mean) * np.conj(ours - our_mean)).sum())))
        shift = complex(their_mean - turn * our_mean)
    return turn, shift, weights


def _explained(matches: _Matches, turn: complex, shift: complex, their_strides: Points2) -> float:
    """Of the strides that fall where the other sensor has seen people, the share at which it did see one."""
    hull = cv2.convexHull(np.column_stack([their_strides.real, their_strides.imag]).astype(np.float32))
    moved = turn * matches.strides + shift
    is_shared = np.array([cv2.pointPolygonTest(hull, (each.real, each.imag), True) > -0.1 for each in moved.tolist()])
    is_matched = np.zeros(len(moved), bool)
    is_matched[matches.stride[abs(moved[matches.stride] - matches.theirs) < 1.25 * MATCH_M]] = True
    return float(is_matched.sum() / max((is_shared | is_matched).sum(), 1))
