"""Rooms and corridors before any sensor, each with its fixed furniture and the places in it where people may be."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from depthid.domain.geometry import Floor, Intrinsics
from depthid_train.simulator import fittings, furniture
from depthid_train.simulator.frame_noise import FrameNoise
from depthid_train.simulator.mesh import Mesh
from depthid_train.simulator.render import Camera
from depthid_train.simulator.rooms import FREE_STANDING, Room, Thing, draw_dullness, workplace
from depthid_train.simulator.sensor import STEREO, STRUCTURED_LIGHT_HALF, TIME_OF_FLIGHT

Point = NDArray[np.float64]

SEAT_M = 0.42
# The judge sees only the grid, so frames with two pixels a cell will do, and cost a third.
_SENSORS = (
    replace(TIME_OF_FLIGHT, intrinsics=Intrinsics(244.0, 244.0, 171, 141), size_wh_px=(342, 282)),
    STRUCTURED_LIGHT_HALF,
    replace(STEREO, intrinsics=Intrinsics(230.0, 230.0, 212, 130), size_wh_px=(424, 260)),
)
_SENSOR_SHARES = (0.42, 0.42, 0.16)
_STOCK = 60  # of each kind of furniture


@dataclass(frozen=True, slots=True, eq=False)
class Berth:
    """Somewhere to sit or lie."""

    kind: Literal["seat", "bed", "couch"]
    spot_m: Point
    heading_deg: float
    top_m: float
    loose_seat: Thing | None = None  # it is pushed about, so it is no part of the background


@dataclass(slots=True, eq=False)
class Premises:
    camera: Camera
    noise: FrameNoise
    room: Room
    spots_m: Point  # (N, 2) on the floor, in view and inside the walls
    berths: list[Berth] = field(default_factory=list)
    taken: list[tuple[Point, float]] = field(default_factory=list)  # centres and radii

    def claim(self, taken: list[tuple[Point, float]], radius_m: float, rng: Generator) -> Point | None:
        """A spot with that much room round it, which is added to `taken`."""
        spots_m = self.spots_m[self.room.clearance_m(self.spots_m) > 0.7 * radius_m]
        for centre_m, other_m in taken:
            spots_m = spots_m[np.linalg.norm(spots_m - centre_m, axis=1) > radius_m + other_m]
        if not len(spots_m):
            return None
        taken.append((spots_m[rng.integers(len(spots_m))], radius_m))
        return taken[-1][0]


class Builder:
    """Making meshes costs more than drawing them, so rooms are put together from one stock."""

    def __init__(self, rng: Generator) -> None:
        self._rng = rng
        self._noises = [[FrameNoise(sensor, rng) for _ in range(12)] for sensor in _SENSORS]
        self._pieces = self._stock(*FREE_STANDING, furniture.coat_stand, fittings.table, fittings.trolley)
        self._strays = self._stock(*[fittings.pet] * 3, fittings.heap, fittings.curtain)
        self._seats = [
            make(rng, SEAT_M) for make in (furniture.chair,) * 2 + (furniture.wheelchair,) for _ in range(40)
        ]
        self._workplaces = [workplace(rng) for _ in range(_STOCK)]

    def stray(self) -> Thing:
        """Something that was not there before, or that moves of itself."""
        rng, kind = self._rng, self._rng.random()
        stock = self._strays if kind < 0.42 else self._pieces if kind < 0.8 else self._seats
        if kind > 0.92:
            return Thing(furniture.door(), draw_dullness(rng))
        return Thing(stock[rng.integers(len(stock))], draw_dullness(rng))

    def build(self) -> Premises:
        rng, kind = self._rng, self._rng.choice(len(_SENSORS), p=_SENSOR_SHARES)
        camera = Camera(_SENSORS[kind].intrinsics, _SENSORS[kind].size_wh_px, _draw_mounting(rng))
        room, spots_m = _draw_shell(camera.floor, rng), rng.uniform((-4, -2.5), (4, 6), (700, 2))
        projected = camera.project(np.column_stack([spots_m, rng.uniform(0.3, 1.6, len(spots_m))]).astype(np.float32))
        in_view = ((projected > (0, 0, 550)) & (projected < (*camera.size_wh_px, 5600))).all(axis=1)
        # A view widens, so without thinning nearly everyone would be far away.
        is_kept = (
            in_view & (rng.random(len(spots_m)) < 2200 / projected[:, 2].clip(1)) & (room.clearance_m(spots_m) > 0)
        )
        premises = Premises(camera, self._noises[kind][rng.integers(12)], room, spots_m[is_kept])
        things = [thing for _ in range(rng.integers(7)) for thing in self._furnish(premises)]
        premises.room = replace(room, things=tuple(things))
        return premises

    def _furnish(self, premises: Premises) -> list[Thing]:
        rng = self._rng
        kinds, shares = ("seat", "desk", "sofa", "bed", "couch", "piece", "wall"), (13, 16, 7, 20, 10, 26, 8)
        kind = rng.choice(kinds, p=np.divide(shares, 100))
        spot_m = premises.claim(
            premises.taken, {"bed": 0.8, "couch": 0.8, "desk": 0.55, "sofa": 0.5}.get(kind, 0.3), rng
        )
        if spot_m is None:
            return []
        heading_deg = premises.room.heading_deg + 90 * rng.integers(4) if rng.random() < 0.6 else rng.uniform(0, 360)
        meshes, things = [], []
        if kind in ("seat", "desk"):
            seat = Thing(self._seats[rng.integers(len(self._seats))], draw_dullness(rng))
            is_loose = rng.random() < 0.5
            premises.berths.append(Berth("seat", spot_m, heading_deg, SEAT_M, seat if is_loose else None))
            things = [seat] * (not is_loose) + self._workplaces[rng.integers(_STOCK)] * (kind == "desk")
        elif kind == "sofa":
            premises.berths.append(Berth("seat", spot_m, heading_deg, SEAT_M))
            meshes = [furniture.sofa(rng)]
        elif kind == "bed":
            premises.berths.append(Berth("bed", spot_m, heading_deg, top_m := rng.uniform(0.38, 0.8)))
            meshes = [fittings.bed(rng, top_m, rng.choice((0.95, 0.95, 1.4)))]
        elif kind == "couch":
            premises.berths.append(Berth("couch", spot_m, heading_deg, top_m := rng.uniform(0.36, 0.5)))
            meshes = [fittings.couch(rng, top_m)]
        else:
            meshes = [fittings.wall(rng.uniform(0.4, 2)) if kind == "wall" else rng.choice(np.array(self._pieces))]
        things += [Thing(mesh, 0.6 * draw_dullness(rng)) for mesh in meshes]
        return [thing.placed(spot_m, heading_deg) for thing in things]

    def _stock(self, *makers: Callable[[Generator], Mesh]) -> list[Mesh]:
        return [make(self._rng) for make in makers for _ in range(_STOCK)]


def _draw_mounting(rng: Generator) -> Floor:
    kind = rng.choice(3, p=(0.3, 0.42, 0.28))
    lowest, highest = ((0.7, -12), (1.7, 12), (2.5, 50))[kind], ((1.7, 18), (3.0, 50), (4.0, 110))[kind]
    height_m, tilt_deg = rng.uniform(lowest, highest)
    return Floor.from_mounting(height_m, min(tilt_deg, 90), rng.normal(0, 5))


def _draw_shell(floor: Floor, rng: Generator) -> Room:
    """A corridor, seen along its length, or a room at any angle."""
    is_corridor, is_overhead = rng.random() < 0.25, floor.tilt_deg > 60
    side_m, far_m = (rng.uniform(0.6, 1.4), rng.uniform(4, 12)) if is_corridor else rng.uniform((1.6, 1.7), (4.5, 5))
    middle_m = (side_m - 0.25) * rng.uniform(-1, 1), 0 if is_overhead else far_m - rng.uniform(0.1, 0.5)
    # From beside a wall, it looks into the room.
    heading_deg = math.degrees(math.atan2(*middle_m)) * rng.uniform(0, 1.5) + rng.normal(0, 12)
    top_m = max(floor.sensor_height_m + 0.15, rng.uniform(2.4, 3.4))
    return Room((side_m, far_m, top_m), (), middle_m, heading_deg)
