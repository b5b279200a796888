"""Where one sensor stands on another's floor, from people whom both saw at the same moments.

Tracks break and swap, most of all at a low frame rate, so any footprint may be any simultaneous one of the other
sensor. Random pairs of such matches propose placements, and the one that explains most is refined.
"""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from depthid.domain.errors import InputError
from depthid.domain.plan import Placement
from depthid.site.footprints import BRIDGE_S, FAR_WEIGHT, Footprints, Pairings, Points2, Reals, Walk, pair_up

__all__ = ["Alignment", "Footprints", "align"]

LAGS_S = (0.0, -0.2, 0.2, -0.4, 0.4, -0.6, 0.6)  # recordings never begin quite together
LAG_SHARE = 0.8  # of its support that counts for a lag, since a straight walk fits any
PROPOSALS = 600
MATCH_M = 0.4
BODY_NOISE_M = 0.05  # the least that is assumed of a footprint
ALIKE_M = 0.6  # footprints this near each other along a walk err together
# Bodies that the frame's edge cuts are all misplaced the same way, so they count for little beside ample whole ones.
AMPLE_WHOLE, AMPLE_SPREAD_M, PARTIAL_SHARE = 15, 0.25, 0.03

MIN_WALK_M = 3.0
MIN_SPREAD_M = 0.5
# The second of each pair is enough where the walks agree far better than they do by chance.
MIN_MATCHED = 8, 6
MIN_SECONDS = 7.0, 4.5  # two people in two rooms may well walk alike for a few seconds
MIN_EXPLAINED = 0.65, 0.5  # of the footprints on the floor that the two share
CHANCE_LAGS_S = (-9.0, -7.0, -5.0, -3.5, -2.5, 2.5, 3.5, 5.0, 7.0, 9.0)
OVER_CHANCE = 1.5
LEAST_CHANCE = 3.0  # matches that any two walks have
MAX_ERROR_M = 0.35
RIVAL_SHARE = 0.75  # of the best placement's support, that a different one must not reach
ADVICE = "have one person walk about for half a minute, with turns, all over the floor that both sensors see"


@dataclass(frozen=True, slots=True)
class Alignment:
    placement: Placement  # of the second sensor, on the first one's floor
    error_m: float  # how far apart the two typically put one person, once placed so
    seconds: float  # during which the matches were seen


