"""Cuts a body out of the frame at full resolution.

The grid says roughly where the body is, and at what depth. A pixel belongs to it if it lies within the depths of the
body's cells close by, and above the floor. So the outline is the sensor's own, and shoes stay on.
"""

import numpy as np

from depthid.domain.arrays import Depth, Floats
from depthid.domain.frame import Frame
from depthid.domain.geometry import Floor
from depthid.domain.kernel import kernel
from depthid.domain.observation import Patch
from depthid.vision.bodies.body import Body
from depthid.vision.grid import NOBODY, Grid, Labels, View, point_at
from depthid.vision.scene.background import FLOOR_M

REACH = 2  # cells; fingers and toes slip between the grid's samples
SLACK_M = 0.09  # how far a surface curves away between a cell and the outline
SOLE_M = 0.02  # over the floor


def cut_out(
    frame: Frame, grid: Grid, labels: Labels, label: int, body: Body, floor: Floor | None, has_background: bool
) -> Patch:
    first_row, first_column = max(int(body.first_row) - REACH, 1), max(int(body.first_column) - REACH, 1)
    end_row = min(int(body.last_row) + REACH + 1, grid.shape[0] - 1)
    end_column = min(int(body.last_column) + REACH + 1, grid.shape[1] - 1)
    bounds = _bounds(grid.view, labels, label, (first_row, first_column, end_row, end_column), has_background)
    left, top = (first_column - 1) * grid.step, (first_row - 1) * grid.step
    lens, (up_x, up_y, up_z) = grid.lens, grid.floor.up
    # How a pixel's ray rises for each metre of depth: at the crop's corner, and its change per column and per row.
    rise = up_x * (left + 0.5 - lens.cx) / lens.fx + up_y * (top + 0.5 - lens.cy) / lens.fy + up_z
    rises = (rise, up_x / lens.fx, up_y / lens.fy)
    crop, x, y = _mask(frame.depth_mm, (left, top), grid.step, bounds, rises, grid.view.sensor_height_m)
    return Patch(frame.captured_at_s, crop, (left + x, top + y), lens, floor)


def cut_out_indexed(frame: Frame, grid: Grid, body: Body, value: int, floor: Floor | None) -> Patch:
    """The same for a body that the frame's own index marks with `value`."""
    assert frame.body_index is not None
    left, top = (max(int(first) - 1 - 2 * REACH, 0) * grid.step for first in (body.first_column, body.first_row))
    right, bottom = ((int(last) + 2 * REACH) * grid.step for last in (body.last_column, body.last_row))
    crop, x, y = _trim(frame.depth_mm[top:bottom, left:right] * (frame.body_index[top:bottom, left:right] == value))
    return Patch(frame.captured_at_s, crop, (left + x, top + y), grid.lens, floor)


@kernel
def _bounds(view: View, labels: Labels, label: int, box: tuple[int, int, int, int], has_background: bool) -> Floats:
    """For each cell of a box: the nearest and furthest depth, and the lowest height, of the body's pixels in it."""
    first_row, first_column = max(box[0], 0), max(box[1], 0)  # so that no index is tested for being negative
    height, width = box[2] - first_row, box[3] - first_column
    # The body's depths, and the same negated, so that a maximum gives the furthest and the nearest.
    own = np.full((2, height + 2 * REACH, width + 2 * REACH), -1e9, np.float32)
    for y in range(height):
        for x in range(width):
            if labels[first_row + y, first_column + x] == label:
                depth = view.depth_m[first_row + y, first_column + x]
                own[0, y + REACH, x + REACH], own[1, y + REACH, x + REACH] = depth, -depth
    beside = _dilate(own)
    in_reach = _dilate(beside)
    bounds = np.zeros((height, width, 3), np.float32)
    for y in range(height):
        for x in range(width):
            row, column = first_row + y, first_column + x
            if in_reach[0, y + REACH, x + REACH] < 0 or view.outside[row, column]:
                continue
            depth = view.depth_m[row, column]
            on_floor = has_background and depth > 0 and point_at(view, row, column)[2] < FLOOR_M
            far, near = beside[0, y + REACH, x + REACH], -beside[1, y + REACH, x + REACH]
            if far < 0:
                if has_background and not on_floor:
                    continue
                far, near = in_reach[0, y + REACH, x + REACH], -in_reach[1, y + REACH, x + REACH]
            slack = SLACK_M if has_background else 2 * SLACK_M
            nearest, furthest = near - slack, far + slack
            is_other = labels[row, column] != label and (has_background or labels[row, column] != NOBODY)
            if is_other and depth > 0 and not on_floor:
                # Stop half way to whatever else is here: a wall, a chair or a neighbour.
                furthest = min(furthest, (far + depth) / 2 if depth > far else furthest if depth < near else 0.0)
                nearest = max(nearest, (near + depth) / 2 if depth < near else nearest)
            bounds[y, x, 0], bounds[y, x, 1] = nearest, furthest
            bounds[y, x, 2] = SOLE_M + 0.0008 * far * far if has_background else -1e9
    return bounds


@kernel
def _dilate(planes: Floats) -> Floats:
    """The greatest of each 3×3 cells. The planes have empty margins, so they can be taken as one long line."""
    dilated = planes.copy()
    cells = dilated.ravel()
    for stride in (1, planes.shape[2]):
        before, after = cells.copy(), cells[stride:]
        here, ahead = before[stride:], before[2 * stride :]
        for index in range(len(ahead)):
            after[index] = max(before[index], here[index], ahead[index])
    return dilated


@kernel
def _mask(
    depth_mm: Depth,
    origin: tuple[int, int],
    step: int,
    bounds: Floats,
    rises: tuple[float, float, float],
    sensor_height_m: float,
) -> tuple[Depth, int, int]:
    crop = np.empty((bounds.shape[0] * step, bounds.shape[1] * step), np.uint16)
    lines = np.empty((3, crop.shape[1]), np.float32)  # a row of bounds, pixel by pixel
    for y in range(crop.shape[0]):
        if y % step == 0:
            cells = bounds[y // step]
            for within in range(step):
                for column in range(len(cells)):
                    for bound in range(3):
                        lines[bound, np.uint32(column * step + within)] = cells[column, bound]
        readings, rise = depth_mm[origin[1] + y][origin[0] :], np.float32(rises[0] + y * rises[2])
        for x in range(crop.shape[1]):
            depth = np.float32(readings[x]) * np.float32(0.001)
            height = (rise + np.float32(x) * np.float32(rises[1])) * depth + np.float32(sensor_height_m)
            crop[y, x] = readings[x] * ((lines[0, x] <= depth) & (depth <= lines[1, x]) & (height > lines[2, x]))
    return _trim(crop)


@kernel
def _trim(crop: Depth) -> tuple[Depth, int, int]:
    """Without its empty margins, and the x and y at which that starts."""
    left, top, right, bottom = 0, 0, crop.shape[1], crop.shape[0]
    while top < bottom - 1 and _is_empty(crop[top : top + 1, left:right]):
        top += 1
    while top < bottom - 1 and _is_empty(crop[bottom - 1 : bottom, left:right]):
        bottom -= 1
    while left < right - 1 and _is_empty(crop[top:bottom, left : left + 1]):
        left += 1
    while left < right - 1 and _is_empty(crop[top:bottom, right - 1 : right]):
        right -= 1
    return crop[top:bottom, left:right].copy(), left, top


@kernel
def _is_empty(strip: Depth) -> bool:
    return not strip.any()
