"""Looks for people by shape alone, since those who were there from the start are part of the background."""

import numpy as np

from depthid.domain.arrays import Floats, Mask
from depthid.domain.frame import Frame
from depthid.domain.geometry import Floor
from depthid.vision.background import FLOOR_M
from depthid.vision.grid import Grid
from depthid.vision.parts import find_parts, judge_crowns

HEAD_TOP_M = (0.7, 2.2)
MAX_RANGE_M = 5.0
MAX_CANDIDATES = 24
BODY_RADIUS_M = 0.42
EAGER_S = 1.5  # after the start, look often
EAGER_EVERY_S = 0.2
EVERY_S = 2.0
CERTAIN = 0.9  # one false find is a lasting person


class Survey:
    """Runs now and then, and believes a head that it finds twice in a row."""

    def __init__(self, now_s: float) -> None:
        self._started_s = self._due_s = now_s
        self._suspects_m = np.empty((0, 3), np.float32)

    def overlooked_people(self, frame: Frame, grid: Grid, followed_m: Floats) -> list[Mask]:
        """The cells of each person in the loaded frame who is not near one of the (N, 3) people being followed."""
        now_s = frame.captured_at_s
        if now_s < self._due_s:
            return []
        candidates = find_candidates(grid)
        heads_m = candidates[(candidates[:, 3] > CERTAIN) & ~_is_near(candidates, followed_m, 0.35), :3]
        believed = heads_m[_is_near(heads_m, self._suspects_m, 0.4)]
        self._suspects_m = heads_m
        is_eager = now_s < self._started_s + EAGER_S or len(heads_m) > len(believed)
        self._due_s = now_s + (EAGER_EVERY_S if is_eager else EVERY_S)
        return [cells_under(grid, head_m) for head_m in believed]


def _is_near(points_m: Floats, others_m: Floats, radius_m: float) -> Mask:
    near: Mask = (np.linalg.norm(points_m[:, None, :2] - others_m[:, :2], axis=2) < radius_m).any(axis=1)
    return near


def head_candidates(frame: Frame, floor: Floor) -> Floats:
    """(N, 3) floor points, at the top of everything in a frame that is roughly like a head."""
    grid = Grid(frame, floor)
    grid.load(frame)
    return find_candidates(grid)[:, :3]


def find_candidates(grid: Grid) -> Floats:
    """(N, 4): x, y, top and geometric likeness of possible heads, the likeliest first."""
    view = grid.view
    heights_m = grid.heights_m()
    solid = (view.depth_m > 0) & (view.depth_m < MAX_RANGE_M) & (heights_m > 0.3) & (heights_m < HEAD_TOP_M[1] + 0.2)
    labels, parts, _ = find_parts(view, solid)
    heads = judge_crowns(view, solid, labels, parts)
    heads = heads[(heads[:, 2] > HEAD_TOP_M[0]) & (heads[:, 2] < HEAD_TOP_M[1])]
    heads[:, 3] = heads[:, 3:].min(axis=1)
    return heads[np.argsort(-heads[:, 3])[:MAX_CANDIDATES], :4].astype(np.float32)


def cells_under(grid: Grid, head_m: Floats) -> Mask:
    """The cells in an upright cylinder that reaches from a head to the floor."""
    view = grid.view
    x, y = (view.rays[..., axis] * view.depth_m - head_m[axis] for axis in (0, 1))
    heights_m = grid.heights_m()
    inside = (x * x + y * y < BODY_RADIUS_M**2) & (heights_m > FLOOR_M) & (heights_m < head_m[2] + 0.05)
    cells: Mask = inside & (view.depth_m > 0)
    return cells
