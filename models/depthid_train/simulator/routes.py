"""Where someone or something is at each moment: scripted, or steered through a crowd."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.interpolate import PchipInterpolator

from depthid_train.simulator.rooms import Mounting

_STEP_S = 1 / 30
_TOUCHING_M = 0.42  # between two people's centres
_WARY_M = 0.9
_TURN_DEG_S = 220.0


@dataclass(frozen=True, slots=True, eq=False)
class Route:
    """Straight lines between stops. Before the first and after the last, it stands still."""

    times_s: NDArray[np.float64]
    states: NDArray[np.float64]  # (N, 4) of x, y, heading in degrees and the distance so far

    @classmethod
    def through(cls, stops: ArrayLike) -> "Route":
        """From (N, 4) rows of time, x, y and heading."""
        rows = np.asarray(stops, np.float64)
        steps_m = np.linalg.norm(np.diff(rows[:, 1:3], axis=0, prepend=rows[:1, 1:3]), axis=1)
        return cls(rows[:, 0].copy(), np.asfortranarray(np.column_stack([rows[:, 1:], steps_m.cumsum()])))

    def at(self, time_s: float) -> tuple[float, float, float, float]:
        x_m, y_m, heading_deg, distance_m = (float(np.interp(time_s, self.times_s, row)) for row in self.states.T)
        return x_m, y_m, heading_deg, distance_m

    def speed_m_s(self, time_s: float) -> float:
        """Over half a second, so that a walk starts and ends smoothly."""
        before_m, after_m = np.interp((time_s - 0.25, time_s + 0.25), self.times_s, self.states[:, 3])
        return float(after_m - before_m) / 0.5


def stroll(points_m: ArrayLike, speed_m_s: float) -> Route:
    """A smooth curve through (N, 2) points, from time 0."""
    points_m = np.asarray(points_m)
    times_s = np.linalg.norm(np.diff(points_m, axis=0, prepend=points_m[:1]), axis=1).cumsum() / speed_m_s
    curve, steps_s = PchipInterpolator(times_s, points_m), np.arange(0, times_s[-1], _STEP_S)
    headings_deg = np.unwrap(heading_towards(curve(steps_s + 0.2) - curve(steps_s - 0.2)), period=360)
    return Route.through(np.column_stack([steps_s, curve(steps_s), headings_deg]))


def heading_towards(offset_m: NDArray[np.float64]) -> NDArray[np.float64]:
    """The heading in degrees that faces along (..., 2) offsets."""
    return np.asarray(np.degrees(np.arctan2(offset_m[..., 0], -offset_m[..., 1])))


def mingle(
    mounting: Mounting,
    starts_m: ArrayLike,
    speeds_m_s: Sequence[float],
    seconds: float,
    rng: np.random.Generator,
    leave_at_s: float = math.inf,
) -> list[Route]:
    """Routes of people who cross the floor, pause, walk side by side and queue, giving way until they touch.

    They leave by going back to where they started.
    """
    positions_m = np.array(starts_m, np.float64)
    count = len(positions_m)
    goals_m, velocities_m_s = positions_m.copy(), np.zeros((count, 2))
    leaders = np.full(count, -1)  # with a leader, the goal is an offset from them
    change_at_s, headings_deg = np.zeros(count), heading_towards(mounting.spot(0, 0.5) - positions_m)
    stops = []
    for time_s in np.arange(0, seconds + 1, _STEP_S):
        for walker in np.flatnonzero(change_at_s <= time_s):
            free = np.flatnonzero((leaders < 0) & (np.arange(count) != walker))
            if time_s and free.size and walker not in leaders and rng.random() < 0.3:
                leaders[walker], turn = rng.choice(free), rng.uniform(0, 2 * np.pi)
                goals_m[walker] = _TOUCHING_M * np.array((np.cos(turn), np.sin(turn)))
            else:
                leaders[walker], goals_m[walker] = -1, mounting.spot(rng.uniform(-1, 1), rng.random())
            change_at_s[walker] = time_s + rng.uniform(2.5, 5.5) + (0 if time_s else 3)
        if time_s >= leave_at_s:
            leaders[:], goals_m[:] = -1, starts_m
        ahead_m = goals_m + positions_m[leaders] * (leaders >= 0)[:, None] - positions_m
        wanted_m_s = ahead_m * (speeds_m_s / np.maximum(np.linalg.norm(ahead_m, axis=1), 0.5))[:, None]
        velocities_m_s += (giving_way(positions_m, wanted_m_s) - velocities_m_s) * (_STEP_S / 0.35)
        positions_m = pushed_apart(positions_m + velocities_m_s * _STEP_S)
        turns_deg = (heading_towards(velocities_m_s) - headings_deg + 180) % 360 - 180
        limits_deg = _TURN_DEG_S * _STEP_S * np.clip(np.linalg.norm(velocities_m_s, axis=1) * 3 - 0.3, 0, 1)
        headings_deg = headings_deg + np.clip(turns_deg, -limits_deg, limits_deg)
        stops.append(np.column_stack([np.full(count, time_s), positions_m, headings_deg]))
    return [Route.through(rows) for rows in np.stack(stops, axis=1)]


def _separations(positions_m: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """(N, N, 2) unit vectors from each person to each other, and (N, N) distances."""
    offsets_m = positions_m[None] - positions_m[:, None]
    distances_m = np.linalg.norm(offsets_m, axis=2) + np.eye(len(positions_m)) * 1e3
    return offsets_m / distances_m[..., None], distances_m


def giving_way(positions_m: NDArray[np.float64], wanted_m_s: NDArray[np.float64]) -> NDArray[np.float64]:
    """Speed towards someone close by turns into a step to the right of them."""
    towards, distances_m = _separations(positions_m)
    closeness = np.clip((_WARY_M - distances_m) / (_WARY_M - _TOUCHING_M), 0, 1)
    closing_m_s = np.maximum((towards * wanted_m_s[:, None]).sum(axis=2), 0) * closeness
    aside = towards[..., ::-1] * (0.7, -0.7) - towards
    return np.asarray(wanted_m_s + (aside * closing_m_s[..., None]).sum(axis=1))


def pushed_apart(positions_m: NDArray[np.float64]) -> NDArray[np.float64]:
    towards, distances_m = _separations(positions_m)
    return np.asarray(positions_m - (towards * np.maximum(_TOUCHING_M - distances_m, 0)[..., None]).sum(axis=1) / 2)
