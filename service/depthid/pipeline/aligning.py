"""From two recordings to where one sensor stands on the other's floor."""

from collections.abc import Iterable
from dataclasses import replace

from depthid.bundle.model import Bundle
from depthid.domain.errors import InputError
from depthid.domain.frame import Frame, UnreadableFrame
from depthid.pipeline.stages import observer_options
from depthid.site.alignment import Alignment, Footprints, align
from depthid.sources.recordings.recording import Recording
from depthid.vision.observer import Observer, ObserverOptions

RANGE_M = 6.0  # people can be placed further away than they can be named


def align_recordings(first: Recording, second: Recording, bundle: Bundle) -> Alignment:
    """They must have begun together. Each is timed from its own first frame, so their clocks need not agree."""
    footprints = [
        trace(recording, bundle, replace(observer_options(recording.options), max_range_m=RANGE_M))
        for recording in (first, second)
    ]
    try:
        return align(*footprints)
    except InputError as error:
        raise InputError(f"{first.path} and {second.path}: {error}") from None


def trace(frames: Iterable[Frame | UnreadableFrame], bundle: Bundle, options: ObserverOptions) -> Footprints:
    observer, footprints, began_s = Observer(bundle, options), Footprints(), None
    for frame in frames:
        if isinstance(frame, Frame):
            began_s = frame.captured_at_s if began_s is None else began_s
            footprints.add(frame.captured_at_s - began_s, observer.observe(frame).observations)
    return footprints
