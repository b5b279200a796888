"""depthid's own format: one file that is only ever appended to, so that a kill costs at most the last frame.

After the signature come blocks: a marker, a length, a CRC-32 and a MessagePack body. The first is the header, and
each of the others is a frame. A key frame does not depend on the one before it, so damage ends at the next one.
"""

import contextlib
import os
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, Self

import msgspec
import numpy as np

from depthid.domain.arrays import Depth
from depthid.domain.errors import InputError
from depthid.domain.frame import Frame, UnreadableFrame
from depthid.domain.geometry import Intrinsics
from depthid.sources.options import RecordingOptions
from depthid.sources.recordings.codec import PackedDepth, pack_bytes, pack_depth, unpack_bytes, unpack_depth
from depthid.sources.recordings.stack import Image, Stack, check_size, reading
from depthid.sources.recordings.times import usual_fps

SUFFIX = ".depthid"
FORMAT_VERSION = 1
KEY_FRAME_EVERY = 60  # higher: smaller files, and more frames lost to one damaged byte

_SIGNATURE = b"\x89depthid\r\n"
_MARKER = b"\xd3\x1d\xb1\x0c"
_BLOCK = struct.Struct("<4sII")
_MAX_BLOCK_BYTES = 64 << 20
_SEARCH_BYTES = 1 << 20


class _Versioned(msgspec.Struct):
    format_version: int


class _Header(_Versioned):
    height: int
    width: int
    intrinsics: Intrinsics


class _Record(msgspec.Struct, array_like=True):
    time_s: float
    is_key: bool
    depth: PackedDepth
    body_index: bytes | None


class RecordingWriter:
    """Writes frames of one size and camera to a new file, which only its owner can read."""

    def __init__(self, path: Path, *, one_key_frame: bool = False) -> None:
        """`one_key_frame` saves space in a file that can be made again if it is damaged."""
        if path.suffix.lower() != SUFFIX:
            raise InputError(f"{path}: a recording's name must end in {SUFFIX}")
        self.path = path
        self.frames = 0
        self._one_key_frame = one_key_frame
        self._header: _Header | None = None
        self._previous_mm: Depth = np.zeros((0, 0), np.uint16)
        with self._writing():
            self._file = open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115

    def write(self, frame: Frame) -> None:
        height, width = frame.depth_mm.shape
        header = _Header(FORMAT_VERSION, height, width, frame.intrinsics)
        if self._header not in (None, header):
            raise InputError(f"{self.path}: the sensor's frame size or intrinsics changed at frame {self.frames}")
        is_key = self.frames == 0 if self._one_key_frame else self.frames % KEY_FRAME_EVERY == 0
        depth = pack_depth(frame.depth_mm, np.zeros_like(frame.depth_mm) if is_key else self._previous_mm)
        body_index = None if frame.body_index is None else pack_bytes(frame.body_index)
        block = _block(_Record(float(frame.captured_at_s), is_key, depth, body_index))
        with self._writing():
            self._file.write(block if self._header else _SIGNATURE + _block(header) + block)
            self._file.flush()
            if is_key:
                os.fsync(self._file.fileno())
        self._header, self._previous_mm = header, frame.depth_mm.copy()
        self.frames += 1

    def close(self) -> None:
        """A recording without frames is removed."""
        try:
            with self._writing():
                self._file.close()
        finally:
            if not self.frames:
                self.path.unlink(missing_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            kept = f"; the first {self.frames:,} frames are kept" if self.frames else ""
            raise InputError(f"{self.path}: {error.strerror}{kept}") from error


def _block(content: msgspec.Struct) -> bytes:
    body = msgspec.msgpack.encode(content)
    return _BLOCK.pack(_MARKER, len(body), zlib.crc32(body)) + body


def _offsets(file: BinaryIO) -> Iterator[int]:
    """Where each block starts, found without reading the bodies. A stretch of damage counts as one block."""
    offset, size = len(_SIGNATURE), file.seek(0, os.SEEK_END)
    while offset < size:
        yield offset
        file.seek(offset)
        marker, length, _ = _BLOCK.unpack(file.read(_BLOCK.size).ljust(_BLOCK.size))
        end = offset + _BLOCK.size + length
        file.seek(end)
        if marker == _MARKER and (end == size or file.read(len(_MARKER)) == _MARKER):
            offset = end
        else:
            offset = _next_marker(file, offset + 1, size)
            if marker == _MARKER and end < offset:
                yield end  # the damage is in the next block's marker, or that block was cut short


def _next_marker(file: BinaryIO, start: int, size: int) -> int:
    for offset in range(start, size, _SEARCH_BYTES):
        file.seek(offset)
        if (found := file.read(_SEARCH_BYTES + len(_MARKER)).find(_MARKER)) >= 0:
            return offset + found
    return size


def _body(file: BinaryIO, offset: int) -> bytes:
    file.seek(offset)
    _, length, checksum = _BLOCK.unpack(file.read(_BLOCK.size))
    body = file.read(min(length, _MAX_BLOCK_BYTES))
    if zlib.crc32(body) != checksum:
        raise ValueError("wrong checksum")
    return body


def _record(file: BinaryIO, offset: int) -> _Record:
    return msgspec.msgpack.decode(_body(file, offset), type=_Record)


def _read_header(path: Path, file: BinaryIO) -> _Header:
    if file.read(len(_SIGNATURE)) != _SIGNATURE:
        raise InputError(f"{path}: is not a depthid recording")
    body = _body(file, len(_SIGNATURE))
    version = msgspec.msgpack.decode(body, type=_Versioned).format_version
    if version > FORMAT_VERSION:
        raise InputError(f"{path}: recording format {version} is newer than this depthid reads; upgrade depthid")
    return msgspec.msgpack.decode(body, type=_Header)


def _usual_fps(file: BinaryIO, offsets: list[int]) -> float | None:
    times_s = []
    for offset in offsets[:16]:
        with contextlib.suppress(ValueError, struct.error, msgspec.DecodeError):
            times_s.append(_record(file, offset).time_s)
    return usual_fps(times_s)


def open_native(path: Path, options: RecordingOptions) -> Stack:
    with path.open("rb") as file:
        header = _read_header(path, file)
        offsets = list(_offsets(file))[1:]
        fps = _usual_fps(file, offsets)
    check_size(path, header.height, header.width, len(offsets))
    return Stack(
        len(offsets),
        lambda: _images(path, (header.height, header.width), offsets),
        header.intrinsics,
        fps,
        is_native=True,
    )


def _images(path: Path, shape: tuple[int, int], offsets: list[int]) -> Iterator[Image | UnreadableFrame]:
    previous_mm: Depth | None = None
    with reading(path), path.open("rb") as file:
        for index, offset in enumerate(offsets):
            origin = f"{path}, frame {index}"
            try:
                with reading(origin):
                    record = _record(file, offset)
                    if record.is_key:
                        previous_mm = np.zeros(shape, np.uint16)
                    if previous_mm is None:
                        raise InputError(f"{origin}: depends on a damaged frame before it")
                    previous_mm = unpack_depth(record.depth, previous_mm)
                    packed = record.body_index
                    body_index = None if packed is None else unpack_bytes(packed, previous_mm.size).reshape(shape)
            except InputError as error:
                previous_mm = None
                yield UnreadableFrame(str(error))
            else:
                # A copy, because the next frame is built on this one whatever the reader does to it.
                yield Image(origin, previous_mm.copy(), body_index, record.time_s)
