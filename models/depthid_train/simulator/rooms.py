"""Rooms: walls and furniture around a clear stretch of floor, and their exact depth."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from depthid.domain.arrays import Bytes, Floats
from depthid.domain.geometry import Floor
from depthid.domain.kernel import kernel
from depthid_train.simulator import furniture
from depthid_train.simulator.mesh import Mesh
from depthid_train.simulator.render import Camera, render

FREE_STANDING: tuple[Callable[[Generator], Mesh], ...] = (
    furniture.chair,
    furniture.shelves,
    furniture.plant,
    furniture.coat_stand,
    furniture.parcels,
    furniture.lamp,
    furniture.sofa,
    furniture.wheelchair,
)


@dataclass(frozen=True, slots=True)
class Mounting:
    """Where a sensor hangs, and the trapezium of floor in its view on which people walk."""

    floor: Floor
    near_far_m: tuple[float, float]
    half_widths_m: tuple[float, float]  # at the near and the far end

    def spot(self, across: float, along: float) -> NDArray[np.float64]:
        """The (x, y) that lies `across` from -1 (left) to 1, and `along` from 0 (near) to 1."""
        half_width_m = np.interp(along, (0, 1), self.half_widths_m)
        return np.array((across * half_width_m, np.interp(along, (0, 1), self.near_far_m)))


MOUNTINGS = {
    "level": Mounting(Floor.from_mounting(1.2, 5, 1), (2.0, 4.2), (1.1, 2.0)),
    "wall": Mounting(Floor.from_mounting(2.4, 30, -2), (1.7, 4.0), (1.0, 2.0)),
    "overhead": Mounting(Floor.from_mounting(3.4, 90), (-1.1, 1.1), (1.5, 1.5)),
}


@dataclass(frozen=True, slots=True, eq=False)
class Thing:
    mesh: Mesh
    dullness: float = 0.0  # from 0, which always gives a reading, to 1, like a black screen

    def placed(self, position_m: NDArray[np.float64], heading_deg: float) -> "Thing":
        return replace(self, mesh=self.mesh.placed(tuple(position_m), heading_deg))


@dataclass(frozen=True, slots=True, eq=False)
class Canvas:
    """What a perfect sensor would see."""

    depth_mm: Floats
    dullness: Floats
    labels: Bytes  # 0 is nobody

    def copy(self) -> "Canvas":
        return Canvas(self.depth_mm.copy(), self.dullness.copy(), self.labels.copy())

    def paint(self, crop_mm: Floats, origin_xy_px: tuple[int, int], dullness: float, label: int = 0) -> None:
        _paint(self.depth_mm, self.dullness, self.labels, crop_mm, *origin_xy_px, dullness, label)


@dataclass(frozen=True, slots=True, eq=False)
class Room:
    corner_m: tuple[float, float, float]  # the right wall, the far wall and the ceiling; the sensor is in the middle
    things: tuple[Thing, ...]
    middle_m: tuple[float, float] = (0.0, 0.0)  # or else the middle is here, along the walls' own axes
    heading_deg: float = 0.0  # of those axes, anticlockwise from the sensor's

    def axes(self) -> Floats:
        """(3, 3) with the walls' axes as rows."""
        sine, cosine = math.sin(math.radians(self.heading_deg)), math.cos(math.radians(self.heading_deg))
        return np.array([(cosine, sine, 0), (-sine, cosine, 0), (0, 0, 1)], np.float32)

    def clearance_m(self, points_m: NDArray[np.float64]) -> NDArray[np.float64]:
        """How far (..., 2) points are inside the nearest wall."""
        return np.asarray((self.corner_m[:2] - np.abs(points_m @ self.axes()[:2, :2].T - self.middle_m)).min(axis=-1))

    def draw(self, camera: Camera) -> Canvas:
        lens, (width, height) = camera.intrinsics, camera.size_wh_px
        slopes_x = ((np.arange(width) + 0.5 - lens.cx) / lens.fx).astype(np.float32)
        slopes_y = ((np.arange(height) + 0.5 - lens.cy) / lens.fy).astype(np.float32)
        (side_m, far_m, top_m), sensor_m = self.corner_m, (*np.negative(self.middle_m), camera.floor.sensor_height_m)
        walls_m = np.array([(-side_m, -far_m, 0), (side_m, far_m, top_m)]) - sensor_m
        depth_mm = _shell(slopes_x, slopes_y, self.axes() @ camera.floor.rotation(), 1 / walls_m)
        canvas = Canvas(depth_mm, np.zeros_like(depth_mm), np.zeros(depth_mm.shape, np.uint8))
        for thing in self.things:
            canvas.paint(*render(thing.mesh, camera), thing.dullness)
        return canvas


