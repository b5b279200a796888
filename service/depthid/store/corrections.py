"""An operator's word on who a track, or a visit, really was."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from sqlite3 import Connection

from depthid.domain.events import CORRECTED, EventType
from depthid.store.times import Window

TrackKey = tuple[str, int]  # a sensor and its track

_TRACK = "track = :track AND +sensor = :sensor"  # + keeps SQLite from walking all of a sensor's events


@dataclass(frozen=True, slots=True)
class Correction:
    sensor: str
    track: int
    person_id: str | None  # None: not who it was taken for
    visit_id: int | None = None  # set when all of this visit is meant, and not just the body that the track followed


@dataclass(frozen=True, slots=True)
class TrackLife:
    subject: int | None  # the last that it was part of; None in histories from before there were subjects
    began_s: float
    seen_s: float


def track_life(connection: Connection, track: TrackKey) -> TrackLife | None:
    """None if history has no event of it."""
    rows = connection.execute(
        f"SELECT subject, time_ms, coalesce(since_ms, time_ms), type FROM events WHERE {_TRACK} ORDER BY event_id",
        _named(track),
    ).fetchall()
    if not rows:
        return None
    subject = next((row[0] for row in reversed(rows) if row[0] is not None), None)
    seen_ms = next((row[2] for row in rows if row[3] == EventType.TRACK_ENDED), rows[-1][2])
    return TrackLife(subject, min(rows[0][1], seen_ms) / 1000, seen_ms / 1000)


def visits_with(connection: Connection, track: TrackKey) -> dict[int, float]:
    """The beginning of each by its id, oldest first. A track that passed from one body to another is in several."""
    query = f"SELECT visit_id, began_ms FROM visit_tracks JOIN visits USING (visit_id) WHERE {_TRACK} ORDER BY began_ms"
    return {visit_id: began_ms / 1000 for visit_id, began_ms in connection.execute(query, _named(track))}


def credit_events(connection: Connection, track: TrackKey, person_id: str | None, window: Window) -> None:
    """Credit the track's sighting rightly, and mark what was said of it under another name."""
    values = _named(track) | window.bounds_ms() | {"person_id": person_id}
    ours = f"{_TRACK} AND time_ms >= :since_ms AND time_ms < :until_ms"
    connection.execute(
        "UPDATE events SET person_id = :person_id, score = NULL, bundle_id = NULL, visitor = NULL, reason = :reason"
        f" WHERE {ours} AND +type = :type",
        values | {"reason": CORRECTED, "type": EventType.TRACK_ENDED},
    )
    connection.execute(
        f"UPDATE events SET mistaken = person_id IS NOT :person_id WHERE {ours} AND +person_id IS NOT NULL", values
    )


def add_correction(connection: Connection, correction: Correction) -> None:
    """It waits for the service, in case the person is still there."""
    insert = "INSERT INTO corrections VALUES (NULL, :sensor, :track, :person_id, :visit_id)"
    connection.execute(insert, asdict(correction))


def waiting_corrections(connection: Connection) -> dict[int, Correction]:
    """By their ids, oldest first."""
    rows = connection.execute("SELECT * FROM corrections ORDER BY correction_id")
    return {row[0]: Correction(*row[1:]) for row in rows}


def delete_corrections(connection: Connection, correction_ids: Iterable[int]) -> None:
    connection.executemany("DELETE FROM corrections WHERE correction_id = ?", ((each,) for each in correction_ids))


def _named(track: TrackKey) -> dict[str, object]:
    return {"sensor": track[0], "track": track[1]}
