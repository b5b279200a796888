"""What is wrong with new samples, judged against the gallery before they join it."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from depthid.bundle.model import Bundle
from depthid.domain.arrays import Floats
from depthid.domain.identity import EnrolledPerson
from depthid.domain.observation import Patch
from depthid.people.enrolment.advice import Advice, find_look_alikes, find_unlike, judge_coverage, judge_quality
from depthid.people.enrolment.coverage import measure_coverage
from depthid.people.gallery import load_gallery
from depthid.people.progress import Progress, unwatched
from depthid.recognition.sample import EmbeddedSample, Sample
from depthid.recognition.scoring import Scorer
from depthid.store import people
from depthid.store.database import Database
from depthid.store.samples import (
    DamagedSampleError,
    list_samples,
    read_patches,
)

EARLIER_SAMPLES = 12  # how many of a person's latest samples count when their coverage is judged


def review_samples(
    database: Database,
    bundle: Bundle,
    name: str,
    samples: Sequence[Sample],
    embedded: Sequence[EmbeddedSample],
    progress: Progress = unwatched,
) -> tuple[Advice, ...]:
    gallery = load_gallery(database, bundle, progress)
    with database.read() as connection:
        person, names = people.find_person(connection, name), people.names_by_id(connection)
    person_id = person.person_id if person else ""
    others = tuple(other for other in gallery.people if other.person_id != person_id)
    earlier = [own.templates for own in gallery.people if own.person_id == person_id]
    # A sample that is given again is not kept again, so it neither vouches for itself nor covers anything new.
    fresh: dict[int, Floats] = {}
    for place, sample in enumerate(embedded):
        template = sample.templates()
        if not any(np.isclose(rows, template, atol=1e-5).all(axis=1).any() for rows in (*earlier, *fresh.values())):
            fresh[place] = template
    templates, places = np.concatenate([*earlier, *fresh.values()]), list(fresh)
    scorer = Scorer(replace(gallery, people=(*others, EnrolledPerson(person_id, templates))), bundle.manifest)
    labels = [samples[place].source or f"new sample {place + 1}" for place in places]
    return (
        *(
            each if each.sample is None else replace(each, sample=places[each.sample])
            for each in find_unlike(templates, labels, person.name if person else name, scorer)
        ),
        *judge_coverage(measure_coverage(*_earlier_runs(database, name), *(samples[at].patches for at in places))),
        *judge_quality(samples, embedded),
        *find_look_alikes(
            [sample.probe(bundle.manifest) for sample in embedded],
            Scorer(replace(gallery, people=others), bundle.manifest),
            names,
        ),
    )


def _earlier_runs(database: Database, name: str) -> list[tuple[Patch, ...]]:
    runs = []
    with database.read() as connection:
        person = people.find_person(connection, name)
        for sample in list_samples(connection, person.person_id)[-EARLIER_SAMPLES:] if person else ():
            with contextlib.suppress(DamagedSampleError):
                runs.append(read_patches(connection, sample.sample_id))
    return runs
