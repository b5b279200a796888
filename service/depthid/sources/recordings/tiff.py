"""TIFF: one frame, or a page for each."""

import struct
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from depthid.domain.arrays import Bytes
from depthid.domain.errors import InputError
from depthid.domain.frame import UnreadableFrame
from depthid.sources.options import RecordingOptions
from depthid.sources.recordings.pictures import ColourError
from depthid.sources.recordings.stack import Image, Pixels, Stack, check_size, check_unpacked, frames_bytes, reading
from depthid.sources.recordings.zipped import File

TIFF_STARTS = (b"II*\0", b"MM\0*")
_WIDTH, _HEIGHT, _CHANNELS = 256, 257, 277  # tags
_INTEGERS = {3: "H", 4: "I", 16: "Q"}
_BATCH_PIXELS = 8 << 20  # OpenCV steps through the pages from the first at each call


def open_tiff(path: File, options: RecordingOptions) -> Stack:
    content = np.memmap(path, np.uint8, "r") if isinstance(path, Path) else np.frombuffer(path.read_bytes(), np.uint8)
    shapes = _page_shapes(path, content)
    count = len(shapes)
    check_unpacked(path, sum(frames_bytes(*shape, 1) for shape in shapes), content.size, options)
    batch = max(1, _BATCH_PIXELS // max(height * width for height, width in shapes))

    def images() -> Iterator[Image | UnreadableFrame]:
        for start in range(0, count, batch):
            end = min(count, start + batch)
            with reading(path):
                _, pages = cv2.imdecodemulti(content, cv2.IMREAD_UNCHANGED, None, (start, end))
            for index in range(start, end):
                origin = f"{path}, frame {index}" if count > 1 else str(path)
                is_read = index - start < len(pages)
                yield Image(origin, pages[index - start]) if is_read else UnreadableFrame(f"{origin}: is damaged")

    return Stack(count, images)


def decode_tiff(origin: str, content: bytes) -> Pixels:
    """Its first page."""
    stored = np.frombuffer(content, np.uint8)
    _page_shapes(origin, stored)
    pixels = cv2.imdecode(stored, cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise InputError(f"{origin}: is damaged")
    return pixels


def _page_shapes(path: File | str, content: Bytes) -> list[tuple[int, int]]:
    """OpenCV cannot tell a page's size without decoding it, and the limits must come first."""
    order = {b"II": "<", b"MM": ">"}.get(bytes(content[:2]))
    if order is None:
        raise InputError(f"{path}: is not a TIFF image")

    def number(code: str, offset: int) -> int:
        return int(struct.unpack_from(order + code, content.data, offset)[0])

    is_big = number("H", 2) == 43
    pointer, counter, word = ("Q", "Q", 8) if is_big else ("I", "H", 4)
    shapes: dict[int, tuple[int, int]] = {}  # by offset, so that a loop ends
    page = number(pointer, word)
    tags_read = 0
    while page and page not in shapes:
        first = page + struct.calcsize(counter)
        entries = range(first, first + number(counter, page) * (4 + 2 * word), 4 + 2 * word)
        if 12 * (tags_read := tags_read + len(entries)) > content.size:
            raise ValueError("its pages overlap")
        tags = {
            number("H", entry): number(_INTEGERS[kind], entry + 4 + word)
            for entry in entries
            if (kind := number("H", entry + 2)) in _INTEGERS
        }
        check_size(path, tags[_HEIGHT], tags[_WIDTH])
        if tags.get(_CHANNELS, 1) > 1:
            raise ColourError(path)
        shapes[page] = tags[_HEIGHT], tags[_WIDTH]
        page = number(pointer, entries.stop)
    return list(shapes.values())
