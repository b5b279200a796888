"""Notices that the sensor has been moved."""

import math

import numpy as np

from depthid.domain.arrays import Floats, Mask
from depthid.vision.grid import Grid
from depthid.vision.scene.background import FLOOR_M
from depthid.vision.scene.floor import floor_like, has_moved
from depthid.vision.scene.planes import find_planes

CHECK_EVERY_S = 0.49
DISTURBED_SHARE = 0.12  # of the room's cells
TURNED_SHARE = 0.1  # both nearer and further; a person or a cupboard changes cells in one direction only
SHIN_M = 0.3
TILTED_SHARE = 0.4  # of the floor's cells


class KnockWatch:
    """Compares the room with itself half a second ago. A knock changes much of it at once, and the change stays."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._before_m = np.zeros(grid.shape, np.float32)
        self._disturbed_m: Floats | None = None
        self._due_s = -math.inf

    def is_due(self, now_s: float) -> bool:
        return now_s >= self._due_s

    def is_knocked(self, people: Mask, now_s: float) -> bool:
        self._due_s = now_s + CHECK_EVERY_S
        # After a knock, a floor that seems to have risen passes for part of the people on it.
        room_m = self._grid.view.depth_m * ~(people & (self._grid.heights_m() > SHIN_M))
        is_knocked = False
        if sum(_changes(self._before_m, room_m)) > DISTURBED_SHARE:
            if self._disturbed_m is None or sum(_changes(self._disturbed_m, room_m)) > 0.1:
                self._disturbed_m = room_m
                return False
            is_knocked = min(_changes(self._before_m, room_m)) > TURNED_SHARE or self._has_floor_moved(room_m)
        self._before_m, self._disturbed_m = room_m, None
        return is_knocked

    def _has_floor_moved(self, room_m: Floats) -> bool:
        view = self._grid.view
        was_floor = np.abs(view.rays[..., 2] * self._before_m + view.sensor_height_m) < FLOOR_M
        if max(_changes(self._before_m * was_floor, room_m)) < TILTED_SHARE:
            return False
        seen = floor_like(find_planes(view.depth_m, self._grid.camera_rays), self._grid.floor)
        return seen is not None and has_moved(self._grid.floor, seen.floor)


def _changes(before_m: Floats, after_m: Floats) -> tuple[float, float]:
    """The shares of the cells read both times that came nearer, and that went further."""
    before_m, after_m = before_m[::2, ::2], after_m[::2, ::2]
    both = (before_m > 0) & (after_m > 0)
    change = (after_m - before_m) * both / (0.04 + 0.005 * before_m * before_m)
    cells = max(int(np.count_nonzero(both)), both.size / 25)
    return np.count_nonzero(change < -1) / cells, np.count_nonzero(change > 1) / cells
