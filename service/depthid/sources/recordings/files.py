"""A recording that is one file, and the body index that may lie beside it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from depthid.domain.errors import InputError
from depthid.domain.frame import UnreadableFrame
from depthid.sources.options import RecordingOptions
from depthid.sources.recordings import bags, names, native
from depthid.sources.recordings.arrays import open_arrays
from depthid.sources.recordings.containers import CONTAINERS
from depthid.sources.recordings.matroska import open_matroska
from depthid.sources.recordings.pictures import open_picture
from depthid.sources.recordings.raw import open_raw
from depthid.sources.recordings.stack import Image, Stack, reading
from depthid.sources.recordings.tiff import open_tiff
from depthid.sources.recordings.zipped import File, Member, size_of

AnyFile = TypeVar("AnyFile", bound=File)

_FRAME_READERS: dict[str, Callable[[File, RecordingOptions], Stack]] = {
    ".png": open_picture,
    ".pgm": open_picture,
    ".tif": open_tiff,
    ".tiff": open_tiff,
    ".raw": open_raw,
    **dict.fromkeys(CONTAINERS, open_arrays),
}
_RECORDING_READERS: dict[str, Callable[[Path, RecordingOptions], Stack]] = {
    native.SUFFIX: native.open_native,
    ".mkv": open_matroska,
    **dict.fromkeys(bags.SUFFIXES, bags.open_bag),
}
ZIP = ".zip"
FRAME_SUFFIXES = tuple(_FRAME_READERS)  # of files that may be one frame among many
SUFFIXES = (*_RECORDING_READERS, *FRAME_SUFFIXES, ZIP)
_COLOUR = (".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".ppm", ".mp4", ".avi", ".mov")


def open_file(path: File, options: RecordingOptions) -> Stack:
    suffix = path.suffix.lower()
    with reading(path):
        if size_of(path) == 0:
            raise InputError(f"{path}: is empty")
        if suffix in _FRAME_READERS:
            return _FRAME_READERS[suffix](path, options)
        if isinstance(path, Member) and suffix in SUFFIXES:
            raise InputError(f"{path}: cannot be read inside a zip; unzip it first")
        if isinstance(path, Path) and suffix in _RECORDING_READERS:
            return _RECORDING_READERS[suffix](path, options)
    if path.name.lower().endswith(".bag.active"):
        raise InputError(f"{path}: is a bag whose recording was cut short; run `rosbag reindex`, then name it .bag")
    cause = "is a colour format, which cannot hold depth" if suffix in _COLOUR else "is not a known format"
    raise InputError(f"{path}: {cause}; depthid reads {', '.join(SUFFIXES)} and folders of frames")


def readable_files(folder: AnyFile, wanted: Callable[[str], bool] = bool) -> list[AnyFile]:
    """The files that have a reader and a `wanted` name, less hidden ones such as macOS's `._` twins."""
    with reading(folder):
        named = (path for path in folder.iterdir() if wanted(path.name) and path.name[0] != ".")
        return sorted((path for path in named if path.suffix.lower() in SUFFIXES and path.is_file()), key=str)  # type: ignore[misc]


def open_with_body_index(path: File, options: RecordingOptions) -> Stack:
    """`walk_depth.npy` takes its body index from `walk_mask.npy`, `walk.body_index.npy` and the like."""
    depth = open_file(path, options)
    if path.suffix.lower() not in FRAME_SUFFIXES or names.says_body_index(path.stem):
        return depth
    masks = readable_files(path.parent, names.says_body_index)
    beside = [other for other in masks if names.subject(other.stem) == names.subject(path.stem)]
    beside = [other for other in beside if other.suffix.lower() in FRAME_SUFFIXES]
    if not beside:
        return depth
    bodies = open_file(beside[0], options)
    if bodies.count != depth.count:
        raise InputError(f"{beside[0]}: has {bodies.count} frames of body index for {depth.count} frames of depth")

    def images() -> Iterator[Image | UnreadableFrame]:
        for image, body in zip(depth.images(), bodies.images(), strict=True):
            if isinstance(image, UnreadableFrame):
                yield image
            else:
                yield body if isinstance(body, UnreadableFrame) else replace(image, body_index=body.pixels)

    return replace(depth, images=images)
