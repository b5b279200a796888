"""The stored gallery, as one bundle sees it."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection

from depthid.bundle.model import Bundle
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.people.progress import Progress, unwatched
from depthid.recognition.looks import trusted_groups
from depthid.recognition.sample import EmbeddedSample, embed_sample
from depthid.recognition.scoring import Scorer
from depthid.store.calibration import read_calibration
from depthid.store.database import Database, opened
from depthid.store.people import names_by_id
from depthid.store.samples import (
    DamagedSampleError,
    list_samples,
    read_patches,
    read_templates,
    samples_without_templates,
    save_templates,
)

logger = logging.getLogger(__name__)


def load_gallery(database: Database, bundle: Bundle, progress: Progress = unwatched) -> Gallery:
    """Everyone who has a sample. Samples that this bundle has not seen are embedded first.

    Each is committed on its own and other bundles' templates stay, so a kill loses one sample's work and no data.
    """
    with database.read() as connection:
        missing = samples_without_templates(connection, bundle.id)
    if missing:
        for sample_id, embedded in embed_stored(
            database, bundle, progress(missing, "Updating the gallery for this model")
        ):
            with database.write() as connection:
                save_templates(connection, sample_id, bundle.id, embedded.templates())
    with database.read() as connection:
        return read_gallery(connection, bundle)


def read_gallery(connection: Connection, bundle: Bundle) -> Gallery:
    """From the templates that have been made. Learnt samples alone put nobody in it."""
    enrolled, learnt = read_templates(connection, bundle.id), read_templates(connection, bundle.id, learnt=True)
    calibration = read_calibration(connection, bundle.id)
    people = tuple(EnrolledPerson(person_id, rows, learnt.get(person_id)) for person_id, rows in enrolled.items())
    return Gallery(bundle.id, people, calibration.threshold if calibration else None)


def load_named_gallery(
    data: Path | Database, bundle: Bundle, progress: Progress = unwatched
) -> tuple[Gallery, dict[str, str]]:
    """A data folder's gallery, and everyone's name by `person_id`. Where there is no database, none is made."""
    if isinstance(data, Path) and not Database.exists(data):
        return Gallery(bundle.id), {}
    with opened(data) as database:
        gallery = load_gallery(database, bundle, progress)
        with database.read() as connection:
            names = names_by_id(connection)
    # Someone may have been erased between the two reads.
    return replace(gallery, people=tuple(person for person in gallery.people if person.person_id in names)), names


def embed_stored(database: Database, bundle: Bundle, sample_ids: Iterable[int]) -> Iterator[tuple[int, EmbeddedSample]]:
    """One sample at a time. A damaged one is reported and skipped, so that it cannot stop everyone being named."""
    for sample_id in sample_ids:
        try:
            with database.read() as connection:
                patches = read_patches(connection, sample_id)
        except DamagedSampleError as error:
            logger.warning("%s", error)
            continue
        if patches:
            yield sample_id, embed_sample(bundle, patches)


def unlike_samples(connection: Connection, bundle: Bundle, person_id: str) -> set[int]:
    """The ids of a person's enrolled samples that are not used, since no other agrees with them."""
    gallery, waiting = read_gallery(connection, bundle), samples_without_templates(connection, bundle.id)
    ids = [
        each.sample_id
        for each in list_samples(connection, person_id)
        if not each.learnt and each.sample_id not in waiting
    ]
    for person in gallery.people:
        if person.person_id == person_id:
            groups = trusted_groups(Scorer(gallery, bundle.manifest).agreement(person.templates))
            return {sample_id for place, sample_id in enumerate(ids) if not any(group[place] for group in groups)}
    return set()


def threshold_in_force(connection: Connection, bundle: Bundle) -> float:
    """The site's own, or else the model's for this gallery."""
    return Scorer(read_gallery(connection, bundle), bundle.manifest).threshold
