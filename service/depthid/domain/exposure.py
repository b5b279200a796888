"""The kind of a view: how much of a person the sensor saw, and from where, whoever they are."""

import math
from dataclasses import dataclass

import numpy as np

from depthid.domain.arrays import Depth
from depthid.domain.geometry import Floor, Intrinsics

SLAB_M = 0.05
POINTS = 600  # about as many of a patch's pixels are looked at
_LEVEL = Floor.from_mounting(1.0, 0.0)


@dataclass(frozen=True, slots=True)
class Exposure:
    """The defaults are those of a whole, upright adult before a wall sensor."""

    span_m: float = 1.7  # of the heights at which there are readings: less when seated, hidden or in dark cloth
    area_m2: float = 0.5  # less from the side
    range_m: float = 3.0
    steepness: float = 0.3  # the sine of the angle at which the sensor looks down on them


def measure_exposure(depth_mm: Depth, origin_xy_px: tuple[int, int], lens: Intrinsics, floor: Floor | None) -> Exposure:
    """Of a patch, so that a stored sample is judged as a live view is."""
    step = max(1, int(math.sqrt(depth_mm.size / POINTS / 2)))
    coarse_mm = depth_mm[::step, ::step]
    rows, columns = np.nonzero(coarse_mm)
    if not rows.size:
        return Exposure(0.0, 0.0)
    z_m = coarse_mm[rows, columns] / 1000
    right = (columns * step + origin_xy_px[0] + 0.5 - lens.cx) / lens.fx
    down = (rows * step + origin_xy_px[1] + 0.5 - lens.cy) / lens.fy
    up_x, up_y, up_z = (floor or _LEVEL).up
    heights_m = (right * up_x + down * up_y + up_z) * z_m
    slabs = np.count_nonzero(np.bincount(((heights_m - heights_m.min()) / SLAB_M).astype(np.intp)))
    range_m = float(z_m.mean() * math.hypot(1, right.mean(), down.mean()))
    area_m2 = float(z_m @ z_m) * step**2 / (lens.fx * lens.fy)
    return Exposure(slabs * SLAB_M, area_m2, range_m, min(1.0, abs(float(heights_m.mean())) / range_m))
