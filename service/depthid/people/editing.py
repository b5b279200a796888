"""Changing people and their samples."""

import time
from datetime import UTC, datetime
from sqlite3 import Connection

from depthid.bundle.model import Bundle
from depthid.domain.errors import NotFoundError
from depthid.people.calibrating import falling_scores, silent_people
from depthid.store import audit, people, samples
from depthid.store.database import Database
from depthid.store.people import require_person

FRESH_SAMPLE_S = 7 * 86_400  # scores take some days to show that new samples have helped


def id_of(database: Database, name: str) -> str:
    with database.read() as connection:
        if person := people.find_person(connection, name):
            return person.person_id
    raise not_enrolled(name)


def name_of(database: Database, person_id: str) -> str:
    with database.read() as connection:
        return require_person(connection, person_id).name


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
        audit.record(connection, actor, "sample.remove", sample.person_id, _part_with(connection, sample))


def move_sample(database: Database, actor: str, sample_id: int, person_id: str) -> samples.StoredSample:
    with database.write() as connection:
        sample = require_sample(connection, sample_id)
        require_person(connection, person_id)
        samples.move_sample(connection, sample_id, person_id)
        if person_id != sample.person_id:
            detail = f"{_part_with(connection, sample)}, given to someone else"
            audit.record(connection, actor, "sample.move", sample.person_id, detail)
        audit.record(connection, actor, "sample.move", person_id, _describe(sample))
        return require_sample(connection, sample_id)


def _part_with(connection: Connection, sample: samples.StoredSample) -> str:
    """What was learnt may have been learnt through an enrolled sample that was wrong, so it goes too."""
    unlearnt = 0 if sample.learnt else samples.delete_learnt(connection, sample.person_id)
    return _describe(sample) + (f", with {unlearnt} learnt" if unlearnt else "")


def _describe(sample: samples.StoredSample) -> str:
    day = datetime.fromtimestamp(sample.recorded_at_s, UTC).astimezone().date()
    place = f" at {sample.sensor}" if sample.sensor else ""
    return f"sample {sample.sample_id}, {'learnt' if sample.learnt else 'recorded'} {day}{place}"


def fading_people(database: Database, bundle: Bundle) -> dict[str, float | None]:
    """Those whose scores have been falling or who are no longer named, unless they were given samples lately.

    The latter come with the time at which they last were.
    """
    fading: dict[str, float | None] = {fall.person_id: None for fall in falling_scores(database, bundle)}
    fading |= {silence.person_id: silence.last_named_s for silence in silent_people(database, bundle)}
    with database.read() as connection:
        stored = [sample for sample in samples.list_samples(connection) if not sample.learnt]
    refreshed = {sample.person_id for sample in stored if sample.recorded_at_s > time.time() - FRESH_SAMPLE_S}
    return {person_id: named_s for person_id, named_s in fading.items() if person_id not in refreshed}
