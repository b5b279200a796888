"""Geometric tests for heads, in metres and about the vertical, so that they hold from any mounting."""

import math

from depthid.domain.arrays import Mask
from depthid.vision.grid import NOBODY, Labels, View, point_at
from depthid.vision.kernel import kernel

ARM_RADIUS_M = 0.06
HEAD_RADIUS_M = 0.15  # across the floor, from the centre of what is seen of it
HEAD_HEIGHT_M = 0.17  # from the top to about the mouth; lower, and a stoop brings in the shoulders
SHOULDERS_RADIUS_M = 0.32
COLLAR_DROP_M = 0.32  # below the top of the head
CHEST_DROP_M = 0.42


@kernel
def is_thick(view: View, mask: Mask, row: int, column: int) -> bool:
    """Whether the surface goes on for more than an arm's radius on all four sides of a cell."""
    depth = view.depth_m[row, column]
    reach = max(1, int(ARM_RADIUS_M / (depth * view.cell_rad) + 0.3))
    if not (reach <= row < mask.shape[0] - reach and reach <= column < mask.shape[1] - reach):
        return False
    for near in ((row - reach, column), (row + reach, column), (row, column - reach), (row, column + reach)):
        if not mask[near] or abs(view.depth_m[near] - depth) > 0.15:
            return False
    return True


@kernel
def window(view: View, row: int, column: int, radius_m: float) -> tuple[range, range]:
    """The rows and columns within a radius of a cell; near the sensor, a sample of them."""
    reach = int(radius_m / (max(view.depth_m[row, column], 0.3) * view.cell_rad)) + 1
    stride = 1 + reach // 24
    height, width = view.depth_m.shape
    reach -= reach % stride
    rows = range(max(row - reach, row % stride), min(row + reach + 1, height), stride)
    return rows, range(max(column - reach, column % stride), min(column + reach + 1, width), stride)


@kernel
def locate_head(view: View, mask: Mask, row: int, column: int) -> tuple[float, float, float, float, float]:
    """The head that has its crown at a cell: x and y of its centre, z of its top, and its centre's row and column."""
    crown_x, crown_y, crown_z = point_at(view, row, column)
    count, sum_x, sum_y, top, sum_row, sum_column = 0, 0.0, 0.0, crown_z, 0.0, 0.0
    rows, columns = window(view, row, column, 0.22)
    for near_row in rows:
        for near_column in columns:
            if mask[near_row, near_column]:
                x, y, z = point_at(view, near_row, near_column)
                if -0.1 < z - crown_z < 0.13 and (x - crown_x) ** 2 + (y - crown_y) ** 2 < HEAD_RADIUS_M**2:
                    count += 1
                    sum_x, sum_y, top = sum_x + x, sum_y + y, max(top, z)
                    sum_row, sum_column = sum_row + near_row, sum_column + near_column
    return sum_x / count, sum_y / count, top, sum_row / count, sum_column / count


@kernel
def head_likeness(
    view: View, labels: Labels, own: Mask, row: int, column: int, head_m: tuple[float, float, float]
) -> tuple[float, float]:
    """From 0 to 1: is this a head-sized lump with free space round it and shoulders below, and do those stand free?

    Only cells whose label is marked in `own` count as shoulders, so that a fist cannot borrow them.
    Shoulders that go on and on are a desk under a monitor, or else a crowd.
    """
    head = spread = beside = collar = shoulders = beyond = 0.0
    rows, columns = window(view, row, column, 0.5)
    for near_row in rows:
        for near_column in columns:
            label = labels[near_row, near_column]
            if label == NOBODY:
                continue
            x, y, z = point_at(view, near_row, near_column)
            radius2, drop = (x - head_m[0]) ** 2 + (y - head_m[1]) ** 2, head_m[2] - z
            if radius2 > 0.45**2 or not -0.15 < drop < CHEST_DROP_M:
                continue
            area = (view.depth_m[near_row, near_column] * view.cell_rad * rows.step) ** 2
            if radius2 > SHOULDERS_RADIUS_M**2:
                beyond += area
            elif drop > HEAD_HEIGHT_M:
                shoulders += area * own[label]
                collar += area * own[label] * (drop < COLLAR_DROP_M)
            elif drop > -0.01 and radius2 < HEAD_RADIUS_M**2:
                head += area
                spread += area * radius2
            elif drop < 0.12 and radius2 < 0.25**2:
                beside += area
    if head == 0 or shoulders == 0:
        return 0.0, 0.0
    # A head shows about 0.03 m² from any side, and what is under it about 0.08; a child's, two thirds of that.
    likeness = min(
        _ramp(head, 0.012, 0.024),
        _ramp(head, 0.07, 0.05),
        _ramp(math.sqrt(spread / head), 0.11, 0.088),
        _ramp(beside / head, 0.45, 0.1),
        _ramp(collar, 0.008, 0.026),
        _ramp(shoulders, 0.025, 0.06),
    )
    return likeness, _ramp(beyond / shoulders, 0.7, 0.25)


@kernel
def _ramp(value: float, none: float, full: float) -> float:
    return min(max((value - none) / (full - none), 0.0), 1.0)
