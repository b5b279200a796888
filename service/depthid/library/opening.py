"""Whatever a caller holds, as a recording."""

from collections.abc import Iterable
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from depthid.domain.errors import InputError
from depthid.domain.geometry import Intrinsics
from depthid.library.wording import warn
from depthid.sources.options import RecordingOptions, given_floor
from depthid.sources.recordings import recording as files
from depthid.sources.recordings.memory import open_frames
from depthid.sources.recordings.recording import Recording

AnyPath: TypeAlias = str | PathLike[str]
Source: TypeAlias = AnyPath | Iterable[Any]


def open_recording(
    path: Source,
    *,
    intrinsics: ArrayLike | None = None,
    depth_scale: float | None = None,
    fps: float | None = None,
    segmented: bool = False,
    mirrored: bool = False,
    mounting: tuple[float, float] | None = None,
    rotate: int = 0,
    roll: float | None = None,
    size: tuple[int, int] | None = None,
    topic: str | None = None,
) -> Recording:
    """Open a folder of frames, a file, a (T, H, W) array, or any iterable of frames.

    A frame is an (H, W) array, or a tuple of its time in seconds, the array and perhaps a body index. The options are
    those of the command line; `mounting` is the sensor's height in metres and its tilt in degrees.
    """
    camera = None if intrinsics is None else _camera(intrinsics)
    if mounting is not None and np.shape(mounting) != (2,):
        raise InputError("`mounting` is two numbers: (height in metres, tilt in degrees)")
    if size is not None and np.shape(size) != (2,):
        raise InputError("`size` is two numbers: (width, height)")
    floor = None if mounting is None else given_floor(*mounting, roll)
    size = None if size is None else (int(size[0]), int(size[1]))
    options = RecordingOptions(camera, depth_scale, fps, segmented, mirrored, floor, rotate, roll, size, topic)
    recording = files.open_recording(path, options) if isinstance(path, str | PathLike) else open_frames(path, options)
    if recording.assumption:
        warn(recording.assumption)
    return recording


def _camera(given: ArrayLike) -> Intrinsics:
    try:
        values = np.asarray(given, float)
        return Intrinsics(*map(float, values[[0, 1, 0, 1], [0, 1, 2, 2]] if values.shape == (3, 3) else values))
    except (TypeError, ValueError):
        raise InputError("`intrinsics` are four numbers, (fx, fy, cx, cy), or a 3x3 camera matrix") from None


def as_recording(source: Source) -> Recording:
    return source if isinstance(source, Recording) else open_recording(source)
