"""What the vision stage made of a recording, kept apart from any bundle, so that a trial is filmed only once.

The tracker then has no appearance to go by, which matters only where there are several people in view.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from depthid.bundle.embedder import embed_patches
from depthid.bundle.model import Bundle
from depthid.bus import codec
from depthid.domain.arrays import Floats
from depthid.domain.frame import Frame
from depthid.domain.messages import SensorHealth, SensorReport, Status
from depthid.domain.observation import Observation, Sighting
from depthid.people.enrolment.collecting import ENOUGH_WHOLE
from depthid.recognition.sample import embed_sample
from depthid.vision.observer import Observer, ObserverOptions

Footage = tuple[list[Sighting], float]  # with patches; and the moment from which the trial's clock runs


def observe(frames: Iterable[Frame], rate_hz: float, *, segmented: bool = False) -> list[Sighting]:
    observer = Observer(None, ObserverOptions(segmented=segmented, rate_hz=rate_hz))
    return [observer.observe(frame, "all") for frame in frames]


def kept(path: Path, film: Callable[[], Footage]) -> Footage:
    """From `path`, or else filmed and saved there in the bus's encoding."""
    if not path.exists():
        sightings, mark_s = film()
        reports = (SensorReport("", 0.0, SensorHealth(Status.UP), "", sighting) for sighting in sightings)
        partial = path.with_suffix(".part")
        partial.write_bytes(msgspec.msgpack.encode(([codec.encode(each, "", 0) for each in reports], mark_s)))
        partial.replace(path)
    messages, mark_s = msgspec.msgpack.decode(path.read_bytes())
    decoded = (codec.decode(codec.open_envelope(message), SensorReport) for message in messages)
    return [each.sighting for each in decoded if isinstance(each, SensorReport) and each.sighting], mark_s


def embedded(sightings: Sequence[Sighting], bundle: Bundle, from_s: float = -np.inf) -> list[Sighting]:
    """With embeddings in place of patches. Views before `from_s` get none."""
    patches = {
        seen: seen.patch
        for each in sightings
        if each.captured_at_s >= from_s
        for seen in each.observations
        if seen.patch
    }
    embeddings = dict(zip(patches, embed_patches(bundle, list(patches.values())), strict=True)) if patches else {}

    def as_live(seen: Observation) -> Observation:
        exposure = patches[seen].exposure() if seen in patches else seen.exposure
        return replace(seen, embedding=embeddings.get(seen), patch=None, exposure=exposure)

    return [replace(each, observations=tuple(map(as_live, each.observations))) for each in sightings]


def templates_of(sightings: Sequence[Sighting], bundle: Bundle) -> Floats:
    """As `depthid enroll` would make of one person. Without a usable view, a template that matches nothing."""
    views = [(seen.patch, seen.flaws) for each in sightings for seen in each.observations if seen.patch]
    whole = [patch for patch, flaws in views if not flaws]
    patches = whole if len(whole) >= ENOUGH_WHOLE else [patch for patch, _ in views]
    return embed_sample(bundle, patches).templates() if patches else np.zeros((1, bundle.embedding_size), np.float32)
