"""From a path to the reader that it needs."""

from dataclasses import replace
from pathlib import Path

from depthid.domain.errors import InputError
from depthid.sources.options import RecordingOptions
from depthid.sources.recordings import bags
from depthid.sources.recordings.arrays import open_arrays
from depthid.sources.recordings.containers import CONTAINERS
from depthid.sources.recordings.files import ZIP, open_with_body_index, readable_files
from depthid.sources.recordings.folder import open_folder
from depthid.sources.recordings.stack import Stack, check_unpacked, reading
from depthid.sources.recordings.zipped import zip_root


def open_stack(path: Path, options: RecordingOptions) -> Stack:
    """`path` may lead inside a file, as in `people.h5/ada/walk` and `walks.zip/ada`."""
    with reading(path):
        if path.is_dir():
            return _open_directory(path, options)
        file = next((each for each in (path, *path.parents) if each.is_file()), None)
        if file and file.suffix.lower() == ZIP:
            return _open_zip(file, path.relative_to(file).as_posix(), options)
        if file == path:
            return open_with_body_index(path, options)
        if file and file.suffix.lower() in CONTAINERS:
            return open_arrays(file, options, path.relative_to(file).as_posix())
        raise InputError(f"{path}: is not a file or a folder" if path.exists() else f"{path}: no such file or folder")


def _open_directory(path: Path, options: RecordingOptions) -> Stack:
    parts = [file for file in path.iterdir() if file.name.removesuffix(".zstd").endswith((".db3", ".mcap"))]
    if parts and (path / bags.METADATA).is_file():
        return bags.open_bag(path, options)
    if len(parts) == 1 and parts == readable_files(path):  # a recorder that was killed leaves no metadata
        return bags.open_bag(parts[0], options)
    return open_folder(path, options)


def _open_zip(path: Path, inside: str, options: RecordingOptions) -> Stack:
    root = zip_root(path)
    member = root / inside
    if not (member.is_dir() or member.is_file()):
        raise InputError(f"{path}: holds nothing named {inside!r}")
    held_bytes = path.stat().st_size
    check_unpacked(path, sum(entry.file_size for entry in root.files.values()), held_bytes, options)
    # Zipping a folder, or a single file, wraps it.
    while member.is_dir() and len(children := list(member.iterdir())) == 1:
        member = children[0]
    stack = open_folder(member, options) if member.is_dir() else open_with_body_index(member, options)
    return replace(stack, held_bytes=held_bytes)
