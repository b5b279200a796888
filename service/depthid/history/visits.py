"""Who was where, and for how long."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from sqlite3 import Connection, Row
from typing import Any, TypeVar

import msgspec

from depthid import schemas
from depthid.history.blind import blind_spans_ms, blind_times, describe_blind, watching_sensors
from depthid.history.intervals import Cover, union
from depthid.history.labels import Labels, read_labels
from depthid.store import visit_search
from depthid.store.blind import read_blind
from depthid.store.times import Window
from depthid.store.visit_search import VisitSearch

Fields = dict[str, Any]
Key = TypeVar("Key")
Place = tuple[int, int]  # in a search's order: the beginning in milliseconds, and the id


def find_visits(
    connection: Connection, search: VisitSearch, limit: int, before: Place | None = None, *, is_serving: bool
) -> schemas.Visits:
    """One page, newest first, with the totals and the blind time of the whole window."""
    return schemas.Visits.model_validate_json(visits_json(connection, search, limit, before, is_serving=is_serving))


def visits_json(
    connection: Connection, search: VisitSearch, limit: int, before: Place | None, *, is_serving: bool
) -> bytes:
    """The same, made from plain values: building a month of visits as models would take most of the time."""
    labels = read_labels(connection)
    page, following = page_of_visits(connection, search, labels, limit, before)
    answer = {
        "visits": page,
        "totals": _totals(connection, search, labels),
        "blind": [each.model_dump() for each in bearing_blind(connection, search, labels, is_serving)],
        "next_cursor": following and "{}_{}".format(*following),
    }
    return msgspec.json.encode(answer)


def bearing_blind(connection: Connection, search: VisitSearch, labels: Labels, is_serving: bool) -> list[schemas.Blind]:
    watching = watching_sensors(connection, search.sensors, search.zone_id)
    return describe_blind(blind_times(connection, search.window, watching, is_serving), labels)


def page_of_visits(
    connection: Connection, search: VisitSearch, labels: Labels, limit: int, before: Place | None
) -> tuple[list[Fields], Place | None]:
    """The fields of each `schemas.Visit`, and the place before which the next page lies, if there is one."""
    found = visit_search.search_visits(connection, search, limit + 1, before)
    rows = found[:limit]
    if not rows:
        return [], None
    stays = defaultdict(list)
    for stay in visit_search.stays_of(connection, [row["visit_id"] for row in rows]):
        stays[stay[0]].append(stay)
    blind = read_blind(connection, Window(rows[-1]["began_ms"] / 1000, max(row["seen_ms"] for row in rows) / 1000))
    blindness = cache(lambda sensor: Cover(blind_spans_ms(blind, sensor)))
    described = [_describe(row, stays[row["visit_id"]], labels, blindness) for row in rows]
    following = (rows[-1]["began_ms"], rows[-1]["visit_id"]) if len(found) > limit else None
    return described, following


def occupied_spans_ms(
    connection: Connection, search: VisitSearch, sensors: Collection[str] | None, zone_id: int | None = None
) -> list[tuple[int, int]]:
    """When each match was in the zone, or else these rooms, or else anywhere. Two sensors' view of it counts once."""
    by_visit = defaultdict(list)
    for visit_id, began_ms, ended_ms in visit_search.occupied_times(connection, search, sensors, zone_id):
        by_visit[visit_id].append((began_ms, ended_ms))
    return [span for spans in by_visit.values() for span in union(spans)]


def _describe(visit: Row, stays: Sequence[Row], labels: Labels, blindness: Callable[[str | None], Cover]) -> Fields:
    visit_id, person_id, state, began_ms, seen_ms, is_open, corrected = visit
    listed, rooms_ms, zones_ms, room_ends_ms = [], dict[str, int](), dict[int, int](), dict[str, int]()
    blind_ms, last_sensor, last_ms = 0, None, began_ms
    for _, _, sensor, zone_id, from_ms, to_ms in stays:
        end_ms, room = max(from_ms, seen_ms) if to_ms is None else to_ms, sensor and labels.room(sensor)
        if room:
            counted_ms = max(from_ms, room_ends_ms.get(room, 0))  # two sensors that are not placed may share it
            room_ends_ms[room] = max(end_ms, counted_ms)
            rooms_ms[room] = rooms_ms.get(room, 0) + room_ends_ms[room] - counted_ms
            if last_sensor:  # between two rooms, they count as still in the first
                blind_ms, last_ms = blind_ms + blindness(last_sensor).within(last_ms, from_ms), from_ms
            last_sensor = sensor
        else:
            zones_ms[zone_id] = zones_ms.get(zone_id, 0) + end_ms - from_ms
        listed.append(
            {
                "sensor": sensor,
                "room": room,
                "zone_id": zone_id,
                "zone": labels.zones.get(zone_id),
                "began": datetime.fromtimestamp(from_ms / 1000, UTC),
                "ended": to_ms and datetime.fromtimestamp(to_ms / 1000, UTC),
            }
        )
    return {
        "visit_id": visit_id,
        "state": state,
        "person": labels.people.get(person_id),
        "person_id": person_id,
        "began": datetime.fromtimestamp(began_ms / 1000, UTC),
        "ended": None if is_open else datetime.fromtimestamp(seen_ms / 1000, UTC),
        "seconds": (seen_ms - began_ms) / 1000,
        "blind_seconds": (blind_ms + blindness(last_sensor).within(last_ms, seen_ms)) / 1000,
        "corrected": bool(corrected),
        **_times(rooms_ms, zones_ms, labels),
        "stays": listed,
    }


def _totals(connection: Connection, search: VisitSearch, labels: Labels) -> Fields:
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
    return {"visits": count, "seconds": total_ms / 1000, **_times(rooms_ms, zones_ms, labels)}


def _length_within(spans_ms: Iterable[tuple[int, int]], window: Window) -> int:
    since_ms, until_ms = window.bounds_ms().values()
    return sum(max(0, min(ended_ms, until_ms) - max(began_ms, since_ms)) for began_ms, ended_ms in spans_ms)


def _times(rooms_ms: Mapping[str, int], zones_ms: Mapping[int, int], labels: Labels) -> Fields:
    return {
        "rooms": [{"room": room, "seconds": stay_ms / 1000} for room, stay_ms in _longest_first(rooms_ms)],
        "zones": [
            {"zone_id": zone_id, "zone": labels.zones.get(zone_id), "seconds": stay_ms / 1000}
            for zone_id, stay_ms in _longest_first(zones_ms)
        ],
    }


def _longest_first(times_ms: Mapping[Key, int]) -> Iterable[tuple[Key, int]]:
    return sorted(times_ms.items(), key=lambda item: -item[1]) if len(times_ms) > 1 else times_ms.items()
