"""Patches to the images that a CNN takes. Training and serving share these functions."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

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
_EMPTY_MM = np.float32(1e6)
_SPAN_MM = 8000  # of one body, at most
_0 = np.float32(0)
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
        # Not from within `_project`: the copy that numba caches with a caller can be several times as slow.
        centre_right, centre_ahead = _quantile_mm(points_mm[0], 0.5), _quantile_mm(points_mm[1], 0.5)
        floor_mm = -1000.0 * floor.sensor_height_m if patch.floor else _quantile_mm(points_mm[2], 0.003)
        _project(points_mm, centre_right, centre_ahead, floor_mm, image)


@kernel
def _floor_points(depth_mm: Depth, fx: float, fy: float, cx: float, cy: float, rotation: Floats) -> Floats:
    """(4, N): right, ahead and up from the sensor, and the width that each point stands for."""
    rows, columns = depth_mm.shape
    nearest_mm = 65535
    for row in range(0, rows, 4):
        for column in range(columns):
            nearest_mm = min(nearest_mm, depth_mm[row, column] or 65535)
    # A near body has many more pixels than the grid has cells.
    step = max(1, min(4, int(_CELL_MM * fx / nearest_mm)))
    camera_mm = np.empty((3, (rows // step + 1) * (columns // step + 1)), np.float32)
    count = np.uint64(0)  # unsigned indices spare numba its checks for negative ones
    for row in range(0, rows, step):
        down, readings = (row + 0.5 - cy) / fy, depth_mm[row, ::step]
        for column in range(readings.size):
            z = np.float32(readings[column])
            if z > 0:
                camera_mm[0, count] = (column * step + 0.5 - cx) / fx * z
                camera_mm[1, count], camera_mm[2, count] = down * z, z
                count += np.uint64(1)
    points_mm = np.empty((4, np.int64(count)), np.float32)
    for axis in range(3):
        a, b, c = rotation[axis, 0], rotation[axis, 1], rotation[axis, 2]
        for index in range(points_mm.shape[1]):
            points_mm[axis, index] = a * camera_mm[0, index] + b * camera_mm[1, index] + c * camera_mm[2, index]
    for index in range(points_mm.shape[1]):
        points_mm[3, index] = camera_mm[2, index] * step / fx
    return points_mm


@kernel
def _quantile_mm(values_mm: Floats, share: float) -> float:
    """By a histogram of whole millimetres: linear time, and exact enough."""
    lowest = _EMPTY_MM
    for index in range(values_mm.size):
        lowest = min(lowest, values_mm[index])
    counts = np.zeros(_SPAN_MM + 1, np.int32)
    for index in range(values_mm.size):
        counts[np.uint32(min(values_mm[index] - lowest, np.float32(_SPAN_MM)))] += 1
    millimetre, seen = 0, counts[0]
    while seen <= share * values_mm.size:
        millimetre += 1
        seen += counts[millimetre]
    return float(lowest + millimetre)


@kernel
def _project(points_mm: Floats, centre_right: float, centre_ahead: float, floor_mm: float, image: Bytes) -> None:
    right, ahead, up, footprint = points_mm[0], points_mm[1], points_mm[2], points_mm[3]
    # Look along the line from the sensor to the body, so that the place in the frame does not matter.
    bearing = math.atan2(centre_right, centre_ahead)
    sine, cosine = math.sin(bearing), math.cos(bearing)
    # From above, rows of readings lie further apart on an upright surface.
    range_mm, total_up_mm = max(math.hypot(centre_right, centre_ahead), 1.0), 0.0
    for index in range(up.size):
        total_up_mm += up[index]
    stretch = min(2.0, math.hypot(range_mm, total_up_mm / up.size) / range_mm)

    # The cells that each point covers are worked out first, in a loop that the compiler can vectorise.
    rows, columns = 2 * image.shape[1], 2 * image.shape[2]
    boxes, away_mm = np.empty((4, right.size), np.int32), np.empty(right.size, np.float32)
    for index in range(right.size):
        x, y = right[index] - centre_right, ahead[index] - centre_ahead
        column = (x * cosine - y * sine) / _CELL_MM + columns / 2 + 0.5
        row = rows - (up[index] - floor_mm) / _CELL_MM + 0.5
        away_mm[index] = x * sine + y * cosine
        reach = max(0.5, min(4.0, 0.6 * footprint[index] / _CELL_MM))
        boxes[0, index] = np.int32(max(0.0, row - reach * stretch))
        boxes[1, index] = np.int32(max(0.0, min(rows, row + reach * stretch)))
        boxes[2, index] = np.int32(max(0.0, column - reach))
        boxes[3, index] = np.int32(max(0.0, min(columns, column + reach)))
    nearest_mm = np.full((rows, columns), _EMPTY_MM, np.float32)
    _splat(boxes, away_mm, nearest_mm)
    _fill_cracks(nearest_mm)
    _pool(nearest_mm, image)


@kernel
def _splat(boxes: NDArray[np.int32], away_mm: Floats, nearest_mm: Floats) -> None:
    """`boxes` is (4, N): the first and end rows, and the first and end columns."""
    for index in range(away_mm.size):
        top, bottom, left, right = boxes[0, index], boxes[1, index] - 1, boxes[2, index], boxes[3, index] - 1
        if bottom < top or right < left:
            continue
        if bottom - top < 2 and right - left < 2:  # most are this small, and loops of varying length are slow
            # All four corners are read before any is written, or those that coincide would wait for each other.
            r0, r1, c0, c1, mm = np.uint32(top), np.uint32(bottom), np.uint32(left), np.uint32(right), away_mm[index]
            a, b, c, d = nearest_mm[r0, c0], nearest_mm[r0, c1], nearest_mm[r1, c0], nearest_mm[r1, c1]
            nearest_mm[r0, c0], nearest_mm[r0, c1] = min(a, mm), min(b, mm)
            nearest_mm[r1, c0], nearest_mm[r1, c1] = min(c, mm), min(d, mm)
        else:
            for row in range(top, bottom + 1):
                for column in range(left, right + 1):
                    nearest_mm[row, column] = min(nearest_mm[row, column], away_mm[index])


@kernel
def _fill_cracks(nearest_mm: Floats) -> None:
    """Close vertical gaps of one or two cells, which noise in depth opens between rows of readings."""
    bridges_mm = np.empty(nearest_mm.shape[1], np.float32)
    for row in range(1, nearest_mm.shape[0] - 2):
        above, here, below, lower = nearest_mm[row - 1], nearest_mm[row], nearest_mm[row + 1], nearest_mm[row + 2]
        for column in range(here.size):  # by way of a row apart, which lets both loops be vectorised
            bridges_mm[column] = max(above[column], min(below[column], lower[column]))
        for column in range(here.size):
            own_mm, bridge_mm = here[column], bridges_mm[column]
            here[column] = bridge_mm if own_mm == _EMPTY_MM else own_mm


@kernel
def _pool(nearest_mm: Floats, image: Bytes) -> None:
    for row in range(image.shape[1]):
        upper, lower = nearest_mm[2 * row], nearest_mm[2 * row + 1]
        for column in range(image.shape[2]):
            covered, total_mm = _0, _0
            for away_mm in (upper[2 * column], upper[2 * column + 1], lower[2 * column], lower[2 * column + 1]):
                covered += np.float32(away_mm < _EMPTY_MM)
                total_mm += away_mm if away_mm < _EMPTY_MM else _0
            if covered:
                level = float(MID_LEVEL + 0.5 - total_mm / covered / MM_PER_LEVEL)
                image[0, row, column] = 63 * int(covered)
                image[1, row, column] = int(max(1.0, min(255.0, level)))
