"""The parts of the history that rules are judged on."""

from collections import defaultdict
from collections.abc import Collection
from sqlite3 import Connection, Row

from depthid.domain.events import Event, EventType
from depthid.domain.identity import State
from depthid.domain.visits import Stay, Visit
from depthid.store.times import to_ms, to_s
from depthid.store.visit_search import VisitSearch, search_visits, stays_of


def events_between_ids(
    connection: Connection, types: Collection[EventType], after_id: int, through_id: int, since_s: float
) -> list[Event]:
    query = (
        f"SELECT * FROM events WHERE event_id > ? AND event_id <= ? AND +type IN ({_listed(types)}) AND time_ms >= ?"
    )
    return [_event(row) for row in connection.execute(f"{query} ORDER BY 1", (after_id, through_id, to_ms(since_s)))]


def latest_events(connection: Connection, types: Collection[EventType], since_s: float, limit: int) -> list[Event]:
    """In the order in which they were made."""
    query = f"SELECT * FROM events WHERE type IN ({_listed(types)}) AND time_ms >= ? ORDER BY event_id DESC LIMIT ?"
    return [_event(row) for row in connection.execute(query, (to_ms(since_s), limit))][::-1]


def latest_visits(connection: Connection, search: VisitSearch, limit: int) -> list[Visit]:
    """Newest first."""
    rows = search_visits(connection, search, limit)
    stays, tracks = defaultdict(list), defaultdict(list)
    for stay in stays_of(connection, [row["visit_id"] for row in rows]):
        times_s = (stay["began_ms"] / 1000, to_s(stay["ended_ms"]))
        stays[stay["visit_id"]].append(Stay(stay["sensor"], stay["zone_id"], *times_s))
    first_id = min((row["visit_id"] for row in rows), default=0)
    for visit_id, sensor, track in connection.execute("SELECT * FROM visit_tracks WHERE visit_id >= ?", (first_id,)):
        tracks[visit_id].append((sensor, track))
    return [
        Visit(
            row["visit_id"],
            State(row["state"]),
            row["person_id"],
            row["began_ms"] / 1000,
            None if row["is_open"] else row["seen_ms"] / 1000,
            row["seen_ms"] / 1000,
            tuple(stays[row["visit_id"]]),
            tuple(tracks[row["visit_id"]]),
        )
        for row in rows
    ]


def _listed(types: Collection[EventType]) -> str:
    return ", ".join(f"'{type_}'" for type_ in sorted(types))


def _event(row: Row) -> Event:
    about = (row["sensor"], row["track"], row["person_id"], row["zone_id"])
    return Event(
        EventType(row["type"]), row["time_ms"] / 1000, *about, since_s=to_s(row["since_ms"]), subject=row["subject"]
    )
