"""What every reader returns, and the size limits that all of them keep."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from numpy.typing import NDArray

from depthid.domain.errors import InputError
from depthid.domain.frame import UnreadableFrame
from depthid.domain.geometry import Intrinsics

MAX_SIDE_PX = 4096
MAX_FRAMES = 10_000_000
MAX_LOADED_BYTES = 2 << 30  # for what cannot be read a frame at a time
KINECT_SHAPES = ((424, 512), (480, 640), (240, 320))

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
    count: int
    images: Callable[[], Iterator[Image | UnreadableFrame]]  # each call starts from the first frame
    intrinsics: Intrinsics | None = None  # these two are known only in depthid's own format
    fps: float | None = None


def check_size(origin: Path | str, height: int, width: int, frames: int = 1) -> None:
    """Refuse a declared size before anything is allocated for it."""
    if min(height, width, frames) < 1:
        raise InputError(f"{origin}: is empty: it holds no frames")
    if max(height, width) > MAX_SIDE_PX:
        raise InputError(f"{origin}: declares {width}x{height} pixels; the limit is {MAX_SIDE_PX} a side")
    if frames > MAX_FRAMES:
        raise InputError(f"{origin}: declares {frames:,} frames; the limit is {MAX_FRAMES:,}")


@contextmanager
def reading(origin: Path | str) -> Iterator[None]:
    """Blame the file for what goes wrong inside: decoders raise nearly every kind of error on damaged input."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise InputError(f"{origin}: {error.strerror}") from error
        raise InputError(f"{origin}: is truncated or damaged ({error})") from error
