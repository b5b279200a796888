"""What a sensor does to the exact depth of a whole room.

The noise is drawn once, a little larger than a frame, and each frame reads it at another offset.
"""

import math

import numpy as np

from depthid.domain.arrays import Depth, Floats
from depthid.domain.kernel import kernel
from depthid_train.simulator.sensor import DISPARITY_STEP_PER_MM, STEREO_WAVES_MM, Sensor, blobs

MAX_RANGE_MM = 8000.0
RIPPLE_PERIOD_S = 7.0
_SLACK_PX = 96
_EDGE_MM = 70.0
_PROJECTOR_BASELINE_MM = 75.0


class FrameNoise:
    """One sensor's faults. `ripple_mm` is the swell, at 3 m, that a second Kinect's light adds."""

    def __init__(self, sensor: Sensor, rng: np.random.Generator, ripple_mm: float = 0.0) -> None:
        self._sensor, self._ripple_mm = sensor, ripple_mm
        width, height = sensor.size_wh_px
        shape, grain_px = (height + _SLACK_PX, width + _SLACK_PX), sensor.intrinsics.fx / 130
        if sensor.is_structured_light:
            self._fields = np.stack([blobs(shape, grain_px * size, rng) for size in (1.5, 1.2, 1.2, 1.5)])
        elif sensor.is_stereo:
            self._fields = np.stack([blobs(shape, grain_px * size, rng) for size in (2, 1.5, 1.5, 1.5)])
            self._fields[0] = (0.5 * self._fields[0] + 0.8 * blobs(shape, 5 * grain_px, rng)) * rng.uniform(
                *STEREO_WAVES_MM
            )
        else:
            self._fields = rng.standard_normal((2, *shape), np.float32)
        self._patchiness = blobs(shape, 3.5 * grain_px, rng)
        columns, rows = np.meshgrid(*(np.linspace(-1, 1, size, dtype=np.float32) for size in (width, height)))
        # The emitter's light falls off towards the corners.
        self._dimness = np.asarray((columns**2 + rows**2) ** 3 / 8, np.float32)
        phase = 2 * columns + 3 * rows + blobs((height, width), 150, rng)
        self._waves: Floats = np.stack([np.cos(phase), np.sin(phase)])

    def read(self, exact_mm: Floats, dullness: Floats, time_s: float, rng: np.random.Generator) -> Depth:
        """`dullness` is (H, W), from 0 for a surface that always reads to 1 for one that hardly ever does."""
        height, width = exact_mm.shape
        top, left = rng.integers(_SLACK_PX, size=2)
        fields = self._fields[:, top : top + height, left : left + width]
        if self._sensor.is_structured_light:
            lens_px = self._sensor.intrinsics.fx
            return _structured_light(exact_mm, dullness, fields, self._patchiness, lens_px)
        if self._sensor.is_stereo:
            return _stereo(exact_mm, dullness, fields, self._patchiness, self._sensor.intrinsics.fx)
        if self._ripple_mm:
            turn = 2 * math.pi * time_s / RIPPLE_PERIOD_S
            swell = self._waves[0] * math.cos(turn) + self._waves[1] * math.sin(turn)
            exact_mm = np.asarray(exact_mm * (1 + swell * (self._ripple_mm / 3000)), np.float32)
        return _time_of_flight(exact_mm, dullness, fields, self._patchiness, self._dimness)


@kernel
def _time_of_flight(exact_mm: Floats, dullness: Floats, fields: Floats, patchiness: Floats, dimness: Floats) -> Depth:
    """Noise and losses grow as the returned light weakens, and a pixel on an edge is lost or flies between both."""
    rows, columns = exact_mm.shape
    depth_mm = np.zeros((rows, columns), np.uint16)
    for row in range(rows - 1):
        for column in range(columns - 1):
            z, noise, luck = exact_mm[row, column], fields[0, row, column], fields[1, row, column]
            dull, dim, squared_m = dullness[row, column], dimness[row, column], z * z * 1e-6
            weakness = dull * (5 + patchiness[row, column]) + dim * (2.5 + 0.4 * squared_m) + 0.025 * squared_m
            if z > MAX_RANGE_MM or luck + weakness > 3.8:
                continue
            beside, below = exact_mm[row, column + 1] - z, exact_mm[row + 1, column] - z
            step = beside if abs(beside) > abs(below) else below
            if abs(step) > _EDGE_MM + 2 * squared_m:
                if luck > -0.1:
                    continue
                if luck < -0.9:
                    z += step * min(0.5 * abs(noise), 1.0)
            depth_mm[row, column] = z + noise * (1 + 0.5 * squared_m) * (1 + 5 * dim + 2 * dull)
    return depth_mm


