"""Looks for people by shape alone, since those who were there from the start are part of the background."""

import numpy as np

from depthid.domain.arrays import Floats, Mask
from depthid.domain.frame import Frame
from depthid.vision.bodies.heads import head_likeness
from depthid.vision.bodies.parts import find_parts, locate_heads
from depthid.vision.grid import Grid
from depthid.vision.scene.background import FLOOR_M

MAX_RANGE_M = 5.0
BODY_RADIUS_M = 0.42
EAGER_S = 3.0  # after the start
AGAIN_S = 0.19
EVERY_S = 1.97
CERTAIN = 0.995  # believed at one look
# The mean of two looks. Later ones must be surer, or in time every doubtful shape would get through.
LIKELY_AT_FIRST, LIKELY_LATER = 0.8, 0.96


class HeadSurvey:
    """Looks often at first and then every two seconds, but soon again at what it is unsure of."""

    def __init__(self, now_s: float) -> None:
        self._started_s = self._due_s = now_s
        self._suspects_m = np.empty((0, 3), np.float32)
        self._suspicions = np.empty(0, np.float32)

    def overlooked_people(self, frame: Frame, grid: Grid, foreground: Mask, followed_m: Floats) -> list[Mask]:
        """The cells of each head in the background that is not near one of the (N, 3) people being followed."""
        now_s = frame.captured_at_s
        if now_s < self._due_s:
            return []
        heads_m = find_candidates(grid, ~foreground)
        heads_m = heads_m[~_are_near(heads_m, followed_m).any(axis=1)]
        likeness = head_likeness(frame, grid.floor, heads_m)
        before = (_are_near(heads_m, self._suspects_m) * self._suspicions).max(axis=1, initial=0)
        is_eager = now_s < self._started_s + EAGER_S
        likely = LIKELY_AT_FIRST if is_eager else LIKELY_LATER
        is_believed = (likeness > CERTAIN) | (likeness + before > 2 * likely)
        is_suspect = (likeness > likely - 0.3) & ~is_believed
        self._suspects_m, self._suspicions = heads_m[is_suspect], likeness[is_suspect]
        is_unsure = (is_suspect & ((before == 0) | is_eager)).any()
        self._due_s = now_s + (AGAIN_S if is_unsure else min(AGAIN_S + now_s - self._started_s, EVERY_S))
        return [cells_under(grid, head_m) for head_m in heads_m[is_believed]]


def _are_near(points_m: Floats, others_m: Floats) -> Mask:
    near: Mask = np.linalg.norm(points_m[:, None, :2] - others_m[:, :2], axis=2) < 0.3
    return near


def find_candidates(grid: Grid, among: Mask | bool = True) -> Floats:
    """(N, 3) floor points at the top of everything in the loaded frame that could be a head, the highest first."""
    view, heights_m = grid.view, grid.heights_m()
    solid = (view.depth_m > 0) & (view.depth_m < MAX_RANGE_M) & (heights_m > 0.3) & (heights_m < 2.4) & among
    heads_m = locate_heads(view, solid, find_parts(view, solid).records)
    return heads_m[heads_m[:, 2] > 0]


def cells_under(grid: Grid, head_m: Floats) -> Mask:
    """The cells in an upright cylinder that reaches from a head to the floor."""
    view = grid.view
    x, y = (view.rays[..., axis] * view.depth_m - head_m[axis] for axis in (0, 1))
    heights_m = grid.heights_m()
    inside = (x * x + y * y < BODY_RADIUS_M**2) & (heights_m > FLOOR_M) & (heights_m < head_m[2] + 0.05)
    cells: Mask = inside & (view.depth_m > 0)
    return cells
