"""Measures the labelled bodies of a frame: where they are, what shape, and how much of them is seen."""

import math

import numpy as np
from numpy.typing import NDArray

from depthid.domain.arrays import Floats
from depthid.domain.kernel import kernel
from depthid.vision.bodies.body import Body
from depthid.vision.bodies.shape import is_thick, locate_head
from depthid.vision.grid import NOBODY, Labels, View, point_at

TRUNK_M = 0.6  # position is taken this far down from the top, since legs swing
GIRTH_M = 0.38  # and, unless they lie, this far round the head, since arms reach and neighbours touch
KNEE_M = 0.5  # the frame may cut, and furniture hide, what is lower
IN_FRONT_M = 0.2
FIELDS = len(Body._fields) - len(Body._field_defaults)
CLEAR, CUT, HIDDEN, CONTACT = range(4)  # what lies beyond a cell's side


def measure_bodies(view: View, labels: Labels, crowns: NDArray[np.int64], head_likeness: Floats) -> list[Body]:
    """`crowns` is (N, 2): the row and column of the top of each body from label 0, or 0, 0 to look for it."""
    return [Body(*row) for row in _measure(view, labels, crowns, head_likeness).tolist()]


@kernel
def _measure(view: View, labels: Labels, crowns: NDArray[np.int64], head_likeness: Floats) -> NDArray[np.float64]:
    count = len(crowns)
    boxes = _boxes(labels, count)
    table = np.empty((count, FIELDS))
    mask = np.zeros(labels.shape, np.bool_)
    for body in range(count):
        box = boxes[body, 0], boxes[body, 1], boxes[body, 2], boxes[body, 3]
        _paint(mask, labels, box, body)
        row, column = (crowns[body, 0], crowns[body, 1]) if crowns[body, 0] else _crown(view, mask, box)
        head_x, head_y, top, head_row, head_column = locate_head(view, mask, row, column)
        x, y, bottom, depth, area, length = _extent(view, mask, box, (head_x, head_y, top))
        place = (float(box[0]), float(box[1]), float(box[2]), float(box[3]), x, y, top, bottom)
        head = (head_x, head_y, head_row, head_column, np.float64(head_likeness[body]))
        for field, value in enumerate(place + head + (depth, area, length) + _outline(view, labels, box, body, top)):
            table[body, field] = value
        _paint(mask, labels, box, count)
    return table


@kernel
def _boxes(labels: Labels, count: int) -> NDArray[np.uint16]:
    boxes = np.zeros((count, 4), np.uint16)  # unsigned, so that no index is tested for being negative
    for row in range(labels.shape[0]):
        before = NOBODY
        for column in range(labels.shape[1]):
            body = labels[row, column]
            if body == before:
                continue
            if before != NOBODY:
                boxes[before, 3] = max(boxes[before, 3], column - 1)
            if body != NOBODY:
                if boxes[body, 0] == 0:
                    boxes[body, 0], boxes[body, 1] = row, column
                boxes[body, 1], boxes[body, 2] = min(boxes[body, 1], column), row
            before = body
    return boxes


@kernel
def _paint(mask: NDArray[np.bool_], labels: Labels, box: tuple[int, int, int, int], body: int) -> None:
    for row in range(box[0], box[2] + 1):
        for column in range(box[1], box[3] + 1):
            mask[row, column] = labels[row, column] == body


@kernel
def _crown(view: View, mask: NDArray[np.bool_], box: tuple[int, int, int, int]) -> tuple[int, int]:
    """The highest cell that is not part of a raised arm."""
    best, crown = -1e9, (0, 0)
    for row in range(box[0], box[2] + 1):
        for column in range(box[1], box[3] + 1):
            if mask[row, column]:
                height = point_at(view, row, column)[2]
                if height > best and not is_thick(view, mask, row, column):
                    height -= 100
                if height > best:
                    best, crown = height, (row, column)
    return crown


@kernel
def _extent(
    view: View, mask: NDArray[np.bool_], box: tuple[int, int, int, int], head_m: tuple[float, float, float]
) -> tuple[float, float, float, float, float, float]:
    head_x, head_y, top = head_m
    radius2 = GIRTH_M**2 if top > 1.0 else 1e9
    count = trunk = trunk_x = trunk_y = depths = area = sum_x = sum_y = squares = 0.0
    bottom = top
    for row in range(box[0], box[2] + 1):
        for column in range(box[1], box[3] + 1):
            if mask[row, column]:
                x, y, z = point_at(view, row, column)
                count += 1
                depths += view.depth_m[row, column]
                area += (view.depth_m[row, column] * view.cell_rad) ** 2
                sum_x, sum_y, squares, bottom = sum_x + x, sum_y + y, squares + x * x + y * y, min(bottom, z)
                if z > top - TRUNK_M and (x - head_x) ** 2 + (y - head_y) ** 2 < radius2:
                    trunk, trunk_x, trunk_y = trunk + 1, trunk_x + x, trunk_y + y
    variance = max(squares / count - (sum_x / count) ** 2 - (sum_y / count) ** 2, 0.0)
    return trunk_x / trunk, trunk_y / trunk, bottom, depths / count, area, math.sqrt(12 * variance)


@kernel
def _outline(
    view: View, labels: Labels, box: tuple[int, int, int, int], body: int, top: float
) -> tuple[float, float, float, float, float, float]:
    solid = outline = cut = hidden = contact = unseen_top = 0.0
    for row in range(box[0], box[2] + 1):
        for column in range(box[1], box[3] + 1):
            if labels[row, column] != body:
                continue
            side = view.depth_m[row, column] * view.cell_rad
            above, below = labels[row - 1, column], labels[row + 1, column]
            if above == below == labels[row, column - 1] == labels[row, column + 1] == body:
                solid += side * side
                continue
            height = point_at(view, row, column)[2]
            for down, right in ((-1, 0), (1, 0), (0, -1), (0, 1)):
                if labels[row + down, column + right] == body:
                    continue
                outline += side
                beyond = _beyond(view, labels, row, column, down, right) if height > min(KNEE_M, top / 2) else CLEAR
                cut += side * (beyond == CUT)
                hidden += side * (beyond == HIDDEN)
                contact += side * (beyond == CONTACT)
                unseen_top += side * (CUT <= beyond <= HIDDEN and abs(height - top) < 0.12)
    return solid, outline, cut, hidden, contact, unseen_top


@kernel
def _beyond(view: View, labels: Labels, row: int, column: int, down: int, right: int) -> int:
    """Looks past a cell or two with no reading, which sensors leave along the frame's edge and round near things."""
    depth, body = view.depth_m[row, column], labels[row, column]
    for _ in range(3):
        row, column = row + down, column + right
        if view.outside[row, column]:
            return CUT
        other = view.depth_m[row, column]
        if labels[row, column] == body:
            break
        if other > 0:
            if other < depth - IN_FRONT_M:
                return HIDDEN
            return CONTACT if labels[row, column] != NOBODY and other < depth + IN_FRONT_M / 2 else CLEAR
    return CLEAR
