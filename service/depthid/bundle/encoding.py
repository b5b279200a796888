"""Patches to the images that a CNN takes. Training and serving share these functions."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from depthid.bundle.manifest import Encoding
from depthid.domain.arrays import Bytes, Depth, Floats
from depthid.domain.geometry import Floor
from depthid.domain.kernel import kernel
from depthid.domain.observation import Patch

IMAGE_SHAPES: dict[Encoding, tuple[int, int, int]] = {"metric": (2, 128, 64), "paper": (1, 144, 56)}

# The paper's section 2.1.
UNKNOWN_BELOW_MM = 400
NORMAL_FROM_MM = 800
NORMAL_TO_MM = 4000
FAR_LEVEL = 256
LEVEL_OFFSET = 56

MM_PER_PIXEL = 16.5
MM_PER_LEVEL = 3.0
MID_LEVEL = 128
# Points land on a grid twice as fine as the image, so that the outline keeps sub-pixel sizes.
_CELL_MM = MM_PER_PIXEL / 2
_EMPTY_MM = 1e6
_LEVEL_SENSOR = Floor.from_mounting(sensor_height_m=0.0, tilt_deg=0.0)


def encode(patches: Sequence[Patch], encoding: Encoding) -> Bytes:
    """(N, C, H, W) images, of the shape in `IMAGE_SHAPES`."""
    images = np.zeros((len(patches), *IMAGE_SHAPES[encoding]), np.uint8)
    draw = _draw_metric if encoding == "metric" else _draw_paper
    for patch, image in zip(patches, images, strict=True):
        draw(patch, image)
    return images


def normalise_range(depth_mm: Depth) -> Floats:
    """The paper's grey levels: 0.8 to 4 m span 1 to 200, too near is 1, and too far or unknown is 256."""
    share = (depth_mm.astype(np.float32) - NORMAL_FROM_MM) / (NORMAL_TO_MM - NORMAL_FROM_MM)
    levels = 1 + np.maximum(share, 0) * (FAR_LEVEL - LEVEL_OFFSET - 1)
    return np.where((depth_mm < UNKNOWN_BELOW_MM) | (depth_mm > NORMAL_TO_MM), FAR_LEVEL, levels).astype(np.float32)


def _draw_paper(patch: Patch, image: Bytes) -> None:
    """The box stretched to 144×56. Levels are stored less one, because 256 does not fit a byte."""
    _, height, width = image.shape
    levels = cv2.resize(normalise_range(patch.depth_mm), (width, height), interpolation=cv2.INTER_LINEAR)
    image[0] = np.rint(levels) - 1


def _draw_metric(patch: Patch, image: Bytes) -> None:
    """The body seen level and without perspective, at a fixed scale, with the floor on the bottom row.

    Channel 0 is how much of a pixel the body covers. Channel 1 is nearness, with the body's median at `MID_LEVEL`.
    """
    floor, lens = patch.floor or _LEVEL_SENSOR, patch.intrinsics
    column, row = patch.origin_xy_px
    points_mm = _floor_points(patch.depth_mm, lens.fx, lens.fy, lens.cx - column, lens.cy - row, floor.rotation())
    if points_mm.shape[1]:
        _project(points_mm, floor.sensor_height_m * 1000, patch.floor is not None, image)


