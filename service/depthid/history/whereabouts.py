"""Who is where, with names: from the service's own state, or from what it last committed."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from sqlite3 import Connection
from typing import Any

from depthid import schemas
from depthid.domain.events import Event, EventType
from depthid.domain.messages import SensorHealth, Status
from depthid.domain.timing import Timing
from depthid.site import Occupancy, Presence
from depthid.store import events, history, people, samples, zones
from depthid.store.claim import is_served
from depthid.store.database import Database

_STATUSES = {
    EventType.SENSOR_UP: Status.UP,
    EventType.SENSOR_PAUSED: Status.PAUSED,
    EventType.SENSOR_DOWN: Status.DOWN,
}


@dataclass(frozen=True, slots=True)
class Whereabouts:
    occupancy: schemas.Occupancy
    visiting: Mapping[str, schemas.LastSeen]  # by `person_id`: those who have not left
    statuses: Mapping[str, Status]  # by sensor

    def is_present(self, person_id: str) -> bool | None:
        """None where a sensor that cannot see leaves it open."""
        if visit := self.visiting.get(person_id):
            return True if self.statuses.get(visit.sensor or "") is Status.UP else None
        return None if self.occupancy.count is None else False


def survey(presence: Presence, names: Mapping[str, str], to_unix_s: float) -> Whereabouts:
    """`to_unix_s` is added to the times of `presence`."""

    def counted(occupancy: Occupancy) -> dict[str, Any]:
        named = [schemas.Named(person=names[each], person_id=each) for each in occupancy.person_ids if each in names]
        return {"count": occupancy.count, "people": named, "unknown": occupancy.unknown, "pending": occupancy.pending}

    zone_counts = [
        schemas.ZoneCount(
            zone_id=zone.zone_id, zone=zone.name, sensor=zone.sensor, **counted(presence.zone_occupancy(zone))
        )
        for zone in presence.zones
    ]
    zone_names = {zone.zone_id: zone.name for zone in presence.zones}
    visiting = {
        person_id: _last_seen(last.shifted(to_unix_s), zone_names.get(last.zone_id or 0))
        for person_id, last in presence.visiting().items()
    }
    statuses = {name: sensor.health.status for name, sensor in presence.sensors.items()}
    return Whereabouts(schemas.Occupancy(zones=zone_counts, **counted(presence.occupancy())), visiting, statuses)


def recorded_whereabouts(database: Database) -> Whereabouts:
    """As of the latest event. Without a service, every sensor is down."""
    is_serving = is_served(database.path.parent)
    presence = Presence(Timing(sensor_timeout_s=0, leave_after_s=0, settle_s=0, zone_dwell_s=0))  # no time will pass
    with database.read() as connection:
        standing, names = events.read_standing(connection), people.names_by_id(connection)
        presence.zones = zones.list_zones(connection)
    presence.resume(standing, 0)
    for event in standing:
        if event.sensor and event.type in _STATUSES:
            status = Status.STARTING if event.reason == Status.STARTING else _STATUSES[event.type]
            presence.sensors[event.sensor].health = SensorHealth(status if is_serving else Status.DOWN)
    return survey(presence, names, 0)


def describe_people(
    connection: Connection, listed: Sequence[people.Person], whereabouts: Whereabouts, fading: Container[str] = ()
) -> list[schemas.Person]:
    """`fading` are the people whose scores have been falling."""
    counts = Counter(sample.person_id for sample in samples.list_samples(connection))
    return [
        schemas.Person(
            person_id=person.person_id,
            name=person.name,
            created_at=schemas.utc(person.created_at_s),
            samples=counts[person.person_id],
            present=whereabouts.is_present(person.person_id),
            last_seen=whereabouts.visiting.get(person.person_id) or _last_recorded(connection, person.person_id),
            needs_samples=not counts[person.person_id] or person.person_id in fading,
        )
        for person in listed
    ]


def _last_recorded(connection: Connection, person_id: str) -> schemas.LastSeen | None:
    end = history.last_sighting(connection, person_id)
    return _last_seen(replace(end.event, time_s=end.event.since_s or end.event.time_s), end.zone) if end else None


def _last_seen(event: Event, zone: str | None) -> schemas.LastSeen:
    return schemas.LastSeen(time=schemas.utc(event.time_s), sensor=event.sensor, zone=zone, zone_id=event.zone_id)
