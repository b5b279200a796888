"""Adding a person, or more samples of one."""

import contextlib
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from depthid.bundle.model import Bundle
from depthid.domain.errors import InputError
from depthid.domain.observation import Patch
from depthid.people.enrolment.advice import Advice, find_look_alikes, judge_coverage, judge_quality
from depthid.people.enrolment.coverage import measure_coverage
from depthid.people.gallery import load_gallery
from depthid.people.progress import Progress, unwatched
from depthid.recognition.sample import Sample, embed_sample
from depthid.recognition.scoring import Scorer
from depthid.store import audit, people
from depthid.store.database import Database
from depthid.store.samples import (
    DamagedSampleError,
    add_sample,
    list_samples,
    pack_patches,
    read_patches,
    save_templates,
)

EARLIER_SAMPLES = 12  # how many of a person's latest samples count when their coverage is judged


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
) -> Enrolment:
    """Keep all of the samples under this name, or none of them. The audit trail says that `actor` did it."""
    name = people.clean_name(name)
    samples = [sample for sample in samples if sample.patches]
    if not samples:
        raise InputError("nothing to enrol: there was no good view of the person")
    embedded = [embed_sample(bundle, sample.patches) for sample in samples]
    packed = [pack_patches(sample.patches) for sample in samples]
    gallery = load_gallery(database, bundle, progress)
    earlier = _earlier_runs(database, name)

    now_s = time.time()
    added: dict[int, Sample] = {}
    with database.write() as connection:
        existing = people.find_person(connection, name)
        person = existing or people.add_person(connection, name, now_s)
        for sample, blob, states in zip(samples, packed, embedded, strict=True):
            sample_id = add_sample(connection, person.person_id, blob, len(sample.patches), now_s, sample.sensor)
            if sample_id is not None:
                save_templates(connection, sample_id, bundle.id, states.templates())
                added[sample_id] = sample
        if added:
            audit.record(connection, actor, "person.enrol", person.person_id, f"samples {', '.join(map(str, added))}")
        names = people.names_by_id(connection)

    others = replace(gallery, people=tuple(other for other in gallery.people if other.person_id != person.person_id))
    warnings = (
        *judge_coverage(measure_coverage(*earlier, *(sample.patches for sample in added.values()))),
        *judge_quality(samples, embedded),
        *find_look_alikes(embedded, Scorer(others, bundle.manifest), names),
    )
    frames = sum(len(sample.patches) for sample in added.values())
    return Enrolment(person, existing is None, tuple(added), frames, len(samples) - len(added), warnings)


def _earlier_runs(database: Database, name: str) -> list[tuple[Patch, ...]]:
    runs = []
    with database.read() as connection:
        person = people.find_person(connection, name)
        for sample in list_samples(connection, person.person_id)[-EARLIER_SAMPLES:] if person else ():
            with contextlib.suppress(DamagedSampleError):
                runs.append(read_patches(connection, sample.sample_id))
    return runs
