"""Measures a patch's `Exposure`, so that a stored sample is judged as a live view is."""

import math
from dataclasses import astuple

import numpy as np

from depthid.domain.arrays import Depth
from depthid.domain.exposure import Exposure
from depthid.domain.geometry import Floor, Intrinsics
from depthid.domain.kernel import kernel

SLAB_M = 0.05
POINTS = 600  # about as many of a patch's pixels are looked at
_UNSEEN = astuple(Exposure(0.0, 0.0))
_LEVEL = Floor.from_mounting(1.0, 0.0)


def measure_exposure(depth_mm: Depth, origin_xy_px: tuple[int, int], lens: Intrinsics, floor: Floor | None) -> Exposure:
    centre_xy_px = (lens.cx - origin_xy_px[0] - 0.5, lens.cy - origin_xy_px[1] - 0.5)
    up_x, up_y, up_z = map(float, (floor or _LEVEL).up)
    return Exposure(*_measure(depth_mm, float(lens.fx), float(lens.fy), centre_xy_px, (up_x, up_y, up_z)))


@kernel
def _measure(
    depth_mm: Depth, fx: float, fy: float, centre_xy_px: tuple[float, float], up: tuple[float, float, float]
) -> tuple[float, float, float, float]:
    step = max(1, int(math.sqrt(depth_mm.size / POINTS / 2)))
    heights_m = np.empty((depth_mm.shape[0] // step + 1) * (depth_mm.shape[1] // step + 1))
    count, lowest_m, highest_m = 0, 1e9, -1e9
    all_right = all_down = all_z_m = all_z_m2 = all_heights_m = 0.0
    for row in range(0, depth_mm.shape[0], step):
        for column in range(0, depth_mm.shape[1], step):
            z_m = depth_mm[row, column] / 1000
            if z_m > 0:
                right, down = (column - centre_xy_px[0]) / fx, (row - centre_xy_px[1]) / fy
                height_m = (right * up[0] + down * up[1] + up[2]) * z_m
                heights_m[count] = height_m
                count, lowest_m, highest_m = count + 1, min(lowest_m, height_m), max(highest_m, height_m)
                all_right, all_down, all_heights_m = all_right + right, all_down + down, all_heights_m + height_m
                all_z_m, all_z_m2 = all_z_m + z_m, all_z_m2 + z_m * z_m
    if not count:
        return _UNSEEN
    is_seen, slabs = np.zeros(int((highest_m - lowest_m) / SLAB_M) + 2, np.bool_), 0
    for index in range(count):
        slab = int((heights_m[index] - lowest_m) / SLAB_M)
        slabs += not is_seen[slab]
        is_seen[slab] = True
    range_m = all_z_m / count * math.sqrt(1 + (all_right / count) ** 2 + (all_down / count) ** 2)
    return slabs * SLAB_M, all_z_m2 * step**2 / (fx * fy), range_m, min(1.0, abs(all_heights_m / count) / range_m)
