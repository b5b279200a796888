"""The coarse grid on which people are found: a few centimetres a cell, whatever the sensor's resolution.

Every grid array has a border of one empty cell, so that kernels read a cell's neighbours without checks.
"""

import math
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from depthid.domain.arrays import Bytes, Depth, Floats, Mask
from depthid.domain.frame import Frame
from depthid.domain.geometry import Floor
from depthid.domain.kernel import kernel
from depthid.vision.options import Polygon

Labels: TypeAlias = NDArray[np.int16]  # the index of each cell's part or body
Records: TypeAlias = NDArray[np.void]

NOBODY = -1
CELLS_PER_RADIAN = 125  # a head is still four cells wide at 4.5 m
MAX_CELLS = 60_000  # bounds the work when the intrinsics describe a very wide lens


class View(NamedTuple):
    """What kernels need to know of one frame. A cell's floor point is ray * depth + (0, 0, sensor_height_m)."""

    depth_m: Floats  # (H, W); 0 means no reading
    rays: Floats  # (H, W, 3), in floor axes
    outside: Mask  # (H, W); the border and the ignored regions
    sensor_height_m: float
    cell_rad: float  # a cell's side in metres is this times its depth


class Grid:
    """Samples the frames of one sensor. `view` is overwritten by each."""

    def __init__(self, frame: Frame, floor: Floor) -> None:
        self.lens = lens = frame.intrinsics
        self.frame_shape = height, width = frame.depth_mm.shape
        focal_px = math.sqrt(lens.fx * lens.fy)
        self.step = max(round(focal_px / CELLS_PER_RADIAN), math.ceil(math.sqrt(height * width / MAX_CELLS)))
        self.shape = (height // self.step + 2, width // self.step + 2)
        rows, columns = ((np.arange(size) - 1) * self.step + self.step // 2 + 0.5 for size in self.shape)
        x, y = (columns - lens.cx) / lens.fx, (rows - lens.cy) / lens.fy
        self.camera_rays = np.stack(np.broadcast_arrays(x, y[:, None], 1.0), axis=-1).astype(np.float32)
        blank = np.zeros(self.shape, np.float32)
        self.view = View(blank, self.camera_rays, np.ones(self.shape, np.bool_), 0.0, self.step / focal_px)
        self._has_read = np.zeros(self.shape, np.bool_)  # many sensors have a margin that never does
        self.ignore(())
        self.stand_on(floor)

    def stand_on(self, floor: Floor) -> None:
        self.floor = floor
        self.rotation = floor.rotation()
        rays = self.camera_rays @ self.rotation.T
        self.view = self.view._replace(rays=rays, sensor_height_m=float(floor.sensor_height_m))

    def ignore(self, polygons: tuple[Polygon, ...]) -> None:
        self.ignored = polygons
        outside = np.ones(self.shape, np.uint8)
        outside[1:-1, 1:-1] = 0
        size_cells = np.array(self.frame_shape[::-1]) / self.step
        for polygon in polygons:
            cv2.fillPoly(outside, [np.rint(np.array(polygon) * size_cells + 0.5).astype(np.int32)], (1,))
        self.view.outside[:] = outside

    def fits(self, frame: Frame) -> bool:
        return frame.depth_mm.shape == self.frame_shape and frame.intrinsics == self.lens

    def load(self, frame: Frame) -> None:
        _sample(frame.depth_mm, self.step, self.view.outside, self.view.depth_m, self._has_read)

    def heights_m(self) -> Floats:
        """(H, W) above the floor; meaningless where there is no reading."""
        heights: Floats = self.view.rays[..., 2] * self.view.depth_m + np.float32(self.view.sensor_height_m)
        return heights

    def to_point(self, row: float, column: float) -> tuple[int, int]:
        """The frame's pixel, as x and y."""
        return round((column - 1) * self.step) + self.step // 2, round((row - 1) * self.step) + self.step // 2

    def to_box(
        self, first_row: float, first_column: float, last_row: float, last_column: float
    ) -> tuple[int, int, int, int]:
        """The frame's pixels that a block of cells covers, as x0, y0, x1, y1."""
        step = self.step
        return int(first_column - 1) * step, int(first_row - 1) * step, int(last_column) * step, int(last_row) * step

    def from_frame(self, pixels: Bytes) -> Bytes:
        """Sampled like the depth."""
        step, (rows, columns) = self.step, self.shape
        return np.pad(pixels[step // 2 :: step, step // 2 :: step][: rows - 2, : columns - 2], 1)

    def to_frame(self, cells: NDArray[np.int64]) -> NDArray[np.int64]:
        """Enlarged to the frame's shape."""
        rows, columns = (np.arange(size) // self.step + 1 for size in self.frame_shape)
        return cells.take(columns, axis=1).take(rows, axis=0)

    def project(self, point_m: tuple[float, float, float]) -> tuple[int, int, float] | None:
        """The row, column and depth at which a floor point would be seen, or None if that is out of view."""
        x, y, z = (np.array(point_m) - (0, 0, self.view.sensor_height_m)) @ self.rotation
        if z < 0.1:
            return None
        row = math.floor((y / z * self.lens.fy + self.lens.cy) / self.step) + 1
        column = math.floor((x / z * self.lens.fx + self.lens.cx) / self.step) + 1
        in_view = 0 <= row < self.shape[0] and 0 <= column < self.shape[1] and not self.view.outside[row, column]
        return (row, column, float(z)) if in_view and self._is_among_readings(row, column) else None

    def _is_among_readings(self, row: int, column: int) -> bool:
        read = self._has_read
        return all(
            line.any() for line in (read[row, :column], read[row, column:], read[:row, column], read[row:, column])
        )


@kernel
def _sample(depth_mm: Depth, step: int, outside: Mask, depth_m: Floats, has_read: Mask) -> None:
    # Picking, unlike averaging, invents no surface between a person and the wall behind.
    middle, picked_mm = step // 2, np.zeros(depth_m.shape[1], np.uint16)
    for row in range(1, depth_m.shape[0] - 1):
        line = depth_mm[(row - 1) * step + middle]
        for column in range(len(picked_mm) - 2):
            # Unsigned indices need no test for being negative, and a loop with no branch is vectorised.
            reading, spare = line[np.uint32(column * step + middle)], line[np.uint32(column * step)]
            picked_mm[column + 1] = reading | spare * (reading == 0)
        for column in range(len(picked_mm)):
            depth_m[row, column] = np.float32(picked_mm[column] * (not outside[row, column])) * np.float32(0.001)
        for column in range(len(picked_mm)):
            has_read[row, column] |= depth_m[row, column] > 0


@kernel
def solid_m2(view: View, mask: Mask) -> float:
    """The area inside a mask's outline, which ragged noise lacks."""
    cells, depths_m, width = mask.ravel(), view.depth_m.ravel(), mask.shape[1]
    above, left, right, below = cells, cells[width - 1 :], cells[width + 1 :], cells[2 * width :]
    cells, depths_m, squares = cells[width:], depths_m[width:], np.float32(0)
    for index in range(len(below)):
        is_inside = cells[index] & above[index] & left[index] & right[index] & below[index]
        squares += np.float32(is_inside) * depths_m[index] * depths_m[index]
    return float(squares) * view.cell_rad**2


@kernel
def point_at(view: View, row: int, column: int) -> tuple[float, float, float]:
    """A cell's floor coordinates."""
    depth = view.depth_m[row, column]
    rays = view.rays
    return (
        rays[row, column, 0] * depth,
        rays[row, column, 1] * depth,
        rays[row, column, 2] * depth + view.sensor_height_m,
    )
