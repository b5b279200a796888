"""Finds the top of a body, in metres and about the vertical, so that it holds from any mounting."""

from depthid.domain.arrays import Mask
from depthid.domain.kernel import kernel
from depthid.vision.grid import View, point_at

ARM_RADIUS_M = 0.06
HEAD_RADIUS_M = 0.15  # across the floor, from the centre of what is seen of it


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
def _window(view: View, row: int, column: int, radius_m: float) -> tuple[range, range]:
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
    rows, columns = _window(view, row, column, 0.22)
    for near_row in rows:
        for near_column in columns:
            if mask[near_row, near_column]:
                x, y, z = point_at(view, near_row, near_column)
                if -0.1 < z - crown_z < 0.13 and (x - crown_x) ** 2 + (y - crown_y) ** 2 < HEAD_RADIUS_M**2:
                    count += 1
                    sum_x, sum_y, top = sum_x + x, sum_y + y, max(top, z)
                    sum_row, sum_column = sum_row + near_row, sum_column + near_column
    return sum_x / count, sum_y / count, top, sum_row / count, sum_column / count
