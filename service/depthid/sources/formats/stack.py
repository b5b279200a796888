"""What every reader returns, and the size limits that all of them keep."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from depthid.domain.errors import InputError
from depthid.domain.frame import UnreadableFrame
from depthid.domain.geometry import Intrinsics

MAX_SIDE_PX = 4096
MAX_FRAMES = 10_000_000
MAX_LOADED_BYTES = 2 << 30  # for the formats that cannot be read a frame at a time


@dataclass(frozen=True, slots=True, eq=False)
class Image:
    """One frame as it was stored."""

    origin: str  # for messages: the file, and the frame's number if the file has several
    depth: NDArray[Any]  # (H, W), in the file's own type and unit
    body_index: NDArray[Any] | None = None
    time_s: float | None = None


@dataclass(frozen=True, slots=True)
class Stack:
    count: int
    images: Callable[[], Iterator[Image | UnreadableFrame]]  # each call starts from the first frame
    intrinsics: Intrinsics | None = None


def check_size(origin: Path | str, height: int, width: int, frames: int = 1) -> None:
    """Refuse a declared size before anything is allocated for it."""
    if min(height, width, frames) < 1:
        raise InputError(f"{origin}: holds no frames")
    if max(height, width) > MAX_SIDE_PX:
        raise InputError(f"{origin}: declares {width}x{height} pixels; the limit is {MAX_SIDE_PX} a side")
    if frames > MAX_FRAMES:
        raise InputError(f"{origin}: declares {frames:,} frames; the limit is {MAX_FRAMES:,}")
