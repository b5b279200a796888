"""Small synthetic recordings, and a way to run a command on them."""

import contextlib
import io
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from depthid.cli import main
from depthid.domain.geometry import Intrinsics
from depthid.sources.recordings.recording import RecordingOptions, open_recording

CAMERA = Intrinsics(30, 30, 15, 12)


def room(count=3, shape=(24, 32)):
    """(count, H, W) millimetres, with a hole; no two frames, rows or columns are alike."""
    frames, rows, columns = np.indices((count, *shape))
    depth_mm = (2000 + 50 * frames + 3 * rows + columns).astype(np.uint16)
    depth_mm[:, 1, 2] = 0
    return depth_mm


def save_frames(folder, frames, name="{}.png"):
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(frames, 1):
        path = folder / name.format(number)
        path.write_bytes(cv2.imencode(path.suffix.lower(), frame)[1].tobytes())
    return folder


def read(path, **options):
    return list(open_recording(path, RecordingOptions(CAMERA, **options)))


def read_depth(path, **options):
    return np.stack([frame.depth_mm for frame in read(path, **options)])


def depthid(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err), pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    return SimpleNamespace(status=stop.value.code, out=out.getvalue(), err=err.getvalue())
