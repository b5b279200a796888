"""Which sides of a person a run of patches shows.

A silhouette does not tell front from back, so a side is counted only while the person walks, from their direction
against the sensor's line of sight. Of someone who stays on the spot, the changing width of the trunk says only that
they turned.
"""

import enum
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from depthid.domain.arrays import Floats
from depthid.domain.geometry import Floor
from depthid.domain.observation import Patch

VIEW_S = 0.8  # of walking, for a side to count as seen
WALKING_M_S = 0.35  # above swaying and reaching
STRIDE_S = 0.35  # velocity is taken over this long either side of a patch
MAX_STEP_S = 0.3  # a patch stands for at most this long
TURNED_RATIO = 0.68  # a trunk with its arms is about 0.6 as deep as it is wide
_LEVEL = Floor.from_mounting(1.0, 0.0)


class View(enum.StrEnum):
    """The side of the person that faces the sensor."""

    FRONT = "front"
    BACK = "back"
    LEFT = "left"
    RIGHT = "right"


@dataclass(frozen=True, slots=True)
class Coverage:
    frames: int
    seconds: float
    views: dict[View, float]  # seconds of walking with each side to the sensor
    turned: bool  # seen both square-on and side-on, walking or not

    @property
    def missing(self) -> tuple[View, ...]:
        return tuple(view for view in View if self.views[view] < VIEW_S)

    @property
    def enough(self) -> bool:
        return not self.missing

    @property
    def one_view(self) -> bool:
        return len(self.missing) >= len(View) - 1 and not self.turned


def measure_coverage(*runs: Sequence[Patch]) -> Coverage:
    """What one person's runs of patches cover together. Each run is in order of time."""
    views = dict.fromkeys(View, 0.0)
    seconds = 0.0
    widths_m: list[float] = []
    for patches in filter(None, runs):
        times_s = np.array([patch.captured_at_s for patch in patches])
        trunks = np.array([_trunk(patch) for patch in patches])
        steps_s = np.diff(times_s, append=times_s[-1]).clip(0, MAX_STEP_S)
        seconds += float(steps_s.sum())
        widths_m.extend(trunks[:, 2])
        for time_s, step_s in zip(times_s, steps_s, strict=True):
            near = np.abs(times_s - time_s) <= STRIDE_S
            if view := _walking_view(times_s[near], trunks[near, :2]):
                views[view] += float(step_s)
    narrow_m, wide_m = np.percentile(widths_m, (10, 90)) if widths_m else (0.0, 0.0)
    return Coverage(len(widths_m), seconds, views, bool(narrow_m < TURNED_RATIO * wide_m))


def _walking_view(times_s: Floats, positions_xy_m: Floats) -> View | None:
    elapsed_s = times_s[-1] - times_s[0]
    if elapsed_s <= 0:
        return None
    velocity = (positions_xy_m[-1] - positions_xy_m[0]) / elapsed_s
    if math.hypot(*velocity) < WALKING_M_S:
        return None
    sight = _line_of_sight(positions_xy_m.mean(axis=0))
    away, rightward = velocity @ sight, velocity[0] * sight[1] - velocity[1] * sight[0]
    if abs(away) >= abs(rightward):
        return View.BACK if away > 0 else View.FRONT
    return View.RIGHT if rightward > 0 else View.LEFT


def _line_of_sight(position_xy_m: Floats) -> Floats:
    """A unit vector along the floor. Right under the sensor there is none, and straight ahead stands in."""
    range_m = math.hypot(*position_xy_m)
    return position_xy_m / range_m if range_m > 0.5 else np.array([0, 1], np.float32)


def _trunk(patch: Patch) -> tuple[float, float, float]:
    """The trunk's x and y on the floor and its width across the line of sight, in metres."""
    points = _floor_points(patch)
    heights = (points[:, 2] - points[:, 2].min()) / max(float(np.ptp(points[:, 2])), 1e-3)
    centre = np.median(points[:, :2], axis=0)
    sight = _line_of_sight(centre)
    across = points[:, 0] * sight[1] - points[:, 1] * sight[0]
    # The median over slices from hips to shoulders ignores an arm that is held out.
    slices = (across[(heights >= low) & (heights < low + 0.05)] for low in np.arange(0.45, 0.8, 0.05))
    widths = [float(np.ptp(values)) for values in slices if values.size]
    return float(centre[0]), float(centre[1]), float(np.median(widths or [0.0]))


def _floor_points(patch: Patch) -> Floats:
    """(N, 3) of a regular subset of the patch's pixels, along the floor's axes."""
    lens, (x0, y0) = patch.intrinsics, patch.origin_xy_px
    rows, columns = np.nonzero(patch.depth_mm)
    stride = 1 + len(rows) // 1500
    rows, columns = rows[::stride], columns[::stride]
    z = patch.depth_mm[rows, columns] / 1000
    camera = np.stack([(columns + x0 + 0.5 - lens.cx) * z / lens.fx, (rows + y0 + 0.5 - lens.cy) * z / lens.fy, z], 1)
    points: Floats = camera.astype(np.float32) @ (patch.floor or _LEVEL).rotation().T
    return points
