"""From an operator's question about visits to a search. A place that never existed is an error, not an empty answer."""

from sqlite3 import Connection

from depthid.domain.errors import InputError, NotFoundError
from depthid.domain.identity import State
from depthid.store import sensors, zones
from depthid.store.people import clean_name, name_key, require_person
from depthid.store.times import Window
from depthid.store.visit_search import VisitSearch


def visit_search(
    connection: Connection,
    window: Window,
    *,
    person_id: str | None = None,
    state: State | None = None,
    room: str | None = None,
    sensor: str | None = None,
    zone_id: int | None = None,
) -> VisitSearch:
    since_ms, until_ms = window.bounds_ms().values()
    if since_ms >= until_ms:
        raise InputError("`since` must come before `until`")
    if room is not None and sensor is not None:
        raise InputError("ask about either a room or a sensor")
    if person_id is not None:
        require_person(connection, person_id)
    if zone_id is not None and zone_id not in zones.zone_names(connection):
        raise NotFoundError(f"there has never been a zone {zone_id}")
    chosen = None
    if room is not None:
        chosen = _sensors_of(connection, room)
    elif sensor is not None:
        if sensor not in (known := sensors.sensors_in_history(connection)):
            raise NotFoundError(f"there has never been a sensor {sensor!a}" + _there_are(known))
        chosen = frozenset([sensor])
    return VisitSearch(window, person_id, state, chosen, zone_id)


def _sensors_of(connection: Connection, room: str) -> frozenset[str]:
    """By the room's name, in any case, or else by a sensor's own."""
    rooms = {name: name for name in sensors.sensors_in_history(connection)} | sensors.read_room_names(connection)
    key = name_key(room)
    if found := [sensor for sensor, name in rooms.items() if name_key(name) == key] or [*rooms.keys() & {key}]:
        return frozenset(found)
    raise NotFoundError(f"there is no room called {clean_name(room)}" + _there_are({*rooms.values()}))


def _there_are(names: set[str]) -> str:
    return f"; there are {', '.join(sorted(names))}" if names else ""
