"""Headerless files: one frame, or several in a row."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from depthid.domain.errors import InputError
from depthid.sources.options import RecordingOptions
from depthid.sources.recordings.pictures import mend_byte_order
from depthid.sources.recordings.stack import KINECT_SHAPES, Image, Stack, check_size, reading
from depthid.sources.recordings.zipped import File, size_of

_TYPES = [np.dtype(code) for code in ("<u2", "<f4", "<i4", "<f8", ">f4")]  # likeliest first
_SAMPLES, _SAMPLE_BYTES = 64, 2048


def open_raw(path: File, options: RecordingOptions) -> Stack:
    size = size_of(path)
    shape = _given_shape(path, options)
    dtype = _pixel_type(path, size, [shape] if shape else list(KINECT_SHAPES))
    height, width = shape or _kinect_shape(path, size, dtype)
    check_size(path, height, width)
    frame_bytes = dtype.itemsize * height * width
    count, rest = divmod(size, frame_bytes)
    if rest:
        raise InputError(f"{path}: is truncated: {size:,} bytes are not whole {dtype.name} frames of {width}x{height}")
    check_size(path, height, width, count)

    def images() -> Iterator[Image]:
        with reading(path), path.open("rb") as file:
            for index in range(count):
                pixels = np.frombuffer(file.read(frame_bytes), dtype).reshape(height, width)
                origin = f"{path}, frame {index}" if count > 1 else str(path)
                yield Image(origin, mend_byte_order(pixels) if dtype.itemsize == 2 else pixels)

    return Stack(count, images)


def _given_shape(path: File, options: RecordingOptions) -> tuple[int, int] | None:
    if options.size_wh_px:
        return options.size_wh_px[::-1]
    named = re.search(r"(\d+)[x×](\d+)", path.name, re.IGNORECASE)
    return (int(named[2]), int(named[1])) if named else None


def _kinect_shape(path: File, size: int, dtype: np.dtype[Any]) -> tuple[int, int]:
    for height, width in KINECT_SHAPES:
        if size == dtype.itemsize * height * width:
            return height, width
    raise InputError(
        f"{path}: has no header, and {size:,} bytes are not one Kinect frame; "
        "unless it is truncated, give --size WxH or put the size in its name, as in walk_512x424.raw"
    )


def _pixel_type(path: File, size: int, shapes: list[tuple[int, int]]) -> np.dtype[Any]:
    """Depth is smooth along a row, and read as the wrong type it is not."""
    with path.open("rb") as file:
        blocks = []
        for offset in range(0, size, max(_SAMPLE_BYTES, size // _SAMPLES // 8 * 8)):
            file.seek(offset)
            blocks.append(file.read(_SAMPLE_BYTES))
    sample = b"".join(blocks)
    if not any(sample):  # blank, so only the size can tell
        return next((dtype for dtype in _TYPES for h, w in shapes if size == dtype.itemsize * h * w), _TYPES[0])
    return next((dtype for dtype in _TYPES if _is_smooth(sample, dtype)), _TYPES[0])


def _is_smooth(sample: bytes, dtype: np.dtype[Any]) -> bool:
    with np.errstate(all="ignore"):
        values = np.frombuffer(sample, dtype, len(sample) // dtype.itemsize).astype(np.float64)
        values[~np.isfinite(values) | (values == 65535) | (values == -1)] = 0
        left, right = values[:-1], values[1:]
        alike = (left > 0.01) & (left < 1e6) & (np.abs(right - left) < 0.1 * left)
    return bool(2 * np.count_nonzero(alike) > np.count_nonzero((left != 0) | (right != 0)))
