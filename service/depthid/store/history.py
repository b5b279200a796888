"""Reading the event log, with today's names."""

from dataclasses import dataclass
from sqlite3 import Connection, Row

from depthid.domain.events import Event, EventType
from depthid.store.times import to_ms, to_s

_NAMED = (
    "SELECT events.*, people.name AS person, zones.name AS zone FROM {source}"
    " LEFT JOIN people USING (person_id) LEFT JOIN zones USING (zone_id)"
)


@dataclass(frozen=True, slots=True)
class StoredEvent:
    event_id: int
    event: Event
    person: str | None
    zone: str | None
    mistaken: bool

    @property
    def place(self) -> tuple[int, int]:
        """Where it stands in a search's order."""
        return to_ms(self.event.time_s), self.event_id


@dataclass(frozen=True, slots=True)
class Search:
    person_id: str | None = None
    sensor: str | None = None
    zone_id: int | None = None
    types: frozenset[EventType] = frozenset()  # empty means all
    since_s: float | None = None
    until_s: float | None = None  # exclusive


def events_after(connection: Connection, event_id: int, limit: int) -> list[StoredEvent]:
    """In the order in which they were committed."""
    query = _NAMED.format(source="events") + " WHERE event_id > ? ORDER BY event_id LIMIT ?"
    return [_stored(row) for row in connection.execute(query, (event_id, limit))]


def search_events(
    connection: Connection, search: Search, limit: int, before: tuple[int, int] | None = None
) -> list[StoredEvent]:
    """Newest first. The next page is `before` the last one's `place`."""
    filters = {"person_id": search.person_id, "zone_id": search.zone_id, "sensor": search.sensor}
    given = {column: value for column, value in filters.items() if value is not None}
    indexed = list(given)[: 1 if search.person_id is None else 2]
    index = "_".join(column.removesuffix("_id") for column in indexed) or "type"
    ends = [before or (2**62, 0), (2**62 if search.until_s is None else to_ms(search.until_s), 0)]
    until_ms, until_id = min(ends)
    since_ms = -(2**62) if search.since_s is None else to_ms(search.since_s)
    # SQLite merges these runs as it goes, so a page costs the same however long the history is.
    runs = " UNION ALL ".join(
        f"SELECT time_ms, event_id FROM events INDEXED BY events_by_{index} WHERE type = '{type_}'"
        " AND time_ms BETWEEN :since_ms AND :until_ms AND (time_ms < :until_ms OR event_id < :until_id)"
        + "".join(f" AND {column} = :{column}" for column in given)
        for type_ in sorted(search.types or EventType)
    )
    page = f"({runs} ORDER BY time_ms DESC, event_id DESC LIMIT :limit) AS page CROSS JOIN events USING (event_id)"
    rows = connection.execute(
        _NAMED.format(source=page) + " ORDER BY page.time_ms DESC, page.event_id DESC",
        given | {"since_ms": since_ms, "until_ms": until_ms, "until_id": until_id, "limit": limit},
    )
    return [_stored(row) for row in rows]


def sighting_scores(connection: Connection, bundle_id: str, since_s: float) -> list[tuple[str, float, float]]:
    """The person, time and final score of each track that ended with a name from this bundle, oldest first."""
    rows = connection.execute(
        "SELECT person_id, time_ms / 1000.0, score FROM events WHERE type = ? AND time_ms >= ? AND bundle_id = ?"
        " AND person_id IS NOT NULL ORDER BY time_ms",
        (EventType.TRACK_ENDED, to_ms(since_s), bundle_id),
    )
    return [tuple(row) for row in rows]


def _stored(row: Row) -> StoredEvent:
    event_id, type_, time_ms, sensor, track, person_id, zone_id, score, visitor, since_ms, reason = row[:11]
    about = (sensor, track, person_id, zone_id, score, visitor)
    event = Event(EventType(type_), time_ms / 1000, *about, to_s(since_ms), reason, row["subject"])
    return StoredEvent(event_id, event, row["person"], row["zone"], bool(row["mistaken"]))
