"""A recording that is one file, and the body index that may lie beside it."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from depthid.domain.errors import InputError
from depthid.domain.frame import UnreadableFrame
from depthid.sources.recordings import names, native
from depthid.sources.recordings.arrays import open_arrays
from depthid.sources.recordings.containers import CONTAINERS
from depthid.sources.recordings.pictures import open_picture, open_raw
from depthid.sources.recordings.stack import Image, Stack, reading

_READERS = {
    native.SUFFIX: native.open_native,
    ".png": open_picture,
    ".pgm": open_picture,
    ".raw": open_raw,
} | dict.fromkeys(CONTAINERS, open_arrays)
SUFFIXES = tuple(_READERS)
_COLOUR = (".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".ppm", ".mp4", ".avi", ".mov")


def open_file(path: Path) -> Stack:
    suffix = path.suffix.lower()
    with reading(path):
        if path.stat().st_size == 0:
            raise InputError(f"{path}: is empty")
        if suffix not in _READERS:
            cause = "is a colour format, which cannot hold depth" if suffix in _COLOUR else "is not a known format"
            raise InputError(f"{path}: {cause}; depthid reads {', '.join(SUFFIXES)} and folders of frames")
        return _READERS[suffix](path)


def readable_files(folder: Path, wanted: Callable[[str], bool] = bool) -> list[Path]:
    """The files that have a reader and a `wanted` name, less hidden ones such as macOS's `._` twins."""
    with reading(folder), os.scandir(folder) as entries:
        paths = [Path(entry) for entry in entries if wanted(entry.name) and entry.name[0] != "." and entry.is_file()]
    return sorted(path for path in paths if path.suffix.lower() in _READERS)


def open_with_body_index(path: Path) -> Stack:
    """`walk_depth.npy` takes its body index from `walk_mask.npy`, `walk.body_index.npy` and the like."""
    depth = open_file(path)
    masks = readable_files(path.parent, names.says_body_index)
    beside = [other for other in masks if names.subject(other.stem) == names.subject(path.stem)]
    if not beside or names.says_body_index(path.stem) or depth.intrinsics:
        return depth
    bodies = open_file(beside[0])
    if bodies.count != depth.count:
        raise InputError(f"{beside[0]}: has {bodies.count} frames of body index for {depth.count} frames of depth")

    def images() -> Iterator[Image | UnreadableFrame]:
        for image, body in zip(depth.images(), bodies.images(), strict=True):
            if isinstance(image, UnreadableFrame):
                yield image
            else:
                yield body if isinstance(body, UnreadableFrame) else replace(image, body_index=body.pixels)

    return Stack(depth.count, images)
