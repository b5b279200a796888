"""ONNX Runtime sessions that run where they were asked to, and never spin."""

import contextlib
import ctypes
import io
import logging
import sys
from typing import Literal

import numpy as np
import onnxruntime

from depthid.domain.errors import InputError

log = logging.getLogger(__name__)

Provider = Literal["auto", "cpu", "cuda"]
CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"


def open_session(
    graph: bytes, provider: Provider = "cpu", threads: int = 1, cpu_graph: bytes | None = None
) -> onnxruntime.InferenceSession:
    """If it ends up on the CPU, `cpu_graph` takes the place of `graph`."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if provider != "cpu":
        try:
            return _open_on_cuda(graph, options)
        except _NoCuda as reason:
            if provider == "cuda":
                raise InputError(f"provider 'cuda' was asked for, but {reason}") from reason
            log.log(logging.WARNING if has_nvidia_driver() else logging.DEBUG, "the CNN runs on the CPU: %s", reason)
    return onnxruntime.InferenceSession(cpu_graph or graph, options, providers=[CPU])


def has_nvidia_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


class _NoCuda(Exception):
    pass


def _open_on_cuda(graph: bytes, options: onnxruntime.SessionOptions) -> onnxruntime.InferenceSession:
    # The GPU wheel lists CUDA on any machine, and complains at length when it is tried where there is none.
    if not has_nvidia_driver():
        raise _NoCuda("no NVIDIA driver is installed")
    if CUDA not in onnxruntime.get_available_providers():
        raise _NoCuda("this ONNX Runtime was built without CUDA; install onnxruntime-gpu")
    # It prints its troubles, which would spoil `--json`.
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        onnxruntime.preload_dlls()
        if "Failed to load" in printed.getvalue():
            raise _NoCuda("CUDA's libraries are missing; install depthid[cuda]")
        # The batch changes size from frame to frame, and the default would time every algorithm for each new size.
        # TF32 would make embeddings differ from those of an API that enrols on a CPU.
        settings = {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}
        session = onnxruntime.InferenceSession(graph, options, providers=[(CUDA, settings), CPU])
    if session.get_providers()[0] != CUDA:
        raise _NoCuda("ONNX Runtime cannot use the GPU; run `depthid doctor`")
    # Without this, a CUDA failure in mid-run moves the session to the CPU without a word.
    session.disable_fallback()
    _try_out(session)
    return session


def _try_out(session: onnxruntime.InferenceSession) -> None:
    """A card that is too old for the wheel's kernels opens a session, and fails only when it is run."""
    blanks = {
        each.name: np.zeros(
            [side if isinstance(side, int) else 1 for side in each.shape],
            np.uint8 if each.type == "tensor(uint8)" else np.float32,
        )
        for each in session.get_inputs()
    }
    try:
        session.run(None, blanks)
    except Exception as error:  # ONNX Runtime's errors have no common base
        cause = str(error).partition("\n")[0]
        raise _NoCuda(f"a trial run on the GPU failed ({cause}); it needs a Turing card (2018) or newer") from error
