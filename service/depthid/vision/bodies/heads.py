"""Tells heads from furniture by shape, with a small network that was trained on simulated rooms."""

import functools
import math
from importlib import resources

import numpy as np
from onnxruntime import InferenceSession

from depthid.bundle.runtime import open_session
from depthid.domain.arrays import Bytes, Depth, Floats
from depthid.domain.frame import Frame
from depthid.domain.geometry import Floor
from depthid.domain.kernel import kernel

GRAPH = resources.files("depthid") / "assets" / "heads.onnx"
WINDOW_SHAPE = (4, 32, 32)
MAX_WINDOWS = 96  # bounds the work on noise
# Verdicts lapse together, on the beat of these periods, since a network costs less for a batch than one by one.
VERDICT_S, SURE_VERDICT_S = 0.163, 0.489
_SURE = 0.99
_SAME_POINT_M = 0.08
_CELL_M = 0.028
_CENTRE_BELOW_TOP_M = 0.27
_REACH_M = 0.55  # what lies further from the head is only "in front" or "behind"


class HeadJudge:
    """`head_likeness` for frame after frame. A verdict stands for a moment, as long as its point hardly moves."""

    def __init__(self) -> None:
        self._verdicts = np.empty((0, 5))  # x, y, z, likeness and the time of judging

    def likeness(self, frame: Frame, floor: Floor, heads_m: Floats) -> Floats:
        self._verdicts, unjudged_m = _carry_over(self._verdicts, heads_m, float(frame.captured_at_s))
        if len(unjudged_m):
            self._verdicts[:, 3] += head_likeness(frame, floor, unjudged_m)
        return self._verdicts[:, 3].astype(np.float32)


def head_likeness(frame: Frame, floor: Floor, heads_m: Floats) -> Floats:
    """(N,) probabilities that a person's head has its top at each of the (N, 3) floor points; 0 where z is 0."""
    likeness = np.zeros(len(heads_m), np.float32)
    chosen = heads_m[:, 2].nonzero()[0][:MAX_WINDOWS]
    if len(chosen):
        likeness[chosen] = _detector().run(None, {"window": cut_windows(frame, floor, heads_m[chosen])})[0]
    return likeness


@functools.cache
def _detector() -> InferenceSession:
    return open_session(GRAPH.read_bytes())


def cut_windows(frame: Frame, floor: Floor, heads_m: Floats) -> Bytes:
    """(N, *WINDOW_SHAPE): the view round each point, at one scale in metres and turned so that up is up.

    The channels are: no reading; depth relative to the head; and, near the head only, the drop from its top and the
    height above the floor.
    """
    windows = np.zeros((len(heads_m), *WINDOW_SHAPE), np.uint8)
    lens = frame.intrinsics
    pinhole = (float(lens.fx), float(lens.fy), float(lens.cx), float(lens.cy))
    sensor_height_m = float(floor.sensor_height_m)
    in_camera_m = (heads_m.astype(np.float64) - (0, 0, sensor_height_m)) @ floor.rotation()
    _cut(frame.depth_mm, pinhole, np.array(floor.up, np.float64), sensor_height_m, in_camera_m, windows)
    return windows


@kernel
def _carry_over(old: np.ndarray, heads_m: Floats, now_s: float) -> tuple[np.ndarray, Floats]:
    """The verdicts that still stand, and the points with z set to 0 for those; no points if that is all of them."""
    verdicts, unjudged_m, is_asked = np.zeros((len(heads_m), 5)), heads_m.copy(), False
    for index, head in enumerate(heads_m):
        new = verdicts[index]
        new[0], new[1], new[2], new[4] = head[0], head[1], head[2], now_s
        for verdict in old:
            moved_m2 = (verdict[0] - head[0]) ** 2 + (verdict[1] - head[1]) ** 2 + (verdict[2] - head[2]) ** 2
            beat_s = SURE_VERDICT_S if abs(verdict[3] - 0.5) > _SURE - 0.5 else VERDICT_S
            if moved_m2 < _SAME_POINT_M**2 and now_s > verdict[4] and now_s // beat_s == verdict[4] // beat_s:
                new[3], new[4], unjudged_m[index, 2] = verdict[3], verdict[4], 0
        is_asked |= unjudged_m[index, 2] != 0
    return verdicts, unjudged_m[: len(heads_m) * is_asked]


@kernel
def _cut(
    depth_mm: Depth,
    pinhole: tuple[float, float, float, float],
    up: np.ndarray,
    sensor_height_m: float,
    heads_m: np.ndarray,
    windows: Bytes,
) -> None:
    fx, fy, cx, cy = pinhole
    size = windows.shape[2]
    for index, head in enumerate(heads_m):
        centre, top_m = head - up * _CENTRE_BELOW_TOP_M, (head * up).sum()
        range_m = max(centre[2], 0.3)
        middle_x, middle_y = centre[0] / range_m, centre[1] / range_m
        # Where gravity points in the picture. Straight below the sensor any direction will do.
        turn = math.atan2(middle_x * up[2] - up[0], middle_y * up[2] - up[1])
        sine, cosine = math.sin(turn) * _CELL_M / range_m, math.cos(turn) * _CELL_M / range_m
        for row in range(size):
            for column in range(size):
                down, right = row + 0.5 - size / 2, column + 0.5 - size / 2
                x, y = middle_x + right * cosine + down * sine, middle_y - right * sine + down * cosine
                u, v = math.floor(x * fx + cx), math.floor(y * fy + cy)
                z = depth_mm[v, u] / 1000 if 0 <= v < depth_mm.shape[0] and 0 <= u < depth_mm.shape[1] else 0.0
                if z == 0:
                    windows[index, 0, row, column], windows[index, 1, row, column] = 255, 255
                    continue
                windows[index, 1, row, column] = _level(0.45 + (z - range_m) / (2 * _REACH_M))
                drop_m = top_m - z * (x * up[0] + y * up[1] + up[2])
                apart_m2 = (x * z - head[0]) ** 2 + (y * z - head[1]) ** 2 + (z - head[2]) ** 2 - drop_m**2
                if apart_m2 < _REACH_M**2:
                    windows[index, 2, row, column] = _level(0.85 - drop_m * 0.8)
                    windows[index, 3, row, column] = _level((sensor_height_m + top_m - drop_m) / 2.2)


@kernel
def _level(share: float) -> int:
    return int(min(max(share, 0.0), 1.0) * 255)
