"""Erasure in two steps: the rows go at once, and a note stays until their bytes are gone from everywhere."""

import time
from collections.abc import Iterable
from sqlite3 import Connection

from depthid.domain.events import EventType
from depthid.store import alerts
from depthid.store.database import Database, StorageError
from depthid.store.people import delete_person

CHECKPOINT_PATIENCE_S = 30.0


def begin_erasure(connection: Connection, person_id: str) -> None:
    _delete_nameless_history(connection, person_id)
    delete_person(connection, person_id)
    connection.execute("INSERT OR REPLACE INTO erasures VALUES (?, NULL)", (person_id,))


def _delete_nameless_history(connection: Connection, person_id: str) -> None:
    """What is kept of a person's tracks from before they were named, or after, is their history too."""
    tracks = (
        "SELECT track, sensor FROM events WHERE person_id = ?1 AND type IN (?2, ?3) AND NOT mistaken"
        " UNION SELECT track, sensor FROM visits JOIN visit_tracks USING (visit_id) WHERE person_id = ?1"
    )
    values = (person_id, EventType.PERSON_IDENTIFIED, EventType.TRACK_ENDED)
    alerts.erase_tracks(connection, connection.execute(tracks, values).fetchall())
    visits = f"SELECT visit_id FROM ({tracks}) CROSS JOIN visit_tracks USING (track, sensor)"
    events = f"SELECT event_id FROM ({tracks}) CROSS JOIN events INDEXED BY events_by_track USING (track, sensor)"
    connection.execute(f"DELETE FROM visits WHERE +person_id IS NULL AND visit_id IN ({visits})", values)
    connection.execute(f"DELETE FROM events WHERE +person_id IS NULL AND event_id IN ({events})", values)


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
