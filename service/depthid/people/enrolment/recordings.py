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
) -> Enrolment:
    """One sample from each recording. The data folder is not touched until all of them have been read."""
    name = clean_name(name)
    if tracks and len(recordings) > 1:
        raise InputError("tracks can be chosen in one recording at a time")
    samples, unusable = [], []
    for recording in recordings:
        try:
            frames = progress(recording, recording.path.name)
            samples.append(collect_sample(frames, bundle, observer_options(recording.options), tracks))
        except NoUsableViewError as error:
            unusable.append(f"{recording.path}: {error}")
        except InputError as error:
            raise InputError(f"{recording.path}: {error}") from error
    if not samples:
        raise InputError("\n".join(unusable) or "give at least one recording")
    with opened(data) as database:
        enrolment = enrol(database, bundle, name, samples, progress, actor)
    skipped = (Advice(Concern.SKIPPED, f"skipped {reason}") for reason in unusable)
    return replace(enrolment, warnings=(*skipped, *enrolment.warnings))
