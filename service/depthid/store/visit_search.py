"""Reading visits: whatever overlaps a window. An open visit lasts until now, and counts until its latest sighting."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from sqlite3 import Connection, Row
from typing import Any

from depthid.domain.identity import State
from depthid.store.times import FOREVER_MS, Window

_STAY_END = "coalesce(stays.ended_ms, max(seen_ms, stays.began_ms))"
_CUT_STAY_MS = f"min({_STAY_END}, :until_ms) - max(stays.began_ms, :since_ms)"


@dataclass(frozen=True, slots=True)
class VisitSearch:
    window: Window = field(default_factory=Window)
    person_id: str | None = None
    state: State | None = None
    sensors: frozenset[str] | None = None  # only visits that were in one of these rooms during the window
    zone_id: int | None = None  # likewise


def search_visits(
    connection: Connection, search: VisitSearch, limit: int, before: tuple[int, int] | None = None
) -> list[Row]:
    """Rows of `visits`, newest first. The next page is `before` the last one's `began_ms` and `visit_id`."""
    source, condition, values = _matching(connection, search)
    before_ms, before_id = before or (FOREVER_MS, 0)
    return connection.execute(
        f"SELECT * FROM {source} WHERE {condition} AND (began_ms, visit_id) < (:before_ms, :before_id)"
        " ORDER BY began_ms DESC, visit_id DESC LIMIT :limit",
        values | {"before_ms": before_ms, "before_id": before_id, "limit": limit},
    ).fetchall()


def stays_of(connection: Connection, visit_ids: Collection[int]) -> list[Row]:
    """Rows of `stays`, each visit's in order."""
    query = "SELECT * FROM stays WHERE visit_id IN (SELECT value FROM json_each(?)) ORDER BY visit_id, number"
    return connection.execute(query, (json.dumps(list(visit_ids)),)).fetchall()


def total_visits(connection: Connection, search: VisitSearch) -> tuple[int, int]:
    """How many match, and their milliseconds within the window."""
    source, condition, values = _matching(connection, search)
    cut_ms = "max(0, min(seen_ms, :until_ms) - max(began_ms, :since_ms))"
    rows = connection.execute(f"SELECT count(*), total({cut_ms}) FROM {source} WHERE {condition}", values).fetchall()
    return rows[0][0], round(rows[0][1])


def total_stays(connection: Connection, search: VisitSearch) -> dict[str | int, int]:
    """The matching visits' milliseconds within the window, by sensor and by zone."""
    source, condition, values = _matching(connection, search)
    rows = connection.execute(
        f"SELECT coalesce(sensor, zone_id) AS place, sum({_CUT_STAY_MS}) FROM {source} CROSS JOIN stays"
        f" USING (visit_id) WHERE {condition} AND {_STAY_END} > :since_ms AND stays.began_ms < :until_ms"
        " GROUP BY place",
        values,
    )
    return dict(rows)


def occupied_times(
    connection: Connection, search: VisitSearch, sensors: Collection[str] | None, zone_id: int | None
) -> list[tuple[int, int, int]]:
    """The matching visits' stays in the zone, or else in these rooms, or else themselves: id, beginning and end."""
    source, condition, values = _matching(connection, search)
    query = f"SELECT visit_id, began_ms, seen_ms FROM {source} WHERE {condition}"
    if zone_id is not None or sensors is not None:
        values["places"] = json.dumps(list(sensors or ()) if zone_id is None else [zone_id])
        query = (
            f"SELECT visit_id, stays.began_ms, {_STAY_END} FROM {source} CROSS JOIN stays USING (visit_id)"
            f" WHERE {condition} AND coalesce(sensor, zone_id) IN (SELECT value FROM json_each(:places))"
        )
    return [(visit_id, began_ms, ended_ms) for visit_id, began_ms, ended_ms in connection.execute(query, values)]


def _matching(connection: Connection, search: VisitSearch) -> tuple[str, str, dict[str, Any]]:
    """A table with its index, a condition, and the values that they need."""
    values: dict[str, Any] = search.window.bounds_ms()
    longest_ms, first_open_ms = connection.execute(
        "SELECT (SELECT seen_ms - began_ms FROM visits INDEXED BY visits_by_length ORDER BY 1 DESC LIMIT 1),"
        " (SELECT min(began_ms) FROM visits INDEXED BY open_visits WHERE is_open)"
    ).fetchall()[0]
    values |= {
        "earliest_ms": min(values["since_ms"] - (longest_ms or 0), first_open_ms or FOREVER_MS),
        "person_id": search.person_id,
        "state": search.state,
        "zone_id": search.zone_id,
        "sensors": json.dumps(sorted(search.sensors or ())),
    }
    conditions = [
        "visits.began_ms >= :earliest_ms AND visits.began_ms < :until_ms",
        "(seen_ms > :since_ms OR visits.began_ms >= :since_ms OR is_open)",
        *(f"{column} = :{column}" for column in ("person_id", "state") if values[column] is not None),
        *(
            f"EXISTS (SELECT 1 FROM stays WHERE visit_id = visits.visit_id AND {place} AND began_ms < :until_ms"
            " AND (ended_ms IS NULL OR ended_ms > :since_ms OR began_ms >= :since_ms))"
            for place in _places(search)
        ),
    ]
    index = "visits_by_time" if search.person_id is None else "visits_by_person"
    return f"visits INDEXED BY {index}", " AND ".join(conditions), values


def _places(search: VisitSearch) -> list[str]:
    """Conditions on a stay."""
    given = {"sensor IN (SELECT value FROM json_each(:sensors))": search.sensors, "zone_id = :zone_id": search.zone_id}
    return [condition for condition, value in given.items() if value is not None]
