"""Writing the event log. Its times are Unix seconds, kept to the millisecond."""

from collections.abc import Iterable
from sqlite3 import Connection

from depthid.domain.events import Event, EventType
from depthid.domain.visits import SavedPart
from depthid.store import blind
from depthid.store.marks import read_mark, set_mark
from depthid.store.times import to_ms, to_s

EXPIRY_BATCH = 2000  # rows for each transaction, so that new events never wait long

# Someone may be erased between an event's making and its commit. Such an event is dropped.
_IF_ENROLLED = "WHERE ?1 IS NULL OR ?1 IN (SELECT person_id FROM people)"


def append_events(connection: Connection, events: Iterable[Event], bundle_id: str | None = None) -> None:
    """Blind time is kept in step."""
    events = list(events)
    connection.executemany(
        "INSERT INTO events (person_id, type, time_ms, sensor, track, zone_id, score, visitor, since_ms, reason,"
        f" bundle_id, subject) SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12 {_IF_ENROLLED}",
        (
            (
                *(event.person_id, event.type, to_ms(event.time_s), event.sensor, event.track, event.zone_id),
                *(event.score, event.visitor, None if event.since_s is None else to_ms(event.since_s), event.reason),
                *(None if event.score is None else bundle_id, event.subject),
            )
            for event in events
        ),
    )
    for event in events:
        blind.note_event(connection, event)
    if events:
        blind.begin_history(connection, min(event.time_s for event in events))


def last_event_id(connection: Connection) -> int:
    """The highest id ever given, even if that event is gone; 0 before the first."""
    rows = connection.execute("SELECT seq FROM sqlite_sequence WHERE name = 'events'").fetchall()
    return int(rows[0][0]) if rows else 0


def last_event_time_s(connection: Connection) -> float | None:
    rows = connection.execute("SELECT time_ms FROM events ORDER BY event_id DESC LIMIT 1").fetchall()
    return rows[0][0] / 1000 if rows else None


def recorded_through_s(connection: Connection) -> float | None:
    """The last moment at which a service is known to have been recording."""
    times_s = (last_event_time_s(connection), to_s(read_mark(connection, "recorded_through_ms")))
    return max(filter(None, times_s), default=None)


def last_track(connection: Connection) -> int:
    """The highest track id in the history, on any sensor; 0 if there is none."""
    return int(connection.execute("SELECT max(track) FROM events WHERE track IS NOT NULL").fetchall()[0][0] or 0)


def save_standing(connection: Connection, parts: Iterable[SavedPart]) -> None:
    """The site's state, from which it carries on after a restart."""
    connection.execute("DELETE FROM standing")
    rows = ((part.person_id, part.data) for part in parts)
    connection.executemany(f"INSERT INTO standing SELECT ?1, ?2 {_IF_ENROLLED}", rows)


def read_standing(connection: Connection) -> list[SavedPart]:
    return [SavedPart(*row) for row in connection.execute("SELECT person_id, event FROM standing ORDER BY rowid")]


def expire_events(connection: Connection, before_s: float) -> int:
    """Delete one batch of old events, and say how many that was."""
    types = ", ".join(f"'{type_}'" for type_ in EventType)
    deleted = connection.execute(
        "DELETE FROM events WHERE event_id IN"
        f" (SELECT event_id FROM events WHERE type IN ({types}) AND time_ms < ? LIMIT ?) RETURNING event_id",
        (to_ms(before_s), EXPIRY_BATCH),
    ).fetchall()
    if deleted:
        set_mark(connection, "expired_through", max(expired_through(connection), *(row[0] for row in deleted)))
    return len(deleted)


def expired_through(connection: Connection) -> int:
    return int(read_mark(connection, "expired_through") or 0)
