"""A recording's frames to encoded shots of the one person in it, through the service's own Observer."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

from depthid.bundle.encoding import encode
from depthid.domain.arrays import Bytes
from depthid.domain.errors import InputError
from depthid.domain.frame import Frame, UnreadableFrame
from depthid.domain.observation import Observation, Patch
from depthid.sources.options import RecordingOptions
from depthid.vision.observer import Observer, ObserverOptions
from depthid_train.datasets.clips import DEPTH, Reading, Shot
from depthid_train.progress import warn
from depthid_train.recipes.schema import Data

# The other modalities of a frame, from its number and the person's patch.
Companions: TypeAlias = Callable[[int, Patch], Mapping[str, Bytes]]


def observe_person(
    name: str,
    frames: Iterable[Frame | UnreadableFrame],
    options: RecordingOptions,
    data: Data,
    companions: Companions | None = None,
) -> Reading:
    observer = Observer(None, ObserverOptions(segmented=options.segmented, floor=options.floor, rate_hz=data.rate_hz))
    tracks: defaultdict[int, list[Shot]] = defaultdict(list)
    digests, errors, number = [], [], -1
    for number, frame in enumerate(frames):
        if isinstance(frame, UnreadableFrame):
            errors.append(frame.error)
            continue
        observations = observer.observe(frame, patches_for="all").observations
        if observations:
            digests.append(int.from_bytes(hashlib.sha256(frame.depth_mm.data).digest()[:7]))
        for seen in observations:
            shots, patch = tracks[seen.track], seen.patch
            is_due = not shots or frame.captured_at_s - shots[-1].captured_at_s > 0.99 / data.rate_hz
            if seen.flaws:
                patch = _flawed_patch(observer, frame, seen) if data.keep == "all" and is_due else None
            if patch is not None:
                others = companions(number, patch) if companions else {}
                shots.append(Shot(patch.captured_at_s, {DEPTH: encode([patch], data.encoding)[0], **others}))
    if len(errors) == number + 1:
        raise InputError(f"{name}: has no readable frame" + (f" ({errors[0]})" if errors else ""))
    if errors:
        warn(f"{name}: {len(errors)} unreadable frames were left out ({errors[0]})")
    return Reading(_one_person(tracks.values()), digests)


def _flawed_patch(observer: Observer, frame: Frame, seen: Observation) -> Patch:
    """The Observer does not cut out every flawed view."""
    x0, y0, x1, y1 = seen.box_xyxy_px
    depth_mm = frame.depth_mm[y0:y1, x0:x1] * (observer.label_image()[y0:y1, x0:x1] == seen.track)
    return Patch(frame.captured_at_s, depth_mm, (x0, y0), frame.intrinsics, observer.floor)


def _one_person(tracks: Iterable[list[Shot]]) -> list[Shot]:
    """The longest track, and those that can be the same person coming back because they never overlap in time."""
    chosen: list[list[Shot]] = []
    for track in sorted(filter(None, tracks), key=len, reverse=True):
        first_s, last_s = track[0].captured_at_s, track[-1].captured_at_s
        if all(last_s < other[0].captured_at_s or first_s > other[-1].captured_at_s for other in chosen):
            chosen.append(track)
    return sorted((shot for track in chosen for shot in track), key=lambda shot: shot.captured_at_s)


def describe_masks(options: RecordingOptions) -> str:
    return "the recordings' own (background already zero)" if options.segmented else "depthid's segmentation"


def describe_filter(data: Data) -> str:
    views = "every view" if data.keep == "all" else "no cut, occluded, merged or distant views"
    return f"at most {data.rate_hz:g} frames a second; {views}"