def furnished_room(mounting: Mounting, rng: Generator) -> Room:
    """Furniture of every kind beyond the walking floor and on its right. People come and go on the left."""
    right_m, far_m = mounting.spot(1, 1)
    row_m = [(x_m, far_m + 1.1, 0) for x_m in np.arange(-right_m, right_m + 0.5, 1.0)]
    row_m += [(mounting.spot(1, along)[0] + 1.0, mounting.spot(1, along)[1], -90) for along in (0.1, 0.5, 0.9)]
    things: list[Thing] = []
    for (x_m, y_m, heading_deg), kind in zip(row_m, rng.permutation(len(FREE_STANDING) + 2), strict=False):
        if kind < len(FREE_STANDING):
            group = [Thing(FREE_STANDING[kind](rng), draw_dullness(rng))]
        else:
            group = [*workplace(rng), Thing(furniture.chair(rng), draw_dullness(rng))]
            heading_deg += 180
        things += [thing.placed(np.array((x_m, y_m)), heading_deg + rng.normal(0, 1)) for thing in group]
    return Room((right_m + 2.2, far_m + 2.2, mounting.floor.sensor_height_m + 1.6), tuple(things))


def workplace(rng: Generator) -> list[Thing]:
    """A desk and what stands on it, in front of a seat at the origin."""
    things = [Thing(furniture.desk(rng), 0.5 * draw_dullness(rng))]
    for x_m in rng.permutation((-0.5, 0.0, 0.5))[: rng.integers(3)]:
        screen = furniture.monitor(rng).placed((x_m, 0.15, furniture.DESK_HEIGHT_M), rng.normal(-40 * x_m, 10))
        things.append(Thing(screen, rng.choice((0.1, 0.7, 1.0))))
    for x_m, y_m in rng.uniform((-0.6, -0.2), (0.6, 0.3), (rng.integers(4), 2)):
        things.append(Thing(furniture.ornament(rng).placed((x_m, y_m, furniture.DESK_HEIGHT_M)), draw_dullness(rng)))
    return [thing.placed(np.array((0, -0.25 - furniture.DESK_DEPTH_M / 2)), 180) for thing in things]


def draw_dullness(rng: Generator) -> float:
    return 0.7 * rng.random() ** 3


@kernel
def _shell(slopes_x: Floats, slopes_y: Floats, rotation: Floats, nearness: NDArray[np.float64]) -> Floats:
    """Where each pixel's ray leaves the room. `nearness` is (2, 3): 1 over the signed distance to each of its sides."""
    depth_mm = np.empty((len(slopes_y), len(slopes_x)), np.float32)
    for row, down in enumerate(slopes_y):
        for column, right in enumerate(slopes_x):
            x = rotation[0, 0] * right + rotation[0, 1] * down + rotation[0, 2]
            y = rotation[1, 0] * right + rotation[1, 1] * down + rotation[1, 2]
            z = rotation[2, 0] * right + rotation[2, 1] * down + rotation[2, 2]
            depth_mm[row, column] = 1000 / max(
                x * nearness[int(x > 0), 0], y * nearness[int(y > 0), 1], z * nearness[int(z > 0), 2]
            )
    return depth_mm


@kernel
def _paint(
    depth_mm: Floats, dullness: Floats, labels: Bytes, crop_mm: Floats, left: int, top: int, dull: float, label: int
) -> None:
    for row in range(crop_mm.shape[0]):
        for column in range(crop_mm.shape[1]):
            if 0 < crop_mm[row, column] < depth_mm[top + row, left + column]:
                depth_mm[top + row, left + column] = crop_mm[row, column]
                dullness[top + row, left + column] = dull
                labels[top + row, left + column] = label
