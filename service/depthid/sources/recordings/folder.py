"""A folder with a file per frame, among whatever else was saved there."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from depthid.domain.errors import InputError
from depthid.domain.frame import UnreadableFrame
from depthid.sources.options import RecordingOptions
from depthid.sources.recordings import names, time_lists, times
from depthid.sources.recordings.files import FRAME_SUFFIXES, open_file, readable_files
from depthid.sources.recordings.pictures import ColourError
from depthid.sources.recordings.stack import Image, Stack, reading
from depthid.sources.recordings.units import why_not_depth
from depthid.sources.recordings.zipped import File, Member

_DEPTH_FOLDER = re.compile(r"(raw|aligned)?[_ -]?depths?[_ -]?(0|raw|png|data|(image|img|frame|map)s?)?", re.IGNORECASE)


def open_folder(folder: File, options: RecordingOptions) -> Stack:
    with reading(folder):
        subfolders = sorted((path for path in folder.iterdir() if path.is_dir()), key=str)
    streams = _streams(folder)
    inner = _depth_folder(folder, subfolders, has_frames=any(len(files) > 1 for files in streams.values()))
    frames = _depth_frames(folder, _streams(inner) if inner else streams, options)

    masks = [files for name, files in streams.items() if names.says_body_index(name)]
    masks += [files for path in subfolders if names.says_body_index(path.name) for files in _streams(path).values()]
    masks = [files for files in masks if files != frames and not _are_in_colour(files, options)]
    timed = _in_order(frames)
    bodies = _pair(list(timed), list(_in_order(max(masks, key=len, default=[]))))
    places = [inner, folder] if inner else [folder, *[folder.parent] * _is_part(folder)]
    timed = _as_listed(timed, places, options)

    def images() -> Iterator[Image | UnreadableFrame]:
        for path, time_s in timed.items():
            try:
                image = _read_frame(path, options)
                body_index = _read_frame(bodies[path], options).pixels if path in bodies else image.body_index
                yield replace(image, body_index=body_index, time_s=time_s)
            except InputError as error:
                yield UnreadableFrame(str(error))

    return Stack(len(frames), images, fps=times.usual_fps([time_s or 0 for time_s in timed.values()]))


def _is_part(folder: File) -> bool:
    """Whether it is named as the depth of a recording is, which has other streams beside it."""
    return _DEPTH_FOLDER.fullmatch(folder.name) is not None


def _depth_folder(folder: File, subfolders: list[File], has_frames: bool) -> File | None:
    """The one called `depth` or, unless the folder has frames of its own, one like `depth_images`."""
    exact = [path for path in subfolders if path.name.lower() == "depth"]
    chosen = exact or [path for path in subfolders if _is_part(path) and not has_frames]
    if len(chosen) > 1:
        raise InputError(f"{folder}: has several folders of depth ({', '.join(p.name for p in chosen)}); name one")
    return chosen[0] if chosen else None


def _are_in_colour(files: list[File], options: RecordingOptions) -> bool:
    """Then they are a picture of a body index, or of a body, and no body index."""
    try:
        _read_frame(files[0], options)
    except InputError as error:
        return isinstance(error, ColourError)
    return False


def _read_frame(path: File, options: RecordingOptions) -> Image:
    if isinstance(path, Member) and path.suffix.lower() not in FRAME_SUFFIXES:
        raise InputError(f"{path}: cannot be read inside a zip; unzip it first")
    if path.suffix.lower() not in FRAME_SUFFIXES or (stack := open_file(path, options)).count > 1:
        raise InputError(f"{path}: is a whole recording, not one frame; name the file instead of its folder")
    image = next(stack.images())
    if isinstance(image, UnreadableFrame):
        raise InputError(image.error)
    return image


def _streams(folder: File) -> dict[str, list[File]]:
    """The folder's files, grouped by the pattern of their names."""
    streams = defaultdict(list)
    for path in readable_files(folder):
        streams[names.series(path.name)].append(path)
    return streams


def _in_order(files: list[File]) -> dict[File, float | None]:
    """Each with the time in its name, if they have times."""
    order, times_s = times.arrange([path.stem for path in files])
    return {files[index]: times_s[place] if times_s else None for place, index in enumerate(order)}


def _as_listed(
    frames: dict[File, float | None], places: list[File], options: RecordingOptions
) -> dict[File, float | None]:
    """A list of times, in the first of the places that has one, overrules the names."""
    listing = time_lists.find_list(places)
    try:
        return dict((listing and time_lists.listed_times(listing, list(frames))) or frames)
    except InputError:
        if options.fps or None not in frames.values():
            return frames
        raise


def _why_no_frame(path: File, options: RecordingOptions) -> str | None:
    try:
        return why_not_depth(_read_frame(path, options))
    except InputError as error:
        return str(error)


def _why_no_frames(files: list[File], options: RecordingOptions) -> str | None:
    """Judge a stream by a few of its files, so that a bad frame or two does not disqualify it."""
    samples = files[:: max(1, len(files) // 5)]
    return _why_no_frame(samples[0], options) if all(_why_no_frame(path, options) for path in samples) else None


def _depth_frames(folder: File, streams: dict[str, list[File]], options: RecordingOptions) -> list[File]:
    if not streams:
        raise InputError(f"{folder}: is empty of depth frames: it holds no {', '.join(FRAME_SUFFIXES)} files")
    if len(streams) == 1:
        return next(iter(streams.values()))
    errors = {name: _why_no_frames(files, options) for name, files in streams.items()}
    chosen = [name for name in streams if not errors[name]]
    if not chosen:
        likeliest = max(streams, key=lambda name: (names.says_depth(name), len(streams[name]), name.endswith(".raw")))
        raise InputError(errors[likeliest])
    chosen = names.prefer(chosen, names.may_be_depth, lambda name: "#" in name)
    longest = max(len(streams[name]) for name in chosen)
    chosen = names.prefer(chosen, lambda name: 2 * len(streams[name]) > longest, names.says_depth)
    if len(chosen) > 1:
        raise InputError(
            f"{folder}: holds several series of frames ({', '.join(chosen[:5])}); give each its own folder"
        )
    return streams[chosen[0]]


def _pair(frames: list[File], masks: list[File]) -> dict[File, File]:
    """Each frame's body index: the one with its number or, where the numbers are times, the one in its place."""
    by_number = {names.numbers(path.stem): path for path in masks}
    pairs = {path: mask for path in frames if (mask := by_number.get(names.numbers(path.stem)))}
    return dict(zip(frames, masks, strict=True)) if len(pairs) < len(frames) == len(masks) else pairs
