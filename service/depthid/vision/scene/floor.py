"""Which way is up, as far as a room's planes can say."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from depthid.domain.arrays import Floats
from depthid.domain.geometry import Floor
from depthid.vision.scene.planes import Plane

SENSOR_HEIGHT_M = (0.3, 6.0)
TILT_DEG = (-26.0, 103.0)
MAX_SIDEWAYS = math.sin(math.radians(30))  # a plane that leans further across the image is a wall
MAX_UPWARDS = math.sin(math.radians(45))  # no sensor is tilted further up
SAME_WAY = math.cos(math.radians(25))


class Stance(NamedTuple):
    """One way in which the sensor may hang."""

    floor: Floor
    share: float = 0.0  # of the image that is floor; 1 for a mounting that was given

    @property
    def is_measured(self) -> bool:
        """Or else no floor is in view, and its height is a guess."""
        return self.share > 0


def upright_floor(planes: list[Plane], roll_deg: float = 0.0) -> Stance | None:
    """The floor, if the sensor is upright but for the roll: the plane that it looks along, not the one that it faces.

    A sensor that looks straight down cannot be told from one that faces a bare wall, until somebody walks by.
    """
    right, down = _image_axes(roll_deg)
    floors = [plane for plane in planes if _could_be_floor(plane, right, down)]
    return _stance(*min(floors, key=lambda plane: plane.normal @ down)) if floors else None


def floor_like(planes: list[Plane], known: Floor) -> Stance | None:
    """The floor, where its direction is roughly known."""
    return next(
        (_stance(*plane) for plane in planes if plane.normal @ known.up > SAME_WAY and _is_in_reach(plane)), None
    )


def possible_stances(planes: list[Plane], roll_deg: float = 0.0) -> list[Stance]:
    """Each plane may be the floor, the ceiling or a wall. Those with no floor in view come upright first."""
    stances = [_stance(*plane) for plane in planes if _is_in_reach(plane)]
    right, down = _image_axes(roll_deg)
    ups: list[Floats] = []
    for up in _without_a_floor(planes, right, down):
        if all(up @ other < SAME_WAY for other in ups) and all(up @ each.floor.up < SAME_WAY for each in stances):
            ups.append(up)
    stances += [_stance(up, 0.0) for up in sorted(ups, key=lambda up: bool(up @ down > -0.5))]
    return [stance for stance in stances if stance.floor.up[2] < MAX_UPWARDS]


def has_moved(old: Floor, new: Floor) -> bool:
    """Whether two fits differ by more than their noise."""
    turned = np.dot(old.up, new.up) < math.cos(math.radians(1.0))
    return bool(turned or abs(old.sensor_height_m - new.sensor_height_m) > 0.06)


def _without_a_floor(planes: list[Plane], right: Floats, down: Floats) -> Iterator[Floats]:
    """Directions that may be up, the best founded first: along a corner, up one wall, to a ceiling, or level."""
    for one, other in itertools.combinations(planes, 2):
        if abs(one.normal @ other.normal) < 0.3:
            yield from _both_ways(np.cross(one.normal, other.normal))
    for plane, axis in itertools.product(planes[:1], (right, down)):
        if abs(plane.normal @ axis) < 0.8:
            yield from _both_ways(np.cross(plane.normal, axis))
    yield from (-plane.normal for plane in planes)
    yield from (-down, down, right, -right)


def _both_ways(direction: np.ndarray) -> tuple[Floats, Floats]:
    unit = direction / np.linalg.norm(direction)
    return unit, -unit


def _image_axes(roll_deg: float) -> tuple[Floats, Floats]:
    """Right and down, as they would be without the roll."""
    sine, cosine = math.sin(math.radians(roll_deg)), math.cos(math.radians(roll_deg))
    return np.array((cosine, sine, 0), np.float32), np.array((-sine, cosine, 0), np.float32)


def _could_be_floor(plane: Plane, right: Floats, down: Floats) -> bool:
    tilt_deg = math.degrees(math.atan2(-plane.normal[2], -plane.normal @ down))
    return bool(
        abs(plane.normal @ right) < MAX_SIDEWAYS and TILT_DEG[0] < tilt_deg < TILT_DEG[1] and _is_in_reach(plane)
    )


def _is_in_reach(plane: Plane) -> bool:
    # Nobody could walk under a sensor that looks straight down from less than 2 m: that plane is a wall.
    lowest_m = 2.0 if -plane.normal[2] > math.sin(math.radians(70)) else SENSOR_HEIGHT_M[0]
    return lowest_m < plane.distance_m < SENSOR_HEIGHT_M[1]


def _stance(up: Floats, height_m: float, share: float = 0.0) -> Stance:
    return Stance(Floor((float(up[0]), float(up[1]), float(up[2])), height_m), share)
