"""Changing people and their samples."""

import time
from sqlite3 import Connection

from depthid.bundle.model import Bundle
from depthid.domain.errors import NotFoundError
from depthid.people.calibrating import falling_scores
from depthid.store import audit, people, samples
from depthid.store.database import Database
from depthid.store.people import require_person

FRESH_SAMPLE_S = 7 * 86_400  # scores take some days to show that new samples have helped


def id_of(database: Database, name: str) -> str:
    with database.read() as connection:
        if person := people.find_person(connection, name):
            return person.person_id
    raise not_enrolled(name)


def not_enrolled(name: str) -> NotFoundError:
    return NotFoundError(f"nobody is enrolled as {people.clean_name(name)}; `depthid people` lists the names")


def require_sample(connection: Connection, sample_id: int) -> samples.StoredSample:
    if sample := samples.get_sample(connection, sample_id):
        return sample
    raise NotFoundError(f"there is no sample {sample_id}")


def rename(database: Database, actor: str, person_id: str, name: str) -> people.Person:
    with database.write() as connection:
        require_person(connection, person_id)
        people.rename_person(connection, person_id, name)
        audit.record(connection, actor, "person.rename", person_id)
        return require_person(connection, person_id)


def remove_sample(database: Database, actor: str, sample_id: int) -> None:
    with database.write() as connection:
        sample = require_sample(connection, sample_id)
        samples.delete_sample(connection, sample_id)
        audit.record(connection, actor, "sample.remove", sample.person_id, f"sample {sample_id}")


def move_sample(database: Database, actor: str, sample_id: int, person_id: str) -> samples.StoredSample:
    with database.write() as connection:
        require_sample(connection, sample_id)
        require_person(connection, person_id)
        samples.move_sample(connection, sample_id, person_id)
        audit.record(connection, actor, "sample.move", person_id, f"sample {sample_id}")
        return require_sample(connection, sample_id)


def fading_people(database: Database, bundle: Bundle) -> frozenset[str]:
    """Those whose scores have been falling, and who have not been given samples lately."""
    falls = falling_scores(database, bundle)
    with database.read() as connection:
        stored = samples.list_samples(connection)
    refreshed = {sample.person_id for sample in stored if sample.recorded_at_s > time.time() - FRESH_SAMPLE_S}
    return frozenset(fall.person_id for fall in falls) - refreshed