@kernel
def _structured_light(exact_mm: Floats, dullness: Floats, fields: Floats, patchiness: Floats, lens_px: float) -> Depth:
    """Ragged outlines, depth in steps, blotches of loss at edges and on dull things, and the projector's shadow."""
    rows, columns = exact_mm.shape
    depth_mm = np.zeros((rows, columns), np.uint16)
    fray_px, reach_px = lens_px / 420, round(lens_px / 190)
    for row in range(rows):
        lit_up_to = np.inf
        for column in range(columns - 1, -1, -1):
            y = min(max(int(row + 0.5 + fray_px * fields[1, row, column]), reach_px), rows - 1 - reach_px)
            x = min(max(int(column + 0.5 + fray_px * fields[2, row, column]), reach_px), columns - 1 - reach_px)
            z = exact_mm[y, x]
            in_projector = column - lens_px * _PROJECTOR_BASELINE_MM / z
            is_shadowed, lit_up_to = in_projector > lit_up_to + 1, min(lit_up_to, in_projector)
            nearest = min(exact_mm[y - reach_px, x], exact_mm[y + reach_px, x], exact_mm[y, x - reach_px])
            is_behind_edge = z - nearest > 0.06 * z
            weakness = 4.5 * dullness[y, x] + 1.7 * is_behind_edge + 0.035 * z * z * 1e-6
            luck = 0.9 * patchiness[row, column] + 0.45 * fields[3, row, column]
            if is_shadowed or z > MAX_RANGE_MM or luck + weakness > 3.3:
                continue
            steps = np.rint(1 / (z * DISPARITY_STEP_PER_MM) + 0.4 * fields[0, row, column])
            depth_mm[row, column] = 1 / (steps * DISPARITY_STEP_PER_MM)
    return depth_mm


@kernel
def _stereo(exact_mm: Floats, dullness: Floats, fields: Floats, patchiness: Floats, lens_px: float) -> Depth:
    """Waves that grow with the square of the range, edges smeared into what is behind, and what one eye cannot see."""
    rows, columns = exact_mm.shape
    depth_mm = np.zeros((rows, columns), np.uint16)
    fray_px, reach_px = lens_px / 300, max(round(lens_px / 210), 1)
    for row in range(rows):
        seen_up_to = np.inf
        for column in range(columns - 1, -1, -1):
            y = min(max(int(row + 0.5 + fray_px * fields[1, row, column]), reach_px), rows - 1 - reach_px)
            x = min(max(int(column + 0.5 + fray_px * fields[2, row, column]), reach_px), columns - 1 - reach_px)
            z, luck = exact_mm[y, x], fields[3, row, column]
            in_other_eye = column - lens_px * _PROJECTOR_BASELINE_MM / z
            is_hidden, seen_up_to = in_other_eye > seen_up_to + 1 or in_other_eye < 0, min(seen_up_to, in_other_eye)
            nearest = min(exact_mm[y - reach_px, x], exact_mm[y + reach_px, x], exact_mm[y, x - reach_px])
            is_behind_edge = z - nearest > 0.03 * z
            weakness = 3.2 * dullness[y, x] + 2.2 * is_behind_edge + 0.02 * z * z * 1e-6
            if is_hidden or z > MAX_RANGE_MM or 0.6 * patchiness[row, column] + 0.7 * luck + weakness > 3.3:
                continue
            if is_behind_edge:
                z += (nearest - z) * min(max(0.7 - 0.5 * luck, 0.0), 1.0)
            depth_mm[row, column] = z + fields[0, row, column] * z * z * 1e-6
    return depth_mm
