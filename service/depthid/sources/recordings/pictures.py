"""PNG and PGM."""

import re
import struct

import cv2
import numpy as np

from depthid.domain.errors import InputError
from depthid.sources.options import MAX_SIDE_PX, RecordingOptions
from depthid.sources.recordings.stack import Image, Pixels, Stack, check_size, reading
from depthid.sources.recordings.zipped import File, size_of

PNG_START = b"\x89PNG\r\n\x1a\n"
_PNG_COLOUR_TYPES = (2, 3, 4, 6)
_GAP = rb"(?:\s|#[^\n]*\n)++"
_PGM_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?P([2356])" + (_GAP + rb"(\d{1,12})") * 3 + rb"\s")
_MAX_FILE_BYTES = 8 * MAX_SIDE_PX**2  # the largest frame, as text


class ColourError(InputError):
    def __init__(self, path: File | str) -> None:
        super().__init__(f"{path}: is a colour image, not depth; depth is 16-bit with one channel")


def read_picture(path: File) -> Pixels:
    """(H, W) uint8 or uint16 from a PNG or PGM, whichever the content says it is."""
    with reading(path):
        if size_of(path) > _MAX_FILE_BYTES:
            raise InputError(f"{path}: is too large for one frame; the limit is {_MAX_FILE_BYTES >> 20} MB")
        content = path.read_bytes()
        if content.startswith(PNG_START):
            return decode_png(path, content)
        if header := _PGM_HEADER.match(content):
            return _decode_pgm(path, content, header)
    raise InputError(f"{path}: is not a PNG or PGM image, or is truncated" if content else f"{path}: is empty")


def decode_png(path: File | str, content: bytes) -> Pixels:
    width, height, _, colour_type = struct.unpack_from(">IIBB", content, 16)
    check_size(path, height, width)
    if colour_type in _PNG_COLOUR_TYPES:
        raise ColourError(path)
    # Without this check libpng prints a complaint of its own.
    complete = content.rfind(b"IEND") > 0
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_ANYDEPTH) if complete else None
    if pixels is None:
        raise InputError(f"{path}: is truncated or damaged")
    return pixels


def _decode_pgm(path: File, content: bytes, header: re.Match[bytes]) -> Pixels:
    kind, width, height, largest = map(int, header.groups())
    check_size(path, height, width)
    if kind in (3, 6):
        raise ColourError(path)
    dtype = np.dtype(">u2" if largest > 255 else "u1")
    body = content[header.end() :]
    if kind == 2:
        values = np.array(re.sub(rb"#.*", b"", body).split(), np.int64)
        if not ((values >= 0) & (values <= min(largest, 65535))).all():
            raise InputError(f"{path}: has values outside the range that its header declares")
    else:
        if header[0].endswith(b"\r") and len(body) > height * width * dtype.itemsize:
            body = body.removeprefix(b"\n")
        values = np.frombuffer(body, dtype, len(body) // dtype.itemsize)
    if values.size < height * width:
        raise InputError(f"{path}: is truncated: {values.size:,} of {height * width:,} pixels")
    pixels = values[: height * width].reshape(height, width).astype(dtype.newbyteorder("="))
    return mend_byte_order(pixels) if kind == 5 else pixels


def mend_byte_order(pixels: Pixels) -> Pixels:
    """Many programs write PGM in the wrong byte order, which turns smooth surfaces into noise of tens of metres."""
    rows = pixels[::4]
    if rows.max() < 20_000:
        return pixels
    as_read, swapped = (np.abs(np.diff(sample.astype(np.int32))).sum() for sample in (rows, rows.byteswap()))
    return pixels.byteswap() if 3 * swapped < as_read else pixels


def open_picture(path: File, options: RecordingOptions) -> Stack:
    image = Image(str(path), read_picture(path))
    return Stack(1, lambda: iter([image]))
