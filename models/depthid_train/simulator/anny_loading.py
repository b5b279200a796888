"""Builds the Anny model quietly and, the first time on a machine, in seconds instead of minutes."""

import contextlib
import io
import warnings
from typing import Any
from unittest import mock

import numpy as np
import torch


def load_anny() -> Any:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        import anny  # prints a banner about GPUs

        # Anny fills its cache from a thousand text files, with a PyTorch call for each line.
        with mock.patch("anny.models.full_model.load_blend_shape", read_blend_shape):
            return anny.Anny(local_changes="default")


def read_blend_shape(filename: str, vertices_count: int, world_transformation: Any, dtype: torch.dtype) -> Any:
    """A MakeHuman target has a row of vertex, x, y and z for each vertex that it moves, which may be none."""
    with warnings.catch_warnings(action="ignore"):
        rows = np.loadtxt(filename).reshape(-1, 4)
    offsets = np.zeros((vertices_count, 3))
    offsets[rows[:, 0].astype(int)] = rows[:, 1:]
    return world_transformation.apply(torch.as_tensor(offsets, dtype=dtype))
