"""What every reader returns, and the size limits that all of them keep."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from depthid.domain.errors import InputError
from depthid.domain.frame import UnreadableFrame
from depthid.domain.geometry import Intrinsics
from depthid.sources.options import MAX_SIDE_PX, RecordingOptions
from depthid.sources.recordings.zipped import File

MAX_FRAMES = 10_000_000
MAX_LOADED_BYTES = 2 << 30  # for what cannot be read a frame at a time
# A file may unpack to the first of these whatever its size, and beyond that to the second times its size.
ANY_FILE_BYTES, MAX_COMPRESSION = 1 << 30, 150
_LEAST_FRAME_BYTES = 64 << 10  # however small a frame is, it takes time
KINECT_SHAPES = ((424, 512), (480, 640), (240, 320))
OTHER_SHAPES = (
    *((480, 848), (720, 1280), (360, 640), (270, 480), (240, 424), (768, 1024)),  # RealSense
    *((576, 640), (288, 320), (512, 512), (1024, 1024), (400, 640), (800, 1280), (530, 848)),  # Azure Kinect, Orbbec
)

Pixels: TypeAlias = NDArray[Any]  # in the file's own type and unit


@dataclass(frozen=True, slots=True, eq=False)
class Image:
    """One frame as it was stored."""

    origin: str  # for messages: the file, and the frame's number if the file has several
    pixels: Pixels  # (H, W)
    body_index: Pixels | None = None
    time_s: float | None = None


@dataclass(frozen=True, slots=True)
class Stack:
    """The frames, and whatever else the format knows."""

    count: int  # 0 if it is not known
    images: Callable[[], Iterator[Image | UnreadableFrame]]  # each call starts from the first frame
    intrinsics: Intrinsics | None = None
    fps: float | None = None
    mm_per_unit: float | None = None
    distortion: tuple[float, ...] = ()  # in OpenCV's order: k1, k2, p1, p2, k3, k4, k5, k6
    held_bytes: int | None = None  # the size of the file, where only reading its frames shows what it unpacks to
    is_native: bool = False  # the images already keep every convention of depthid's


@dataclass(frozen=True, slots=True)
class Variable:
    """An array in a file, not read yet."""

    shape: tuple[int, ...]  # as the program that wrote it saw it
    dtype: np.dtype[Any]
    # Along one axis; None gives the whole array, once. An error stands in for a damaged slice that can be stepped over.
    slices: Callable[[int | None], Iterator[Pixels | OSError]]
    held_bytes: int  # the size of the files that hold it


def split(array: Pixels, axis: int | None) -> Iterator[Pixels]:
    return iter([array] if axis is None else np.moveaxis(array, axis, 0))


def is_time_last(sides: tuple[int, ...], options: RecordingOptions, *, by_habit: bool = False) -> bool:
    """Of three axes. The frame size that was given settles it, or else that of a known sensor."""
    given = (options.size_wh_px[::-1],) if options.size_wh_px else ()
    for shapes in (given, KINECT_SHAPES, OTHER_SHAPES):
        if sides[1:] in shapes or sides[:2] in shapes:
            return sides[1:] not in shapes
    return by_habit


def check_size(origin: File | str, height: int, width: int, frames: int = 1) -> None:
    """Refuse a declared size before anything is allocated for it."""
    if min(height, width, frames) < 1:
        raise InputError(f"{origin}: is empty: it holds no frames")
    if max(height, width) > MAX_SIDE_PX:
        raise InputError(f"{origin}: declares {width}x{height} pixels; the limit is {MAX_SIDE_PX} a side")
    if frames > MAX_FRAMES:
        raise InputError(f"{origin}: declares {frames:,} frames; the limit is {MAX_FRAMES:,}")


def frames_bytes(height: int, width: int, frames: int) -> int:
    """What frames count for against a limit."""
    return frames * max(2 * height * width, _LEAST_FRAME_BYTES)


def check_unpacked(origin: File, unpacked_bytes: int, held_bytes: int | None, options: RecordingOptions) -> None:
    """Refuse what is far larger than it looks. Without `held_bytes`, only a limit that was set counts."""
    if options.max_bytes is not None and unpacked_bytes > options.max_bytes:
        raise InputError(
            f"{origin}: unpacks to {unpacked_bytes / 2**20:,.0f} MB; the limit is {options.max_bytes / 2**20:,.0f} MB"
        )
    if held_bytes is not None and unpacked_bytes > max(ANY_FILE_BYTES, MAX_COMPRESSION * held_bytes):
        raise InputError(
            f"{origin}: declares {unpacked_bytes / 2**30:,.1f} GB of frames and holds {held_bytes:,} bytes; over "
            f"{ANY_FILE_BYTES >> 30} GB, the limit is {MAX_COMPRESSION} times a file's size. "
            "If it is sound, save it uncompressed or in parts"
        )


@contextmanager
def reading(origin: File | str, advice: str = "") -> Iterator[None]:
    """Blame the file for what goes wrong inside: decoders raise nearly every kind of error on damaged input."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise InputError(f"{origin}: {error.strerror}") from error
        raise InputError(f"{origin}: is truncated or damaged ({error}){advice and '; ' + advice}") from error


@contextmanager
def importing(origin: File, extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"{origin}: reading it needs the `{extra}` extra ({error}); run `pip install 'depthid[{extra}]'`"
        ) from error
