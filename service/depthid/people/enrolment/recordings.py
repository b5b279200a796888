"""Enrolling from recordings."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from depthid.bundle.model import Bundle
from depthid.domain.errors import InputError
from depthid.people.enrolment.advice import Advice, Concern
from depthid.people.enrolment.collecting import NoUsableViewError, collect_sample
from depthid.people.enrolment.enrolling import Enrolment, enrol
from depthid.people.progress import Progress, unwatched
from depthid.pipeline.stages import observer_options
from depthid.recognition.sample import Sample
from depthid.sources.recordings.recording import Recording
from depthid.store.audit import LOCAL
from depthid.store.database import Database, opened
from depthid.store.people import clean_name


def enrol_recordings(
    data: Path | Database,
    bundle: Bundle,
    name: str,
    recordings: Sequence[Recording],
    tracks: Collection[int] = (),
    progress: Progress = unwatched,
    actor: str = LOCAL,
    person_id: str | None = None,
) -> Enrolment:
    """One sample from each recording. The data folder is not touched until all of them have been read."""
    name = clean_name(name)
    samples, skipped = collect_samples(bundle, recordings, tracks, progress)
    with opened(data) as database:
        enrolment = enrol(database, bundle, name, samples, progress, actor, person_id)
    return replace(enrolment, warnings=(*skipped, *enrolment.warnings))


def collect_samples(
    bundle: Bundle, recordings: Sequence[Recording], tracks: Collection[int] = (), progress: Progress = unwatched
) -> tuple[list[Sample], list[Advice]]:
    """With a warning for each recording that holds nothing to enrol."""
    if tracks and len(recordings) > 1:
        raise InputError("tracks can be chosen in one recording at a time")
    samples, unusable = [], []
    for recording in recordings:
        try:
            frames = progress(recording, recording.path.name)
            sample = collect_sample(frames, bundle, observer_options(recording.options), tracks)
            samples.append(replace(sample, source=recording.path.name))
        except NoUsableViewError as error:
            unusable.append(f"{recording.path}: {error}")
        except InputError as error:
            raise InputError(f"{recording.path}: {error}") from error
    if not samples:
        raise InputError("\n".join(unusable) or "give at least one recording")
    return samples, [Advice(Concern.SKIPPED, f"skipped {reason}") for reason in unusable]
