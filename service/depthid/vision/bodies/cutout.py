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
    bounds = np.zeros((box[2] - box[0], box[3] - box[1], 3), np.float32)
    for row in range(box[0], box[2]):
        for column in range(box[1], box[3]):
            depth, height = view.depth_m[row, column], point_at(view, row, column)[2]
            on_floor = has_background and depth > 0 and height < FLOOR_M
            near, far = _depths_round(view, labels, label, row, column, 1)
            if far == 0 and (on_floor or not has_background):
                near, far = _depths_round(view, labels, label, row, column, REACH)
            if far == 0 or view.outside[row, column]:
                continue
            slack = SLACK_M if has_background else 2 * SLACK_M
            nearest, furthest = near - slack, far + slack
            is_other = labels[row, column] != label and (has_background or labels[row, column] != NOBODY)
            if is_other and depth > 0 and not on_floor:
                # Stop half way to whatever else is here: a wall, a chair or a neighbour.
                furthest = min(furthest, (far + depth) / 2 if depth > far else furthest if depth < near else 0.0)
                nearest = max(nearest, (near + depth) / 2 if depth < near else nearest)
            cell = bounds[row - box[0], column - box[1]]
            cell[0], cell[1] = nearest, furthest
            cell[2] = SOLE_M + 0.0008 * far * far if has_background else -1e9
    return bounds


@kernel
def _depths_round(view: View, labels: Labels, label: int, row: int, column: int, reach: int) -> tuple[float, float]:
    near, far = 1e9, 0.0
    for near_row in range(max(row - reach, 0), min(row + reach + 1, labels.shape[0])):
        for near_column in range(max(column - reach, 0), min(column + reach + 1, labels.shape[1])):
            if labels[near_row, near_column] == label:
                near = min(near, view.depth_m[near_row, near_column])
                far = max(far, view.depth_m[near_row, near_column])
    return near, far


@kernel
def _mask(
    depth_mm: Depth,
    origin: tuple[int, int],
    step: int,
    bounds: Floats,
    rises: tuple[float, float, float],
    sensor_height_m: float,
) -> tuple[Depth, int, int]:
    crop = np.zeros((bounds.shape[0] * step, bounds.shape[1] * step), np.uint16)
    for y in range(crop.shape[0]):
        row = y // step
        for column in range(bounds.shape[1]):
            nearest, furthest, lowest = bounds[row, column, 0], bounds[row, column, 1], bounds[row, column, 2]
            if furthest == 0:
                continue
            for x in range(column * step, (column + 1) * step):
                reading = depth_mm[origin[1] + y, origin[0] + x]
                depth = reading * 0.001
                height = (rises[0] + x * rises[1] + y * rises[2]) * depth + sensor_height_m
                crop[y, x] = reading if nearest <= depth <= furthest and height > lowest else 0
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
