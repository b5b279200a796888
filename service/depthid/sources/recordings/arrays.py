"""Which array of a file is the depth, and which of its axes is time."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from depthid.domain.errors import InputError
from depthid.domain.frame import UnreadableFrame
from depthid.sources.options import RecordingOptions
from depthid.sources.recordings import names, times
from depthid.sources.recordings.containers import CONTAINERS
from depthid.sources.recordings.stack import (
    KINECT_SHAPES,
    OTHER_SHAPES,
    Image,
    Pixels,
    Stack,
    Variable,
    check_size,
    check_unpacked,
    frames_bytes,
    is_time_last,
    reading,
)
from depthid.sources.recordings.zipped import File


def open_arrays(path: File, options: RecordingOptions, inside: str = "") -> Stack:
    """Open a file of arrays. `inside` names one array, or a group of them, where the file holds several."""
    with reading(path):
        found = CONTAINERS[path.suffix.lower()](path, options)
    variables = {
        name: variable
        for name, variable in found.items()
        if variable.dtype.kind in "buif" and sum(side != 1 for side in variable.shape) >= 2
    }
    chosen = _depth_names(path, variables, inside)
    if len(chosen) > 1:
        return _frame_per_array(path, {name: variables[name] for name in chosen}, options)

    depth = variables[chosen[0]]
    axis, count, shape = _layout(path, depth, options)
    check_unpacked(path, frames_bytes(*shape, count), depth.held_bytes, options)
    group = chosen[0].rpartition("/")[0]
    bodies = [
        variable
        for name, variable in variables.items()
        if names.says_body_index(name) and name != chosen[0] and name.rpartition("/")[0] == group
        if variable.shape == depth.shape
    ]
    times_s = _times_s(path, {name: each for name, each in found.items() if names.says_time(name, group)}, count)

    def images() -> Iterator[Image | UnreadableFrame]:
        with reading(path):
            masks: Iterator[Pixels | OSError | None] = bodies[0].slices(axis) if bodies else itertools.repeat(None)
            for index, (pixels, mask) in enumerate(zip(depth.slices(axis), masks, strict=False)):
                origin = f"{path}, frame {index}" if count > 1 else str(path)
                if isinstance(pixels, OSError) or isinstance(mask, OSError):
                    yield UnreadableFrame(f"{origin}: is damaged")
                else:
                    body_index = None if mask is None else mask.reshape(shape)
                    yield Image(origin, pixels.reshape(shape), body_index, times_s[index] if times_s else None)

    return Stack(count, images, fps=times.usual_fps(times_s or []))


def _times_s(path: File, candidates: dict[str, Variable], count: int) -> list[float] | None:
    for name, variable in candidates.items():
        if variable.dtype.kind in "uif" and math.prod(variable.shape) == count:
            with reading(path):
                values = np.asarray(next(variable.slices(None))).ravel().tolist()
            return times.as_seconds(values, is_declared=True, units_a_second=names.units_a_second(name))
    return None


def _depth_names(path: File, variables: dict[str, Variable], inside: str) -> list[str]:
    """One array with every frame, or numbered arrays with one frame each."""
    chosen = [name for name in variables if not inside or f"{name}/".startswith(f"{inside}/")]
    if not chosen:
        raise InputError(f"{path}: holds no array of frames" + (f" named {inside!r}" if inside else ""))
    chosen = names.prefer(
        chosen,
        lambda name: variables[name].dtype.itemsize > 1,
        names.may_be_depth,
        names.says_depth,
        lambda name: any(sides in KINECT_SHAPES + OTHER_SHAPES for sides in itertools.pairwise(variables[name].shape)),
    )
    numbered = len(set(map(names.series, chosen))) == 1 and all(len(variables[name].shape) == 2 for name in chosen)
    if len(chosen) > 1 and not numbered:
        listed = ", ".join(chosen[:5]) + (", ..." if len(chosen) > 5 else "")
        raise InputError(f"{path}: holds several arrays ({listed}); name one, as in {path / chosen[0]}")
    return chosen


def _frame_per_array(path: File, named: dict[str, Variable], options: RecordingOptions) -> Stack:
    order, times_s = times.arrange(list(named))
    variables = list(named.values())
    for variable in variables:
        check_size(path, *variable.shape)
    unpacked_bytes = sum(frames_bytes(each.shape[0], each.shape[1], 1) for each in variables)
    check_unpacked(path, unpacked_bytes, max(each.held_bytes for each in variables), options)

    def images() -> Iterator[Image | UnreadableFrame]:
        for index, place in enumerate(order):
            origin = f"{path}, frame {index}"
            try:
                with reading(origin):
                    pixels = np.asarray(next(variables[place].slices(None)))
            except InputError as error:
                yield UnreadableFrame(str(error))
            else:
                yield Image(origin, pixels, time_s=times_s[index] if times_s else None)

    return Stack(len(variables), images, fps=times.usual_fps(times_s or []))


def _layout(path: File, variable: Variable, options: RecordingOptions) -> tuple[int | None, int, tuple[int, int]]:
    """The axis of time (None for a single frame), the number of frames, and their height and width."""
    axes = [axis for axis, side in enumerate(variable.shape) if side != 1]
    sides = tuple(variable.shape[axis] for axis in axes)
    if len(sides) > 3:
        raise InputError(f"{path}: has the shape {variable.shape}, which is colour or not a stack of depth frames")
    axis = None
    if len(sides) == 3:
        # MATLAB's habit is frames last, and everyone else's frames first.
        last = is_time_last(sides, options, by_habit=path.suffix.lower() == ".mat")
        axis, sides = (axes[2], sides[:2]) if last else (axes[0], sides[1:])
    count = 1 if axis is None else variable.shape[axis]
    height, width = sides
    check_size(path, height, width, count)
    return axis, count, (height, width)
