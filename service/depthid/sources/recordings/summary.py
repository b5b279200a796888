"""What `depthid inspect` says about a recording."""

from dataclasses import dataclass

import numpy as np

from depthid.domain.frame import UnreadableFrame
from depthid.domain.geometry import Intrinsics
from depthid.sources.recordings.recording import Recording

_ERRORS_KEPT = 20


@dataclass(frozen=True, slots=True)
class Summary:
    recording: str
    frames: int  # unreadable ones included, as in every command's frame numbers
    height: int
    width: int
    median_mm: int | None  # of the valid pixels of all frames
    valid_share: float
    fps: float
    duration_s: float
    intrinsics: Intrinsics | None
    body_pixels: int | None  # over all frames; None without a body index
    unreadable: int
    errors: list[str]  # the first few


def summarise(recording: Recording) -> Summary:
    histogram = np.zeros(1 << 16, np.int64)
    errors: list[str] = []
    unreadable = 0
    body_pixels = first_s = last_s = None
    for image in recording.images():
        if isinstance(image, UnreadableFrame):
            unreadable += 1
            errors = [*errors, image.error][:_ERRORS_KEPT]
            continue
        histogram += np.bincount(image.pixels.ravel(), minlength=histogram.size)
        if image.body_index is not None:
            body_pixels = (body_pixels or 0) + int(np.count_nonzero(image.body_index))
        first_s, last_s = image.time_s if first_s is None else first_s, image.time_s

    valid_up_to = np.cumsum(histogram[1:])
    valid = int(valid_up_to[-1])
    duration_s = len(recording) / recording.fps
    if first_s is not None and last_s is not None and not unreadable:
        duration_s = last_s - first_s + 1 / recording.fps
    return Summary(
        recording=str(recording.path),
        frames=len(recording),
        height=recording.height,
        width=recording.width,
        median_mm=1 + int(np.searchsorted(valid_up_to, valid / 2)) if valid else None,
        valid_share=round(valid / max(1, int(histogram.sum())), 4),
        fps=round(recording.fps, 3),
        duration_s=round(duration_s, 3),
        intrinsics=recording.intrinsics,
        body_pixels=body_pixels,
        unreadable=unreadable,
        errors=errors,
    )
