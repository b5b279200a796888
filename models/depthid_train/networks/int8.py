"""A CNN's graph in eight-bit integers, which a CPU runs two to three times as fast."""

import tempfile
from pathlib import Path

import numpy as np
from onnxruntime import quantization

from depthid.bundle.runtime import open_session
from depthid.domain.arrays import Bytes, Floats

# The input's scaling and the last batch norm stay in floats: they cost little, and would lose the most.
LAYERS = ["Conv", "Relu", "Add", "Flatten", "MatMul", "Gemm"]
BATCH = 32


class _Batches:
    def __init__(self, images: Bytes) -> None:
        self._batches = (images[start : start + BATCH] for start in range(0, len(images), BATCH))

    def get_next(self) -> dict[str, Bytes] | None:
        batch = next(self._batches, None)
        return None if batch is None else {"image": batch}


def quantise(graph: Path, images: Bytes) -> bytes:
    """Each layer's range is read off these (N, C, H, W) images."""
    with tempfile.TemporaryDirectory() as scratch:
        tidied, result = Path(scratch, "tidied.onnx"), Path(scratch, "int8.onnx")
        quantization.quant_pre_process(graph, tidied, skip_symbolic_shape=True, skip_optimization=True)
        quantization.quantize_static(
            tidied,
            result,
            _Batches(images),
            quant_format=quantization.QuantFormat.QOperator,
            op_types_to_quantize=LAYERS,
            per_channel=True,
            reduce_range=True,  # a CPU without VNNI saturates on weights of eight bits
            activation_type=quantization.QuantType.QUInt8,
        )
        return result.read_bytes()


def agreement(graph: bytes, other: bytes, images: Bytes) -> Floats:
    """(N,) cosines between two graphs' embeddings of each image."""
    first, second = (open_session(each).run(None, {"image": images})[0] for each in (graph, other))
    cosines: Floats = (first * second).sum(axis=1) / np.linalg.norm(first, axis=1) / np.linalg.norm(second, axis=1)
    return cosines
