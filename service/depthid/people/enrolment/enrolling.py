"""Adding a person, or more samples of one."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from depthid.bundle.model import Bundle
from depthid.domain.errors import InputError
from depthid.people.editing import name_of
from depthid.people.enrolment.advice import Advice
from depthid.people.enrolment.reviewing import review_samples
from depthid.people.progress import Progress, unwatched
from depthid.recognition.sample import Sample, embed_sample
from depthid.store import audit, people
from depthid.store.database import Database
from depthid.store.samples import (
    add_sample,
    pack_patches,
    save_templates,
)


@dataclass(frozen=True, slots=True)
class Enrolment:
    person: people.Person
    created: bool  # False when the name was already enrolled, and gained samples
    sample_ids: tuple[int, ...]
    frames: int  # in the samples that were added
    duplicates: int  # samples that the person already had, and that were not added again
    warnings: tuple[Advice, ...]


def enrol(
    database: Database,
    bundle: Bundle,
    name: str,
    samples: Sequence[Sample],
    progress: Progress = unwatched,
    actor: str = audit.LOCAL,
    person_id: str | None = None,
) -> Enrolment:
    """Keep all of the samples under this name, or none of them. The audit trail says that `actor` did it.

    With a `person_id` they go to that person, even if they have been renamed meanwhile.
    """
    name = name_of(database, person_id) if person_id else people.clean_name(name)
    samples = [sample for sample in samples if sample.patches]
    if not samples:
        raise InputError("nothing to enrol: there was no good view of the person")
    embedded = [embed_sample(bundle, sample.patches) for sample in samples]
    packed = [pack_patches(sample.patches) for sample in samples]
    warnings = review_samples(database, bundle, name, samples, embedded, progress)

    now_s = time.time()
    added: dict[int, Sample] = {}
    with database.write() as connection:
        existing = people.require_person(connection, person_id) if person_id else people.find_person(connection, name)
        person = existing or people.add_person(connection, name, now_s)
        for sample, blob, states in zip(samples, packed, embedded, strict=True):
            sample_id = add_sample(connection, person.person_id, blob, len(sample.patches), now_s, sample.sensor)
            if sample_id is not None:
                save_templates(connection, sample_id, bundle.id, states.templates())
                added[sample_id] = sample
        frames = sum(len(sample.patches) for sample in added.values())
        if added:
            sources = ", ".join(sorted({sample.sensor or "recordings" for sample in added.values()}))
            detail = f"{len(added)} sample{'s' * (len(added) != 1)}, {frames} views, from {sources}"
            audit.record(connection, actor, "person.enrol", person.person_id, detail)
    return Enrolment(person, existing is None, tuple(added), frames, len(samples) - len(added), warnings)
