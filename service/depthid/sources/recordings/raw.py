"""Headerless files: one frame, or several in a row."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from depthid.domain.errors import InputError
from depthid.sources.options import RecordingOptions
from depthid.sources.recordings.pictures import mend_byte_order
from depthid.sources.recordings.stack import KINECT_SHAPES, OTHER_SHAPES, Image, Pixels, Stack, check_size, reading
from depthid.sources.recordings.zipped import File, size_of

_TYPES = [np.dtype(code) for code in ("<u2", "<f4", "<i4", "<f8", ">f4")]  # likeliest first
_SAMPLE_BYTES, _BYTES_A_SAMPLE, _MOST_SAMPLES = 512, 3000, 256
_GOLDEN_RATIO = (5**0.5 - 1) / 2
_USUAL_WIDTHS = sorted({width for _, width in KINECT_SHAPES + OTHER_SHAPES})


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
            is_checked = False
            for index in range(count):
                pixels = np.frombuffer(file.read(frame_bytes), dtype).reshape(height, width)
                pixels = mend_byte_order(pixels) if dtype.itemsize == 2 else pixels
                if not is_checked and (is_checked := bool((pixels > 0).any())):
                    _check_rows(path, pixels)
                yield Image(f"{path}, frame {index}" if count > 1 else str(path), pixels)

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
        for number in range(min(_MOST_SAMPLES, size // _BYTES_A_SAMPLE + 1)):
            # Even steps could fall on the same blank row of every frame.
            file.seek(int(number * _GOLDEN_RATIO % 1 * size) // 8 * 8)
            blocks.append(file.read(_SAMPLE_BYTES))
    sample = b"".join(blocks)
    if not any(sample):  # blank, so only the size can tell
        return next((dtype for dtype in _TYPES for h, w in shapes if size == dtype.itemsize * h * w), _TYPES[0])
    return next((dtype for dtype in _TYPES if _is_smooth(sample, dtype)), _TYPES[0])


def _check_rows(path: File, pixels: Pixels) -> None:
    """Read at the wrong width, each row is a piece of the picture that has nothing to do with the row above."""
    height, width = pixels.shape
    values = pixels.ravel()

    def share_of_edges(row_length: int) -> float:
        above, below = values[:-row_length:61], values[row_length::61]
        with np.errstate(all="ignore"):
            above, below = (np.nan_to_num(each.astype(np.float32), posinf=0).clip(0) for each in (above, below))
            return int(np.count_nonzero(np.abs(below - above) > 0.1 * above)) / max(1, int(np.count_nonzero(above)))

    if values.size < 50_000 or (as_given := share_of_edges(width)) < 0.25:
        return
    likeliest = min((height, *_USUAL_WIDTHS), key=share_of_edges)
    if 2.5 * share_of_edges(likeliest) < as_given:
        raise InputError(
            f"{path}: its rows do not line up as {width}x{height}; they seem to be {likeliest} pixels wide, "
            f"so give --size {likeliest}x{width if likeliest == height else 'HEIGHT'}"
        )


def _is_smooth(sample: bytes, dtype: np.dtype[Any]) -> bool:
    with np.errstate(all="ignore"):
        values = np.frombuffer(sample, dtype, len(sample) // dtype.itemsize).astype(np.float64)
        values[~np.isfinite(values) | (values == 65535) | (values == -1)] = 0
        left, right = values[:-1], values[1:]
        alike = (left > 0.01) & (left < 1e6) & (np.abs(right - left) < 0.1 * left)
    return bool(2 * np.count_nonzero(alike) > np.count_nonzero((left != 0) | (right != 0)))
