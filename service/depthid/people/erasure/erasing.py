"""The steps that every erasure takes, whoever began it."""

import time
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from depthid.bundle.manifest import read_manifest
from depthid.domain.errors import InputError, UnfinishedError, UnreachableError
from depthid.store import audit, erased_tracks, erasures
from depthid.store.database import Database
from depthid.store.people import name_key, require_person

NOT_COVERED = (
    "Backups that you made or copied, exports, recordings and whatever subscribers have stored are not covered;"
    " erase those yourself."
)
PATIENCE_S = 300.0  # rewriting a large database on a slow disk takes minutes
OBSTACLE_PATIENCE_S = 5.0  # for the service to try again

EraseCopies = Callable[[Collection[str]], None]  # of the people with these ids


def begin(database: Database, actor: str, person_id: str) -> str:
    """Returns the name that the person had."""
    with database.write() as connection:
        person = require_person(connection, person_id)
        erased_tracks.note_tracks(connection, person_id)
        erasures.begin_erasure(connection, person_id)
        audit.record(connection, actor, "person.forget", person_id)
    return person.name


def model_warnings(name: str, models: Iterable[Path]) -> list[str]:
    """A network that was trained on someone cannot be made to forget them."""
    warnings = []
    for folder in dict.fromkeys(models):
        try:
            if name_key(name) in map(name_key, read_manifest(folder).trained_on):
                warnings.append(f"The model in {folder} was trained on this person; train it again without them.")
        except InputError as error:
            warnings.append(f"Whether the model was trained on this person could not be checked: {error}")
    return warnings


def attempt(database: Database, person_ids: Collection[str], steps: Iterable[Callable[[], None]]) -> bool:
    """Take every step that can be taken. The erasures end if all succeed; otherwise the reasons are noted."""
    obstacles = []
    for step in steps:
        try:
            step()
        except (InputError, UnreachableError) as error:
            obstacles.append(str(error))
    with database.write() as connection:
        if obstacles:
            erasures.note_obstacle(connection, person_ids, "; ".join(obstacles))
        else:
            erasures.end_erasures(connection, person_ids)
            erased_tracks.drop_finished_notes(connection)
    return not obstacles


def wait_until_erased(database: Database, meanwhile: Callable[[], None] = lambda: None) -> None:
    """Raises UnfinishedError, with the obstacle, unless every erasure ends."""
    started_s = time.monotonic()
    while True:
        meanwhile()
        with database.read() as connection:
            unfinished = erasures.unfinished_erasures(connection)
        if not unfinished:
            return
        obstacle = next(filter(None, unfinished.values()), None)
        if time.monotonic() - started_s > (OBSTACLE_PATIENCE_S if obstacle else PATIENCE_S):
            raise UnfinishedError(
                f"the person is no longer enrolled, but the erasure is not finished: {obstacle or 'it is slow'}."
                " A running service keeps trying, and so does `depthid forget` when it is repeated"
            )
        time.sleep(0.05)
