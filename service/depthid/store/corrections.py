"""An operator's word on who a track really was."""

from dataclasses import dataclass
from sqlite3 import Connection

from depthid.domain.events import CORRECTED, EventType

_TRACK = "track = :track AND +sensor = :sensor"  # + keeps SQLite from walking all of a sensor's events


@dataclass(frozen=True, slots=True)
class Correction:
    correction_id: int
    sensor: str
    track: int
    person_id: str | None  # None: not who it was taken for


def add_correction(connection: Connection, sensor: str, track: int, person_id: str | None) -> bool:
    """Mark what was said under another name, and credit the sighting rightly. False if history has no such track."""
    values = {"sensor": sensor, "track": track, "person_id": person_id}
    if not connection.execute(f"SELECT 1 FROM events WHERE {_TRACK} LIMIT 1", values).fetchall():
        return False
    connection.execute(
        f"UPDATE events SET person_id = :person_id, score = NULL, bundle_id = NULL, visitor = NULL, reason = :reason"
        f" WHERE {_TRACK} AND type = :type",
        values | {"reason": CORRECTED, "type": EventType.TRACK_ENDED},
    )
    connection.execute(
        f"UPDATE events SET mistaken = person_id IS NOT :person_id WHERE {_TRACK} AND person_id IS NOT NULL", values
    )
    connection.execute("INSERT INTO corrections VALUES (NULL, :sensor, :track, :person_id)", values)
    return True


def waiting_corrections(connection: Connection) -> list[Correction]:
    return [Correction(*row) for row in connection.execute("SELECT * FROM corrections ORDER BY correction_id")]


def delete_corrections(connection: Connection, through_id: int) -> None:
    connection.execute("DELETE FROM corrections WHERE correction_id <= ?", (through_id,))
