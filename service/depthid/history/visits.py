"""Who was where, and for how long."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from sqlite3 import Connection, Row
from typing import Any

from depthid import schemas
from depthid.history.blind import blind_spans_ms, blind_times, describe_blind, watching_sensors
from depthid.history.intervals import Cover, union
from depthid.history.labels import Labels, read_labels
from depthid.store import visit_search
from depthid.store.blind import read_blind
from depthid.store.times import Window
from depthid.store.visit_search import VisitSearch

Place = tuple[int, int]  # in a search's order: the beginning in milliseconds, and the id


def find_visits(
    connection: Connection, search: VisitSearch, limit: int, before: Place | None = None, *, is_serving: bool
) -> schemas.Visits:
    """One page, newest first, with the totals and the blind time of the whole window."""
    labels = read_labels(connection)
    page, following = page_of_visits(connection, search, labels, limit, before)
    return schemas.Visits(
        visits=page,
        totals=_totals(connection, search, labels),
        blind=bearing_blind(connection, search, labels, is_serving),
        next_cursor=following and "{}_{}".format(*following),
    )


def bearing_blind(connection: Connection, search: VisitSearch, labels: Labels, is_serving: bool) -> list[schemas.Blind]:
    watching = watching_sensors(connection, search.sensors, search.zone_id)
    return describe_blind(blind_times(connection, search.window, watching, is_serving), labels)


def page_of_visits(
    connection: Connection, search: VisitSearch, labels: Labels, limit: int, before: Place | None
) -> tuple[list[schemas.Visit], Place | None]:
    """With the place before which the next page lies, if there is one."""
    found = visit_search.search_visits(connection, search, limit + 1, before)
    rows = found[:limit]
    if not rows:
        return [], None
    stays = defaultdict(list)
    for stay in visit_search.stays_of(connection, [row["visit_id"] for row in rows]):
        stays[stay["visit_id"]].append(stay)
    blind = read_blind(connection, Window(rows[-1]["began_ms"] / 1000, max(row["seen_ms"] for row in rows) / 1000))
    blindness = cache(lambda sensor: Cover(blind_spans_ms(blind, sensor)))
    described = [_describe(row, stays[row["visit_id"]], labels, blindness) for row in rows]
    following = (rows[-1]["began_ms"], rows[-1]["visit_id"]) if len(found) > limit else None
    return list(map(schemas.Visit.model_validate, described)), following


def occupied_spans_ms(
    connection: Connection, search: VisitSearch, sensors: Collection[str] | None, zone_id: int | None = None
) -> list[tuple[int, int]]:
    """When each match was in the zone, or else these rooms, or else anywhere. Two sensors' view of it counts once."""
    by_visit = defaultdict(list)
    for visit_id, began_ms, ended_ms in visit_search.occupied_times(connection, search, sensors, zone_id):
        by_visit[visit_id].append((began_ms, ended_ms))
    return [span for spans in by_visit.values() for span in union(spans)]


def _describe(
    visit: Row, stays: Sequence[Row], labels: Labels, blindness: Callable[[str | None], Cover]
) -> dict[str, Any]:
    """As plain values, which pydantic reads much faster than Python builds its models."""
    visit_id, person_id, state, began_ms, seen_ms, is_open, corrected = visit
    listed, rooms, zones_ms = [], defaultdict(list), defaultdict[int, int](int)
    blind_ms, last_sensor, last_ms = 0, None, began_ms
    for _, _, sensor, zone_id, from_ms, to_ms in stays:
        end_ms, room = max(from_ms, seen_ms) if to_ms is None else to_ms, sensor and labels.room(sensor)
        if room:
            rooms[room].append((from_ms, end_ms))
            # Between two rooms, they count as still in the first.
            blind_ms += blindness(last_sensor or sensor).within(last_ms, from_ms)
            last_sensor, last_ms = sensor, max(last_ms, from_ms)
        else:
            zones_ms[zone_id] += end_ms - from_ms
        place = {"sensor": sensor, "room": room, "zone_id": zone_id, "zone": labels.zones.get(zone_id)}
        listed.append(place | {"began": from_ms / 1000, "ended": to_ms and to_ms / 1000})
    rooms_ms = {room: sum(end - start for start, end in union(spans)) for room, spans in rooms.items()}
    return {
        "visit_id": visit_id,
        "state": state,
        "person": labels.people.get(person_id),
        "person_id": person_id,
        "began": began_ms / 1000,
        "ended": None if is_open else seen_ms / 1000,
        "seconds": (seen_ms - began_ms) / 1000,
        "blind_seconds": (blind_ms + blindness(last_sensor).within(last_ms, seen_ms)) / 1000,
        "corrected": corrected,
        "stays": listed,
        **_times(rooms_ms, zones_ms, labels),
    }


def _totals(connection: Connection, search: VisitSearch, labels: Labels) -> schemas.Totals:
    count, total_ms = visit_search.total_visits(connection, search)
    places_ms = visit_search.total_stays(connection, search)
    rooms_ms, sensors = Counter[str](), defaultdict(list)
    for sensor, stay_ms in places_ms.items():
        if isinstance(sensor, str):
            rooms_ms[labels.room(sensor)] += stay_ms
            sensors[labels.room(sensor)].append(sensor)
    for room, names in sensors.items():
        if len(names) > 1:
            rooms_ms[room] = _length_within(occupied_spans_ms(connection, search, names), search.window)
    zones_ms = {zone_id: stay_ms for zone_id, stay_ms in places_ms.items() if isinstance(zone_id, int)}
    return schemas.Totals(visits=count, seconds=total_ms / 1000, **_times(rooms_ms, zones_ms, labels))


def _length_within(spans_ms: Iterable[tuple[int, int]], window: Window) -> int:
    since_ms, until_ms = window.bounds_ms().values()
    return sum(max(0, min(ended_ms, until_ms) - max(began_ms, since_ms)) for began_ms, ended_ms in spans_ms)


def _times(rooms_ms: Mapping[str, int], zones_ms: Mapping[int, int], labels: Labels) -> dict[str, Any]:
    """The longest first."""
    return {
        "rooms": [
            {"room": room, "seconds": rooms_ms[room] / 1000}
            for room in sorted(rooms_ms, key=rooms_ms.__getitem__, reverse=True)
        ],
        "zones": [
            {"zone_id": zone_id, "zone": labels.zones.get(zone_id), "seconds": zones_ms[zone_id] / 1000}
            for zone_id in sorted(zones_ms, key=zones_ms.__getitem__, reverse=True)
        ],
    }
