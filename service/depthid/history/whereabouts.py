"""Who is where, with names: from the service's own state, or from what it last committed."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection
from typing import Any

from depthid import schemas
from depthid.domain.identity import State
from depthid.domain.messages import SensorHealth, Status
from depthid.domain.timing import Timing
from depthid.history.labels import Labels, read_labels
from depthid.site import Occupancy, Site, Subject
from depthid.store import events, people, samples, sensors, visits, zones
from depthid.store.blind import blind_sensors
from depthid.store.claim import is_served
from depthid.store.database import Database

SAME_MOMENT_S = 0.5


@dataclass(frozen=True, slots=True)
class Whereabouts:
    occupancy: schemas.Occupancy
    visiting: Mapping[str, schemas.LastSeen]  # by `person_id`: those who have not left
    statuses: Mapping[str, Status]  # by sensor
    since: Mapping[str, datetime]  # by `person_id`: when the visit began

    def is_present(self, person_id: str) -> bool | None:
        """None where a sensor that cannot see leaves it open."""
        if visit := self.visiting.get(person_id):
            return True if self.statuses.get(visit.sensor or "") is Status.UP else None
        return None if self.occupancy.count is None else False


def survey(site: Site, labels: Labels, to_unix_s: float) -> Whereabouts:
    """`to_unix_s` is added to the times of `site`."""
    subjects, rooms = site.subjects(), defaultdict(list)
    in_view = [subject for subject in subjects if subject.tracks and not subject.stale]
    for name in sorted(site.sensors):
        rooms[labels.room(name)].append(name)
    room_counts = [
        schemas.RoomCount(
            room=room,
            sensors=names,
            **_counted([*map(site.room_occupancy, names)], [each for each in in_view if each.sensor in names], labels),
        )
        for room, names in rooms.items()
    ]
    zone_counts = [
        schemas.ZoneCount(
            zone_id=zone.zone_id,
            zone=zone.name,
            sensor=zone.sensor or "",
            **_counted(
                [site.zone_occupancy(zone)], [each for each in in_view if zone.zone_id in each.zones_since_s], labels
            ),
        )
        for zone in site.plan.zones
    ]
    return Whereabouts(
        schemas.Occupancy(zones=zone_counts, rooms=room_counts, **_counted([site.occupancy()], in_view, labels)),
        {
            person_id: _last_seen(last.time_s + to_unix_s, last.sensor, last.zone_id, labels)
            for person_id, last in site.visiting().items()
        },
        {name: sensor.health.status for name, sensor in site.sensors.items()},
        {each.person_id: schemas.utc(each.began_s + to_unix_s) for each in subjects if each.person_id},
    )


def recorded_whereabouts(database: Database) -> Whereabouts:
    """As of the latest commit. Without a service, every sensor is down."""
    is_serving, site = is_served(database.path.parent), Site(Timing())
    with database.read() as connection:
        site.plan = sensors.plan_of(sensors.read_sensors(connection), zones.list_zones(connection))
        site.resume(events.read_standing(connection), 0, time.time())
        labels, blind = read_labels(connection), blind_sensors(connection)
    for name in blind:  # one that has never reported has no saved state
        site.expect(name, 0)
    for name, sensor in site.sensors.items():
        status = site.saved_statuses().get(name, Status.STARTING) if is_serving else Status.DOWN
        sensor.health = SensorHealth(status)
        for track in sensor.tracks.values():
            track.is_stale = sensor.is_stale
    return survey(site, labels, 0)


def describe_people(
    connection: Connection,
    listed: Sequence[people.Person],
    whereabouts: Whereabouts,
    fading: Mapping[str, float | None] | None = None,
) -> list[schemas.Person]:
    """`fading` are the people whose scores have been falling or, with a time, who have not been named since."""
    fading = fading or {}
    counts, labels = Counter(sample.person_id for sample in samples.list_samples(connection)), read_labels(connection)
    return [
        schemas.Person(
            person_id=person.person_id,
            name=person.name,
            created_at=schemas.utc(person.created_at_s),
            samples=counts[person.person_id],
            present=whereabouts.is_present(person.person_id),
            last_seen=whereabouts.visiting.get(person.person_id) or last_recorded(connection, person.person_id, labels),
            since=whereabouts.since.get(person.person_id),
            needs_samples=not counts[person.person_id] or person.person_id in fading,
            unnamed_since=schemas.utc(named_s) if (named_s := fading.get(person.person_id)) else None,
        )
        for person in listed
    ]


def last_recorded(connection: Connection, person_id: str, labels: Labels) -> schemas.LastSeen | None:
    visit = visits.latest_visit(connection, person_id)
    if visit is None:
        return None
    stays = sorted(visit.stays, key=lambda stay: stay.ended_s or visit.seen_s)[::-1]
    at_the_end = [stay for stay in stays if (stay.ended_s or visit.seen_s) > visit.seen_s - SAME_MOMENT_S]
    sensor = next((stay.sensor for stay in stays if stay.sensor), None)
    return _last_seen(visit.seen_s, sensor, next((stay.zone_id for stay in at_the_end if stay.zone_id), None), labels)


def _last_seen(time_s: float, sensor: str | None, zone_id: int | None, labels: Labels) -> schemas.LastSeen:
    zone, room = labels.zones.get(zone_id or 0), sensor and labels.room(sensor)
    return schemas.LastSeen(time=schemas.utc(time_s), sensor=sensor, zone=zone, zone_id=zone_id, room=room)


def _counted(parts: Sequence[Occupancy], in_view: Sequence[Subject], labels: Labels) -> dict[str, Any]:
    """A count's fields, for a place that is made of these parts."""
    person_ids = sorted({person_id for part in parts for person_id in part.person_ids})
    nameless = [part.count - len(part.person_ids) for part in parts if part.count is not None]
    return {
        "count": len(person_ids) + sum(nameless) if len(nameless) == len(parts) else None,
        "people": [
            schemas.Named(person=labels.people[each], person_id=each) for each in person_ids if each in labels.people
        ],
        "unknown": sum(part.unknown for part in parts),
        "pending": sum(part.pending for part in parts),
        "in_view": len({subject.person_id or subject.subject_id for subject in in_view}),
        "unknown_in_view": sum(subject.state is State.UNKNOWN for subject in in_view),
    }