@kernel
def _floor_points(depth_mm: Depth, fx: float, fy: float, cx: float, cy: float, rotation: Floats) -> Floats:
    """(4, N): right, ahead and up from the sensor, and the width that each point stands for."""
    rows, columns = depth_mm.shape
    nearest_mm = 65535
    for row in range(0, rows, 4):
        for column in range(columns):
            if 0 < depth_mm[row, column] < nearest_mm:
                nearest_mm = depth_mm[row, column]
    # A near body has many more pixels than the grid has cells.
    step = max(1, min(4, int(_CELL_MM * fx / nearest_mm)))
    points_mm = np.empty((4, (rows // step + 1) * (columns // step + 1)), np.float32)
    count = 0
    for row in range(0, rows, step):
        down = (row + 0.5 - cy) / fy
        for column in range(0, columns, step):
            z = np.float32(depth_mm[row, column])
            if z > 0:
                x, y = (column + 0.5 - cx) / fx * z, down * z
                for axis in range(3):
                    points_mm[axis, count] = rotation[axis, 0] * x + rotation[axis, 1] * y + rotation[axis, 2] * z
                points_mm[3, count] = z * step / fx
                count += 1
    return points_mm[:, :count]


@kernel
def _quantile_mm(values_mm: Floats, share: float) -> float:
    """By a histogram of whole millimetres: linear time, and exact enough."""
    lowest = values_mm.min()
    counts = np.zeros(int(min(values_mm.max() - lowest, 8000.0)) + 1, np.int32)
    for value in values_mm:
        counts[int(min(value - lowest, counts.size - 1))] += 1
    millimetre, seen = 0, counts[0]
    while seen <= share * values_mm.size:
        millimetre += 1
        seen += counts[millimetre]
    return float(lowest + millimetre)


@kernel
def _project(points_mm: Floats, sensor_height_mm: float, has_floor: bool, image: Bytes) -> None:
    right, ahead, up, footprint = points_mm[0], points_mm[1], points_mm[2], points_mm[3]
    centre_right, centre_ahead = _quantile_mm(right, 0.5), _quantile_mm(ahead, 0.5)
    floor_mm = -sensor_height_mm if has_floor else _quantile_mm(up, 0.003)
    # Look along the line from the sensor to the body, so that the place in the frame does not matter.
    bearing = math.atan2(centre_right, centre_ahead)
    sine, cosine = math.sin(bearing), math.cos(bearing)
    # From above, rows of readings lie further apart on an upright surface.
    range_mm = max(math.hypot(centre_right, centre_ahead), 1.0)
    stretch = min(2.0, math.hypot(range_mm, up.mean()) / range_mm)

    rows, columns = 2 * image.shape[1], 2 * image.shape[2]
    nearest_mm = np.full((rows, columns), _EMPTY_MM, np.float32)
    for index in range(right.size):
        x, y = right[index] - centre_right, ahead[index] - centre_ahead
        column = (x * cosine - y * sine) / _CELL_MM + columns / 2 + 0.5
        row = rows - (up[index] - floor_mm) / _CELL_MM + 0.5
        away_mm = np.float32(x * sine + y * cosine)
        reach = max(0.5, min(4.0, 0.6 * footprint[index] / _CELL_MM))
        for r in range(max(0, int(row - reach * stretch)), min(rows, int(row + reach * stretch))):
            for c in range(max(0, int(column - reach)), min(columns, int(column + reach))):
                nearest_mm[r, c] = min(nearest_mm[r, c], away_mm)
    _fill_cracks(nearest_mm)
    _pool(nearest_mm, image)


@kernel
def _fill_cracks(nearest_mm: Floats) -> None:
    """Close vertical gaps of one or two cells, which noise in depth opens between rows of readings."""
    for row in range(1, nearest_mm.shape[0] - 2):
        for column in range(nearest_mm.shape[1]):
            below_mm = min(nearest_mm[row + 1, column], nearest_mm[row + 2, column])
            bridge_mm = max(nearest_mm[row - 1, column], below_mm)
            nearest_mm[row, column] = bridge_mm if nearest_mm[row, column] == _EMPTY_MM else nearest_mm[row, column]


@kernel
def _pool(nearest_mm: Floats, image: Bytes) -> None:
    for row in range(image.shape[1]):
        for column in range(image.shape[2]):
            covered, total_mm = 0, 0.0
            for r in range(2):
                for c in range(2):
                    away_mm = nearest_mm[2 * row + r, 2 * column + c]
                    if away_mm < _EMPTY_MM:
                        covered += 1
                        total_mm += away_mm
            if covered:
                image[0, row, column] = 63 * covered
                image[1, row, column] = int(max(1.0, min(255.0, MID_LEVEL + 0.5 - total_mm / covered / MM_PER_LEVEL)))
