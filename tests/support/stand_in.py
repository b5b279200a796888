"""A tiny bundle with no learning in it. It tells figures apart by height and width alone.

Figures of one size score about 1, those 3 cm apart in height about 0.9, and those 10 cm apart under 0.4.
"""

from pathlib import Path

import numpy as np
import onnx

from depthid.bundle.manifest import FRAME_GRAPH, TEMPORAL_GRAPH, DecisionRule, Manifest, write_manifest
from depthid.bundle.model import Bundle

THRESHOLD = 0.8
BUMP_PX = 3.0

# One Gaussian bump for each point of a grid of sizes, in pixels of the metric encoding.
_FRAME = """<ir_version: 8, opset_import: ["": 13]>
frame (uint8[N, 2, 128, 64] image) => (float[N, {size}] embedding) {{
    pixels = Cast<to = 1>(image)
    body = ReduceMax<axes = [1], keepdims = 0>(pixels)
    mask = Sign(body)
    rows = ReduceMax<axes = [2], keepdims = 0>(mask)
    height = ReduceSum(rows, second)
    row_widths = ReduceSum<keepdims = 0>(mask, third)
    area = ReduceSum(row_widths, second)
    divisor = Max(height, one)
    width = Div(area, divisor)
    taller = Sub(height, heights)
    wider = Sub(width, widths)
    taller2 = Mul(taller, taller)
    wider2 = Mul(wider, wider)
    distance2 = Add(taller2, wider2)
    exponent = Mul(distance2, sharpness)
    bumps = Exp(exponent)
    lifted = Add(bumps, tiny)
    embedding = LpNormalization(lifted)
}}"""

# The state is the window's mean, and the attention is how well the newest embedding agrees with it.
_TEMPORAL = """<ir_version: 8, opset_import: ["": 13]>
temporal (float[N, 3, {size}] window) => (float[N, {size}] state, float[N] attention) {{
    mean = ReduceMean<axes = [1], keepdims = 0>(window)
    state = LpNormalization(mean)
    newest = Gather<axis = 1>(window, last)
    agreement = Mul(newest, state)
    attention = ReduceSum<keepdims = 0>(agreement, second)
}}"""


def make_stand_in(folder: Path, variant: int = 0) -> Bundle:
    """Write the bundle into `folder` and open it. Each `variant` has another id and embedding size."""
    heights, widths = np.meshgrid(np.arange(56 - 4 * variant, 129, 4), np.arange(8, 41, 4))
    second = np.array([1])
    constants = {
        "heights": heights.ravel().astype(np.float32),
        "widths": widths.ravel().astype(np.float32),
        "sharpness": np.float32(-0.5 / BUMP_PX**2),
        "one": np.float32(1),
        "tiny": np.float32(1e-9),
        "third": np.array([2]),
    }
    folder.mkdir(parents=True, exist_ok=True)
    _write(folder / FRAME_GRAPH, _FRAME.format(size=heights.size), second=second, **constants)
    _write(folder / TEMPORAL_GRAPH, _TEMPORAL.format(size=heights.size), second=second, last=np.array(2))
    write_manifest(folder, Manifest(encoding="metric", rule=DecisionRule(THRESHOLD), backbone="stand-in"))
    return Bundle(folder, provider="cpu")


def _write(path, text, **constants):
    model = onnx.parser.parse_model(text)
    model.graph.initializer.extend(onnx.numpy_helper.from_array(np.asarray(v), name) for name, v in constants.items())
    onnx.save(model, path)