def align(first: Footprints, second: Footprints) -> Alignment:
    """Both must be on one clock. Raises `InputError` rather than guess."""
    walks_a, walks_b = first.walks(), second.walks()
    if not walks_a or not walks_b:
        raise InputError(f"the {'second' if walks_a else 'first'} sensor saw nobody; {ADVICE}")
    tries = [(lag_s, pair_up(walks_b, walks_a, lag_s)) for lag_s in LAGS_S]
    proposals = [(lag_s, each, *_propose(each)) for lag_s, each in tries if len(each.stride) >= MIN_MATCHED[1]]
    if not any(support.size for *_, support in proposals):
        raise _too_little("they hardly ever saw someone move at the same time")
    lag_s, matches, turns, shifts, support = max(
        proposals, key=lambda each: each[4].max(initial=0) * (LAG_SHARE if each[0] else 1)
    )
    best = int(support.argmax())
    turn, shift, weights = _refine(matches, turns[best], shifts[best])
    is_whole = matches.weights >= FAR_WEIGHT
    whole = matches.ours[is_whole & (weights > 0)]
    if len(whole) >= AMPLE_WHOLE and whole.std() >= AMPLE_SPREAD_M:
        trusted = replace(matches, weights=matches.weights * np.where(is_whole, 1, PARTIAL_SHARE))
        turn, shift, weights = _refine(trusted, turn, shift)
    used = weights > 0
    points = matches.ours[used]
    walked_m = float(np.minimum(abs(np.diff(points)), 1.0).sum())
    seconds = float(np.minimum(np.diff(np.sort(matches.times_s[used])), BRIDGE_S).sum())
    is_short = len(points) < MIN_MATCHED[1] or seconds < MIN_SECONDS[1] or walked_m < MIN_WALK_M
    if is_short or points.std() < MIN_SPREAD_M:
        raise _too_little("they saw too little of the same walk")

    back = pair_up(walks_a, walks_b, -lag_s)
    explained = math.sqrt(
        _explained(matches, turn, shift, back.strides) * _explained(back, 1 / turn, -shift / turn, matches.strides)
    )
    is_plain = len(points) >= MIN_MATCHED[0] and seconds >= MIN_SECONDS[0] and explained >= MIN_EXPLAINED[0]
    if not is_plain and (explained < MIN_EXPLAINED[1] or support[best] < OVER_CHANCE * _chance(walks_b, walks_a)):
        raise _too_little("no placement makes enough of their walks agree, or they did not begin together")
    some = points[:: len(points) // MIN_MATCHED[1]]
    is_other = abs((turns[:, None] - turn) * some + shifts[:, None] - shift).mean(1) > 2 * MATCH_M
    if support[is_other].max(initial=0) > RIVAL_SHARE * support[best]:
        raise _too_little("two different placements fit")

    error_m = math.sqrt(np.average(abs(turn * matches.ours + shift - matches.theirs) ** 2, weights=weights))
    # The sensor stands far from the footprints, so a small error of heading moves it a long way.
    lever = math.sqrt(1 + abs(points.mean()) ** 2 / (2 * points.var()))
    if max(error_m, BODY_NOISE_M) * lever / math.sqrt(min(used.sum(), walked_m / ALIKE_M)) > MAX_ERROR_M:
        raise _too_little("the shared walk is too small for so distant a sensor")
    placement = Placement(shift.real, shift.imag, math.degrees(np.angle(turn)))
    return Alignment(placement, error_m, seconds)


def _too_little(why: str) -> InputError:
    return InputError(f"the two views share too little: {why}; {ADVICE}")


def _propose(matches: Pairings) -> tuple[Points2, Points2, Reals]:
    """Turns and shifts, each from two matches that are equally far apart for both sensors, and their support."""
    ours, theirs = matches.ours, matches.theirs
    one, other = np.random.default_rng(0).integers(len(ours), size=(2, 30 * PROPOSALS))
    our_way, their_way = ours[other] - ours[one], theirs[other] - theirs[one]
    is_sound = (abs(our_way) > 2 * MATCH_M) & (abs(abs(our_way) - abs(their_way)) < MATCH_M)
    sound = np.flatnonzero(is_sound)[:PROPOSALS]
    turns = np.exp(1j * np.angle(their_way[sound] / our_way[sound]))
    shifts = (theirs[one[sound]] + theirs[other[sound]] - turns * (ours[one[sound]] + ours[other[sound]])) / 2
    firsts = np.flatnonzero(np.diff(matches.stride, prepend=-1))
    support = np.zeros(len(sound))
    for some in np.array_split(np.arange(len(sound)), 1 + len(ours) // 100):  # which bounds the memory
        closeness = _closeness(turns[some, None] * ours + shifts[some, None] - theirs)
        support[some] = np.maximum.reduceat(closeness, firsts, axis=1).sum(1)
    return turns, shifts, support


def _chance(ours: list[Walk], theirs: list[Walk]) -> float:
    """The support that the same walks find when they are compared at the wrong moments."""
    tries = (pair_up(ours, theirs, lag_s) for lag_s in CHANCE_LAGS_S)
    return max([LEAST_CHANCE, *(_propose(each)[2].max(initial=0) for each in tries if len(each.stride))])


def _closeness(misses_m: Points2) -> Reals:
    closeness: Reals = np.maximum(1 - (abs(misses_m) / MATCH_M) ** 2, 0)
    return closeness


def _refine(matches: Pairings, turn: complex, shift: complex) -> tuple[complex, complex, Reals]:
    ours, theirs = matches.ours, matches.theirs
    weights = matches.weights
    for _ in range(20):
        weights = matches.weights * _closeness((turn * ours + shift - theirs) / 1.25) ** 2
        our_mean, their_mean = np.average(ours, weights=weights), np.average(theirs, weights=weights)
        turn = complex(np.exp(1j * np.angle((weights * (theirs - their_mean) * np.conj(ours - our_mean)).sum())))
        shift = complex(their_mean - turn * our_mean)
    return turn, shift, weights


def _explained(matches: Pairings, turn: complex, shift: complex, their_strides: Points2) -> float:
    """Of the strides that fall where the other sensor has seen people, the share at which it did see one."""
    hull = cv2.convexHull(np.column_stack([their_strides.real, their_strides.imag]).astype(np.float32))
    moved = turn * matches.strides + shift
    is_shared = np.array([cv2.pointPolygonTest(hull, (each.real, each.imag), True) > -0.1 for each in moved.tolist()])
    is_matched = np.zeros(len(moved), bool)
    is_matched[matches.stride[abs(moved[matches.stride] - matches.theirs) < 1.25 * MATCH_M]] = True
    # That the other sensor saw nobody at all says less: it may have been slow to find them.
    against = np.where(np.isin(np.arange(len(moved)), matches.stride), 1.0, 0.5)[is_shared & ~is_matched].sum()
    return float(is_matched.sum() / max(is_matched.sum() + against, 1))
