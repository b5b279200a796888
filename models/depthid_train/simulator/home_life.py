"""What people do in the home: come in, wander, stand about, sit down and leave, giving way to each other."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from depthid.domain.plan import Point
from depthid_train.simulator import poses
from depthid_train.simulator.bodies import Body
from depthid_train.simulator.home import DOOR_Y_M, SEATS, WEST_M
from depthid_train.simulator.routes import Route, giving_way, heading_towards, pushed_apart, stroll
from depthid_train.simulator.scenes import Actor
from depthid_train.simulator.skeleton import Figure

_STEP_S = 0.1
_NEAR_M = 0.45  # to a place on the way, before heading for the next
_PATIENCE_S = 12.0  # with a place that someone else is standing on
_TURN_DEG_S = 220.0
_SITTING_DOWN_S = 1.5
_PORCH_M = WEST_M - 2
_HALL_M = ((-4.3, 2.0), (-2.3, 3.9))  # two corners of the floor on which people stop
_LIVING_M = ((1.8, 1.9), (5.9, 3.4))
# In the hall: across the view and back, and to and from the sensor, so that all four sides are seen.
_ENROLMENT_WALK_M = ((-6.6, 3.1), (-2.6, 2.3), (-2.4, 3.9), (-4.0, 3.9), (-3.9, 2.2), (-2.8, 2.9), (-4.9, 3.2))


@dataclass(frozen=True, slots=True)
class Errand:
    to_m: Point
    wait_s: float = 0.0
    seat_heading_deg: float | None = None  # to sit down there, facing this way
    is_outside: bool = False  # they are there at once, and nobody sees them


def wander(rng: Generator, seconds: float, free_seats: list[int]) -> Iterator[Errand]:
    """One visit of about this length. One in five goes no further than the hall."""
    yield from _through(WEST_M, 1)
    is_brief = rng.random() < 0.2
    for _ in range(2 if is_brief else rng.integers(2)):
        yield Errand(tuple(rng.uniform(*_HALL_M)), rng.uniform(1, 6))
    if not is_brief:
        yield from _through(0, 1)
        while seconds > 0:
            if free_seats and rng.random() < 0.25:
                seat, wait_s = free_seats.pop(rng.integers(len(free_seats))), rng.uniform(15, 40)
                yield from sit(seat, wait_s)
                free_seats.append(seat)
            else:
                wait_s = rng.uniform(0, 8)
                yield Errand(tuple(rng.uniform(*_LIVING_M)), wait_s)
            seconds -= wait_s + 3
        yield from _through(0, -1)
    yield from _through(WEST_M, -1)


def sit(seat: int, seconds: float) -> list[Errand]:
    x_m, y_m, heading_deg = SEATS[seat]
    front = (x_m + 0.7 * math.sin(math.radians(heading_deg)), y_m - 0.7 * math.cos(math.radians(heading_deg)))
    return [Errand(front), Errand((x_m, y_m), seconds, heading_deg), Errand(front)]


def come_and_go(rng: Generator, free_seats: list[int], stay_s: Point, away_s: Point) -> Iterator[Errand]:
    """Visits without end. `stay_s` and `away_s` are ranges."""
    yield away(rng.uniform(3, away_s[1]))
    while True:
        yield from wander(rng, rng.uniform(*stay_s), free_seats)
        yield away(rng.uniform(*away_s))


def away(seconds: float) -> Errand:
    return Errand((_PORCH_M, DOOR_Y_M), seconds, is_outside=True)


def enter(into_living_room: bool = True) -> list[Errand]:
    return _through(WEST_M, 1) + (_through(0, 1) if into_living_room else [])


def leave(from_living_room: bool = True) -> list[Errand]:
    return (_through(0, -1) if from_living_room else []) + _through(WEST_M, -1)


def _through(door_x_m: float, direction: int) -> list[Errand]:
    """Keeping to the right."""
    beyond_m = 1.8 if door_x_m == WEST_M else 0.9
    ends_m = (door_x_m - beyond_m, door_x_m + 0.9)[::direction]
    return [Errand((x_m, DOOR_Y_M - 0.25 * direction)) for x_m in ends_m]


def live(
    cast: Sequence[tuple[Body, Figure]], errands: Sequence[Iterator[Errand]], seconds: float, rng: Generator
) -> list[Actor]:
    """Everyone begins outside, and stays outside once their errands are done."""
    people = [
        _Doer(body, each, number, rng) for number, ((body, _), each) in enumerate(zip(cast, errands, strict=True))
    ]
    positions_m, velocities_m_s = np.array([each.parked_m for each in people]), np.zeros((len(people), 2))
    headings_deg, stops = np.full(len(people), 90.0), []
    for time_s in np.arange(0, seconds + 1, _STEP_S).tolist():
        for number, person in enumerate(people):
            positions_m[number] = person.carry_on(time_s, tuple(positions_m[number]))
        is_free = np.array([not each.is_seated and not each.errand.is_outside for each in people])
        ahead_m = np.array([each.errand.to_m for each in people]) - positions_m
        speeds_m_s = np.array([each.speed_m_s for each in people]) * is_free
        wanted_m_s = ahead_m * (speeds_m_s / np.maximum(np.linalg.norm(ahead_m, axis=1), 0.5))[:, None]
        velocities_m_s += (giving_way(positions_m, wanted_m_s) - velocities_m_s) * (_STEP_S / 0.35)
        velocities_m_s *= is_free[:, None]
        positions_m[is_free] = pushed_apart(positions_m + velocities_m_s * _STEP_S)[is_free]
        goals_deg = heading_towards(velocities_m_s)
        limits_deg = _TURN_DEG_S * _STEP_S * np.clip(np.linalg.norm(velocities_m_s, axis=1) * 3 - 0.3, 0, 1)
        for number, person in enumerate(people):
            if person.is_seated:
                goals_deg[number], limits_deg[number] = person.errand.seat_heading_deg, _TURN_DEG_S * _STEP_S
                positions_m[number] += np.clip(ahead_m[number], -0.4 * _STEP_S, 0.4 * _STEP_S)
        headings_deg = headings_deg + np.clip((goals_deg - headings_deg + 180) % 360 - 180, -limits_deg, limits_deg)
        stops.append(np.column_stack([np.full(len(people), time_s), positions_m, headings_deg]))
    routes = map(Route.through, np.stack(stops, axis=1))
    return [Actor(*who, route, each.postures) for who, route, each in zip(cast, routes, people, strict=True)]


def enrolment_walk(body: Body, figure: Figure, rng: Generator) -> Actor:
    return Actor(body, figure, stroll(_ENROLMENT_WALK_M, 1.0), [(0, poses.standing(body, rng))])


class _Doer:
    def __init__(self, body: Body, errands: Iterator[Errand], number: int, rng: Generator) -> None:
        self._errands, self._rng = errands, rng
        self._upright = poses.standing(body, rng)
        self._began_s, self._until_s = 0.0, 0.0
        self.speed_m_s = 0.8 * poses.walking_speed_m_s(body)
        self.parked_m = (_PORCH_M - 10 - 2 * number, DOOR_Y_M)
        self.errand = away(0)
        self.postures = [(0.0, self._upright)]

    @property
    def is_seated(self) -> bool:
        return self.errand.seat_heading_deg is not None and self._until_s < math.inf

    def carry_on(self, time_s: float, at_m: Point) -> Point:
        """Returns where they are, which changes at once when they leave the porch or come to it."""
        errand = self.errand
        is_there = math.dist(at_m, errand.to_m) < _NEAR_M or time_s > self._began_s + _PATIENCE_S
        if self._until_s == math.inf and (is_there or errand.is_outside):
            self._until_s = time_s + errand.wait_s
            if self.is_seated:
                seated = poses.sitting(self._upright, self._rng)
                times_s = (time_s + 0.6, time_s + 0.6 + _SITTING_DOWN_S, self._until_s - _SITTING_DOWN_S, self._until_s)
                self.postures += zip(times_s, (self._upright, seated, seated, self._upright), strict=True)
        if time_s >= self._until_s:
            self.errand, self._began_s, self._until_s = next(self._errands, away(1e9)), time_s, math.inf
            if errand.is_outside and not self.errand.is_outside:
                return errand.to_m[0], errand.to_m[1] + self._rng.uniform(-0.2, 0.2)
        return self.parked_m if self.errand.is_outside else at_m
