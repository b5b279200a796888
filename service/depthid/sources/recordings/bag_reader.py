"""The messages of a ROS 1 or ROS 2 bag, through rosbags."""

import bz2
import functools
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from depthid.domain.errors import InputError
from depthid.sources.recordings.stack import importing, reading

MAX_CHUNK_BYTES = 256 << 20  # recorders write about 1 MB, or one large message
_MENDERS = {".bag": "`rosbag reindex`", ".db3": "sqlite3's `.recover`", ".mcap": "`mcap recover`"}


class Bag:
    def __init__(self, reader: Any, types: Any, is_ros1: bool) -> None:
        self._reader, self._types, self._is_ros1 = reader, types, is_ros1

    def topics(self, *kinds: str) -> list[str]:
        return sorted({each.topic for each in self._reader.connections if each.msgtype in kinds and each.msgcount})

    def count(self, topic: str) -> int:
        return sum(each.msgcount for each in self._reader.connections if each.topic == topic)

    def raw(self, topic: str) -> Iterator[tuple[str, float, bytes]]:
        """Each message's type, the time at which it was recorded, and its bytes."""
        connections = [each for each in self._reader.connections if each.topic == topic]
        with closing(self._reader.messages(connections)) as messages:
            yield from ((connection.msgtype, time_ns / 1e9, content) for connection, time_ns, content in messages)

    def parse(self, kind: str, content: bytes) -> Any:
        if not self._is_ros1:
            return self._types.deserialize_cdr(content, kind)
        # Not `deserialize_ros1`, which refuses the bytes that RealSense adds after an image.
        definition = self._types.get_msgdef(kind)
        return definition.deserialize_ros1(content, 0, definition.cls, self._types)[0]

    def messages(self, topic: str) -> Iterator[Any]:
        return (self.parse(kind, content) for kind, _, content in self.raw(topic))


class _UriSafePath(type(Path())):  # type: ignore[misc]
    """rosbags formats a path into SQLite's URI as it is, so a `#` or a `%` in it would name another file."""

    def __format__(self, _: str) -> str:
        return quote(self.as_posix(), safe="/:")


@contextmanager
def opened_bag(path: Path) -> Iterator[Bag]:
    with importing(path, "ros"):
        from rosbags import rosbag1, rosbag2
    is_ros1 = path.is_file() and path.suffix.lower() == ".bag"
    if path.suffix.lower() == ".mcap":
        _check_profile(path)
    suffixes = [file.suffix.lower() for file in (path.iterdir() if path.is_dir() else [path])]
    mender = next(filter(None, map(_MENDERS.get, suffixes)), "`ros2 bag reindex`")
    advice = f"if the recording was cut short, {mender} may save its frames"
    with reading(path, advice), rosbag1.Reader(path) if is_ros1 else rosbag2.Reader(_UriSafePath(path)) as reader:
        for file in path.glob("*.db3") if path.is_dir() else [path] * (path.suffix == ".db3"):
            _check_last_page(file)
        yield Bag(reader, _types(is_ros1), is_ros1)


def _check_profile(mcap: Path) -> None:
    """rosbags reads only ROS 2's, and its refusal of the others would pass for damage."""
    with reading(mcap), mcap.open("rb") as file:
        start = file.read(64)
    length = int.from_bytes(start[17:21], "little")
    if start.startswith(b"\x89MCAP") and len(start) >= 21 + length and (profile := start[21 : 21 + length]) != b"ros2":
        kind = "ROS 1's messages; give the .bag that it was made from" if profile == b"ros1" else "no ROS 2 messages"
        raise InputError(f"{mcap}: only ROS 2's MCAP is read, and this holds {kind}")


def _check_last_page(database: Path) -> None:
    """SQLite fills a page that was cut short with zeros, which would pass for depth."""
    with database.open("rb") as file:
        page_bytes = int.from_bytes(file.read(18)[16:])
    if database.stat().st_size % (1 << 16 if page_bytes == 1 else page_bytes):
        raise ValueError("it ends in the middle of a page")


def limit_chunks(path: Path) -> None:
    """From now on, in this process. rosbags unpacks a chunk whole, whatever size it turns out to have."""
    with importing(path, "ros"):
        from lz4.frame import LZ4FrameDecompressor  # type: ignore[import-untyped]
        from rosbags.rosbag1.reader import decompressors
        from rosbags.rosbag2 import storage_mcap

    def limited(make: Callable[[], Any]) -> Callable[..., bytes]:
        def unpack(packed: bytes, *_: int) -> bytes:
            content: bytes = make().decompress(packed, MAX_CHUNK_BYTES + 1)
            if len(content) > MAX_CHUNK_BYTES:
                raise ValueError(f"a chunk unpacks to over {MAX_CHUNK_BYTES >> 20} MB")
            return content

        return unpack

    decompressors.update(bz2=limited(bz2.BZ2Decompressor), lz4=limited(LZ4FrameDecompressor))
    storage_mcap.DECOMPRESSORS.update(
        lz4=limited(LZ4FrameDecompressor), zstd=limited(vars(storage_mcap)["zstd"].ZstdDecompressor)
    )


@functools.cache
def _types(is_ros1: bool) -> Any:
    """The standard ones, so that nothing is built from the definitions that a bag brings."""
    from rosbags.typesys import Stores, get_typestore

    return get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_HUMBLE)
