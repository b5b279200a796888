"""Erasure in two steps: the rows go at once, and a note stays until their bytes are gone from everywhere."""

import time
from collections.abc import Iterable
from sqlite3 import Connection

from depthid.store.database import Database, StorageError
from depthid.store.events import delete_nameless_events
from depthid.store.people import delete_person

CHECKPOINT_PATIENCE_S = 30.0


def begin_erasure(connection: Connection, person_id: str) -> None:
    delete_nameless_events(connection, person_id)
    delete_person(connection, person_id)
    connection.execute("INSERT OR REPLACE INTO erasures VALUES (?, NULL)", (person_id,))


def unfinished_erasures(connection: Connection) -> dict[str, str | None]:
    """By `person_id`: what stopped the latest attempt, if anything has."""
    return {row[0]: row[1] for row in connection.execute("SELECT person_id, obstacle FROM erasures")}


def note_obstacle(connection: Connection, person_ids: Iterable[str], obstacle: str | None) -> None:
    connection.executemany(
        "UPDATE erasures SET obstacle = ? WHERE person_id = ?", ((obstacle, id_) for id_ in person_ids)
    )


def end_erasures(connection: Connection, person_ids: Iterable[str]) -> None:
    connection.executemany("DELETE FROM erasures WHERE person_id = ?", ((person_id,) for person_id in person_ids))


def scrub(database: Database) -> None:
    """Rewrite the file and empty its WAL. `secure_delete` alone leaves copies of rows that once moved between pages."""
    with database.connection() as connection:
        connection.execute("VACUUM")
        deadline_s = time.monotonic() + CHECKPOINT_PATIENCE_S
        # This answers "busy" without raising: after a wait while a reader holds an old snapshot, and at once while
        # another connection checkpoints, as the first to commit after a large VACUUM does.
        while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]:
            if time.monotonic() > deadline_s:
                raise StorageError(f"{database.path}: another program is reading it; close that program")
            time.sleep(0.02)
