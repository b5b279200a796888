"""Frames that a program already holds, or makes one at a time."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sized
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from depthid.domain.errors import InputError
from depthid.domain.frame import Frame, UnreadableFrame
from depthid.sources.options import RecordingOptions
from depthid.sources.recordings.recording import Recording
from depthid.sources.recordings.stack import Image, Pixels, Stack, check_size, is_time_last
from depthid.sources.recordings.times import usual_fps

NAME = "frames"  # stands where a file's name would in messages
_TIMED_FRAMES = 16


def open_frames(frames: Iterable[Any], options: RecordingOptions) -> Recording:
    """Each item is (H, W) depth, a tuple of its time in seconds, the depth and perhaps a body index, or a `Frame`."""
    if hasattr(frames, "__array__") and len(shape := getattr(frames, "shape", ())) in (2, 3):
        if len(shape) == 2:
            frames = [frames]
        elif is_time_last(tuple(shape), options):
            frames = np.moveaxis(np.asarray(frames), 2, 0)
    if not isinstance(frames, Iterable) or isinstance(frames, bytes):
        raise InputError(f"a recording is a path, an array or an iterable of frames, not {type(frames).__name__}")

    if isinstance(frames, Sized) and not isinstance(frames, Iterator):
        first = next(iter(frames), None)
        timed = itertools.islice(_images(frames), _TIMED_FRAMES)
        fps = usual_fps([image.time_s or 0 for image in timed if isinstance(image, Image)])
        stack = Stack(len(frames), lambda: _images(frames), fps=fps)
    else:
        rest = iter(frames)
        first = next(rest, None)
        items = itertools.chain([] if first is None else [first], rest)
        passes = list(itertools.tee(_images(items)))  # one to find the size and the unit, and one to use
        stack = Stack(0, lambda: _next_pass(passes))
    if isinstance(first, Frame):
        stack = replace(stack, intrinsics=first.intrinsics, mm_per_unit=1)
    recording = Recording(Path(NAME), options, stack)
    recording.require_intrinsics()
    return recording


def _next_pass(passes: list[Iterator[Image | UnreadableFrame]]) -> Iterator[Image | UnreadableFrame]:
    if not passes:
        raise InputError(f"{NAME}: an iterator can be read only once; give a list or an array")
    return passes.pop()


def _images(frames: Iterable[Any]) -> Iterator[Image | UnreadableFrame]:
    return itertools.starmap(to_image, enumerate(frames))


def to_image(index: int, item: Any) -> Image | UnreadableFrame:
    origin = f"{NAME}[{index}]"
    if isinstance(item, UnreadableFrame):
        return item
    if isinstance(item, Frame):
        item = (item.captured_at_s, item.depth_mm, item.body_index)
    time_s, depth, body_index = (
        (*item, None)[:3] if isinstance(item, tuple) and len(item) in (2, 3) else (None, item, None)
    )
    try:
        if time_s is not None and not math.isfinite(time_s := float(time_s)):
            raise InputError(f"{origin}: its time is {time_s}")
        return Image(
            origin, _pixels(origin, depth), None if body_index is None else _pixels(origin, body_index), time_s
        )
    except (TypeError, ValueError) as error:
        return UnreadableFrame(f"{origin}: is not an array, or a time in seconds and an array ({error})")
    except InputError as error:
        return UnreadableFrame(str(error))


def _pixels(origin: str, given: Any) -> Pixels:
    pixels = np.asarray(given).squeeze().copy()  # a camera's library may fill the same memory again
    if pixels.ndim != 2 or pixels.dtype.kind not in "buif":
        raise InputError(f"{origin}: is {pixels.dtype} of shape {pixels.shape}; a frame is numbers of shape (H, W)")
    check_size(origin, *pixels.shape)
    return pixels
