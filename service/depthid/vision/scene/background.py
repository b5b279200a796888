"""What the room looks like without its people.

The background of a cell is the furthest surface that lasts there. Something further is learnt almost at once, so
whoever stood in the first frame leaves no ghost. Something nearer is learnt after it has rested for a few seconds,
and never while it belongs to a person, so a moved chair fades and someone asleep does not.
"""

import numpy as np

from depthid.domain.arrays import Floats, Mask
from depthid.domain.kernel import kernel
from depthid.vision.grid import View

FLOOR_M = 0.05  # lower cells are floor
CEILING_M = 2.5  # higher cells are out of anyone's reach
# Times are not round, so that no usual frame rate has a frame on the very limit.
REVEAL_S = 0.09  # a further surface must last this long: one stray reading is not enough
SETTLE_S = 3.97  # a nearer object must rest this long
FILL_S = 0.79  # and a surface that turns up where there was never a reading, this long
GONE_S = 0.97  # a surface that gives no reading for this long may have left
DRIFT_S = 3.0  # time constant with which depth and noise follow the sensor

# The planes of the model.
DEPTH, NOISE, RIVAL_DEPTH, RIVAL_S, MISSING_S = range(5)


class Background:
    def __init__(self, view: View, unknown: Mask) -> None:
        """Start from one frame, except for the `unknown` cells."""
        self._model = np.zeros((5, *view.depth_m.shape), np.float32)
        self._limits_m = np.zeros((2, *view.depth_m.shape), np.float32)  # readings between these are background
        self.depth_m: Floats = self._model[DEPTH]  # 0 where unknown
        self.depth_m[~unknown] = view.depth_m[~unknown]
        _learn(view, unknown, 0.0, self._model, self._limits_m)

    def foreground(self, view: View, reach_m: float) -> Mask:
        return _subtract(view, self._limits_m, float(reach_m), FLOOR_M, CEILING_M)

    def changed(self, view: View, reach_m: float) -> Mask:
        """The foreground at any height, for when the floor is in doubt."""
        return _subtract(view, self._limits_m, float(reach_m), -1e9, 1e9)

    def learn(self, view: View, people: Mask, elapsed_s: float) -> None:
        # One frame after a long gap is still only one frame's evidence.
        _learn(view, people, min(elapsed_s, 1.0), self._model, self._limits_m)

    def forget(self, cells: Mask) -> None:
        """Turn cells into foreground, because what was learnt there is a person."""
        self._model[:, cells] = 0
        self._limits_m[:, cells] = 0


@kernel
def _subtract(view: View, limits_m: Floats, reach_m: float, lowest_m: float, highest_m: float) -> Mask:
    """Flat, in single precision and without branches, so that it is vectorised."""
    depths_m, nearest_m, furthest_m, rays = view.depth_m.ravel(), limits_m[0].ravel(), limits_m[1].ravel(), view.rays
    foreground, reach = np.empty(view.depth_m.shape, np.bool_), np.float32(reach_m)
    cells = foreground.ravel()
    for index in range(len(cells)):
        depth = depths_m[index]
        cells[index] = (depth > 0) & (depth < reach) & ((depth <= nearest_m[index]) | (depth >= furthest_m[index]))
    for row in range(view.depth_m.shape[0]):
        for column in range(view.depth_m.shape[1]):
            if foreground[row, column]:
                height_m = rays[row, column, 2] * view.depth_m[row, column] + view.sensor_height_m
                foreground[row, column] = lowest_m < height_m < highest_m
    return foreground


@kernel
def _margin_m(depth_m: float, noise_m: float) -> float:
    """How far a reading may stray from a surface. Both kinds of sensor get noisier with the square of the range."""
    return 0.035 + max(0.004 * depth_m * depth_m, 3.5 * noise_m)


@kernel
def _learn(view: View, people: Mask, elapsed_s: float, model: Floats, limits_m: Floats) -> None:
    rate = elapsed_s / DRIFT_S
    for row in range(people.shape[0]):
        for column in range(people.shape[1]):
            depth, known = view.depth_m[row, column], model[DEPTH, row, column]
            margin = _margin_m(known, model[NOISE, row, column])
            if depth == 0:
                model[MISSING_S, row, column] += elapsed_s
            elif people[row, column]:
                model[RIVAL_S, row, column] = 0
            elif known > 0 and abs(depth - known) < margin:
                model[DEPTH, row, column] += rate * (depth - known)
                model[NOISE, row, column] += rate * (min(abs(depth - known), 0.05) - model[NOISE, row, column])
                model[RIVAL_S, row, column] = model[MISSING_S, row, column] = 0
            else:
                _weigh_rival(model, row, column, depth, elapsed_s)
            # Whatever turns up behind a surface that has gone is as new as anything in front of it.
            known = model[DEPTH, row, column]
            is_there = known > 0 and model[MISSING_S, row, column] < GONE_S
            limits_m[0, row, column] = known - margin
            limits_m[1, row, column] = 1e9 if is_there else known + margin


@kernel
def _weigh_rival(model: Floats, row: int, column: int, depth: float, elapsed_s: float) -> None:
    """Count how long a reading that is not the background has lasted, and adopt it once that is long enough."""
    known = model[DEPTH, row, column]
    if abs(depth - model[RIVAL_DEPTH, row, column]) > _margin_m(depth, 0.0):
        model[RIVAL_DEPTH, row, column] = depth
        model[RIVAL_S, row, column] = 0
        return  # one reading has not lasted, however slow the frames are
    model[RIVAL_S, row, column] += elapsed_s
    is_unknown = known == 0 or model[MISSING_S, row, column] > GONE_S
    needed_s = SETTLE_S if depth < known else FILL_S if is_unknown else REVEAL_S
    if model[RIVAL_S, row, column] >= needed_s:
        model[DEPTH, row, column] = depth
        model[RIVAL_S, row, column] = model[MISSING_S, row, column] = 0
