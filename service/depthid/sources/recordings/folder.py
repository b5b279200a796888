"""A folder with a file per frame, among whatever else was saved there."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from depthid.domain.errors import InputError
from depthid.domain.frame import UnreadableFrame
from depthid.sources.recordings import names
from depthid.sources.recordings.files import SUFFIXES, open_file, readable_files
from depthid.sources.recordings.stack import Image, Stack, reading
from depthid.sources.recordings.units import why_not_depth


def open_folder(folder: Path) -> Stack:
    with reading(folder):
        subfolders = sorted(path for path in folder.iterdir() if path.is_dir())
    streams = _streams(folder)
    depth_folders = [path for path in subfolders if path.name.lower() == "depth"]
    frames = _depth_frames(folder, _streams(depth_folders[0]) if depth_folders else streams)

    masks = [files for name, files in streams.items() if names.says_body_index(name) and files != frames]
    masks += [files for path in subfolders if names.says_body_index(path.name) for files in _streams(path).values()]
    bodies = _pair(frames, max(masks, key=len, default=[]))

    def images() -> Iterator[Image | UnreadableFrame]:
        for path in frames:
            try:
                image = _read_frame(path)
                yield replace(image, body_index=_read_frame(bodies[path]).pixels) if path in bodies else image
            except InputError as error:
                yield UnreadableFrame(str(error))

    return Stack(len(frames), images)


def _read_frame(path: Path) -> Image:
    stack = open_file(path)
    if stack.count > 1 or stack.intrinsics:
        raise InputError(f"{path}: is a whole recording, not one frame; name the file instead of its folder")
    image = next(stack.images())
    if isinstance(image, UnreadableFrame):
        raise InputError(image.error)
    return image


def _streams(folder: Path) -> dict[str, list[Path]]:
    """The folder's files, grouped by the pattern of their names, each group in natural order."""
    streams = defaultdict(list)
    for path in sorted(readable_files(folder), key=lambda path: names.numbers(path.name)):
        streams[names.series(path.name)].append(path)
    return streams


def _why_no_frame(path: Path) -> str | None:
    try:
        return why_not_depth(_read_frame(path))
    except InputError as error:
        return str(error)


def _why_no_frames(files: list[Path]) -> str | None:
    """Judge a stream by a few of its files, so that a bad frame or two does not disqualify it."""
    samples = files[:: max(1, len(files) // 5)]
    return _why_no_frame(samples[0]) if all(map(_why_no_frame, samples)) else None


def _depth_frames(folder: Path, streams: dict[str, list[Path]]) -> list[Path]:
    if not streams:
        raise InputError(f"{folder}: is empty of depth frames: it holds no {', '.join(SUFFIXES[1:])} files")
    if len(streams) == 1:
        return next(iter(streams.values()))
    errors = {name: _why_no_frames(files) for name, files in streams.items()}
    chosen = [name for name in streams if not errors[name]]
    if not chosen:
        raise InputError(errors[max(streams, key=lambda name: (names.says_depth(name), len(streams[name])))])
    chosen = names.prefer(chosen, names.may_be_depth, lambda name: "#" in name)
    longest = max(len(streams[name]) for name in chosen)
    chosen = names.prefer(chosen, lambda name: 2 * len(streams[name]) > longest, names.says_depth)
    if len(chosen) > 1:
        raise InputError(
            f"{folder}: holds several series of frames ({', '.join(chosen[:5])}); give each its own folder"
        )
    return streams[chosen[0]]


def _pair(frames: list[Path], masks: list[Path]) -> dict[Path, Path]:
    """Each frame's body index: the one with its number or, where the numbers are times, the one in its place."""
    by_number = {names.numbers(path.stem): path for path in masks}
    pairs = {path: mask for path in frames if (mask := by_number.get(names.numbers(path.stem)))}
    return dict(zip(frames, masks, strict=True)) if len(pairs) < len(frames) == len(masks) else pairs
