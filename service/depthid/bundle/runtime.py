"""ONNX Runtime sessions that run where they were asked to, and never spin."""

from typing import Literal

import onnxruntime

from depthid.domain.errors import InputError

Provider = Literal["auto", "cpu", "cuda"]
CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"


def open_session(graph: bytes, provider: Provider = "cpu", threads: int = 1) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    wants_cuda = provider != "cpu" and CUDA in onnxruntime.get_available_providers()
    session = onnxruntime.InferenceSession(graph, options, providers=[CUDA, CPU] if wants_cuda else [CPU])
    # Without this, a CUDA failure in mid-run moves the session to the CPU without a word.
    session.disable_fallback()
    if provider == "cuda" and session.get_providers()[0] != CUDA:
        raise InputError("provider 'cuda' was asked for, but ONNX Runtime cannot use it; run `depthid doctor`")
    return session
