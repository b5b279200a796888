"""What the judge is shown of a body: a small picture of it in its surroundings, and a few measurements."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from depthid.domain.arrays import Bytes
from depthid.domain.kernel import kernel
from depthid.vision.bodies.body import Body
from depthid.vision.grid import NOBODY, Grid, Labels, View, point_at

PICTURE_SHAPE = (4, 40, 40)
PICTURE_BYTES = math.prod(PICTURE_SHAPE)
FACTS = 14
HEAD_FACT = PICTURE_BYTES + 2  # where the head's likeness is
_SIDE_M = (0.9, 2.7)
_AROUND_M = 1.4  # across the floor; what lies further from the body is only "in front" or "behind"


class Setting(NamedTuple):
    is_floor_known: bool  # or else heights may be some decimetres out
    has_room: bool  # or else all but the people is zero


def portray(grid: Grid, labels: Labels, bodies: Sequence[Body], chosen: Sequence[int], setting: Setting) -> Bytes:
    """(N, PICTURE_BYTES + FACTS), for the bodies with the `chosen` labels.

    The picture is turned so that up is up, and scaled to fit the body. Its channels are: whose each cell is; no
    reading, or out of the frame; depth relative to the body; and height above the floor.
    """
    portraits = np.zeros((len(chosen), PICTURE_BYTES + FACTS), np.uint8)
    up = np.array(grid.floor.up, np.float32)
    for portrait, label in zip(portraits, chosen, strict=True):
        body = bodies[label]
        box = int(body.first_row), int(body.first_column), int(body.last_row), int(body.last_column)
        ray = grid.camera_rays[(box[0] + box[2]) // 2, (box[1] + box[3]) // 2]
        picture = portrait[:PICTURE_BYTES].reshape(PICTURE_SHAPE)
        side_m, steepness = _draw(grid.view, labels, label, box, (body.x, body.y, body.depth), ray, up, picture)
        shares = (
            *(side_m / 3, (1 + steepness) / 2, body.head_likeness, body.depth / 6.5, body.top / 2.5),
            *(body.bottom / 2, body.length / 2.5, math.sqrt(body.area_m2 / 2), body.solid_m2 / body.area_m2),
            *(body.cut / body.outline, body.hidden / body.outline, body.unseen_top / 0.4, *setting),
        )
        portrait[PICTURE_BYTES:] = [255 * min(max(share, 0), 1) for share in shares]
    return portraits


@kernel
def _framing(labels: Labels, label: int, box: tuple[int, int, int, int], sine: float, cosine: float) -> np.ndarray:
    """The body's first and last cell, rightwards and downwards in the turned picture, but for stray scraps."""
    count, sums, squares = 0, np.zeros(2), np.zeros(2)
    limits = np.array([[1e9, -1e9], [1e9, -1e9]])
    for row in range(box[0], box[2] + 1):
        for column in range(box[1], box[3] + 1):
            if labels[row, column] == label:
                count += 1
                for axis, along in enumerate((column * cosine - row * sine, column * sine + row * cosine)):
                    sums[axis] += along
                    squares[axis] += along * along
                    limits[axis, 0], limits[axis, 1] = min(limits[axis, 0], along), max(limits[axis, 1], along)
    for axis in range(2):
        mean = sums[axis] / count
        reach = 2.6 * math.sqrt(max(squares[axis] / count - mean * mean, 0.0))
        limits[axis, 0], limits[axis, 1] = max(limits[axis, 0], mean - reach), min(limits[axis, 1], mean + reach)
    return limits


@kernel
def _draw(
    view: View,
    labels: Labels,
    label: int,
    box: tuple[int, int, int, int],
    place_m: tuple[float, float, float],
    ray: np.ndarray,
    up: np.ndarray,
    picture: Bytes,
) -> tuple[float, float]:
    """Returns the picture's side in metres, and the sine of the angle at which the sensor looks up at the body."""
    body_x, body_y, range_m = place_m
    # Where gravity points in the picture. Straight below the sensor any direction will do.
    turn = math.atan2(ray[0] * up[2] - up[0], ray[1] * up[2] - up[1])
    sine, cosine, cell_m = math.sin(turn), math.cos(turn), range_m * view.cell_rad
    limits, size = _framing(labels, label, box, sine, cosine), picture.shape[1]
    extent_m = max(limits[0, 1] - limits[0, 0], limits[1, 1] - limits[1, 0]) * cell_m
    side_m = min(max(extent_m + 0.3, _SIDE_M[0]), _SIDE_M[1])
    step = side_m / cell_m / size
    for y in range(size):
        down = (limits[1, 0] + limits[1, 1]) / 2 + (y + 0.5 - size / 2) * step
        for x in range(size):
            right = (limits[0, 0] + limits[0, 1]) / 2 + (x + 0.5 - size / 2) * step
            row, column = round(down * cosine - right * sine), round(right * cosine + down * sine)
            if not (0 <= row < labels.shape[0] and 0 <= column < labels.shape[1]) or view.outside[row, column]:
                picture[1, y, x], picture[2, y, x] = 255, 128
            elif view.depth_m[row, column] == 0:
                picture[1, y, x], picture[2, y, x] = 128, 128
            else:
                picture[0, y, x] = 255 if labels[row, column] == label else 0 if labels[row, column] == NOBODY else 70
                behind_m = view.depth_m[row, column] - range_m
                picture[2, y, x] = 128 + 127 * behind_m / (abs(behind_m) + 0.35)
                point_x, point_y, height_m = point_at(view, row, column)
                if (point_x - body_x) ** 2 + (point_y - body_y) ** 2 < _AROUND_M**2:
                    raised_m = min(max(height_m + 0.15, 0.0), 2.6)
                    picture[3, y, x] = 400 * raised_m / (raised_m + 1.5)
    return side_m, (ray[0] * up[0] + ray[1] * up[1] + up[2]) / math.sqrt(ray[0] ** 2 + ray[1] ** 2 + 1)
