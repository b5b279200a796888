"""The demo's home: its plan, and a made-up week of history, so that every page has something to show."""

import hashlib
import itertools
import random
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from sqlite3 import Connection

import cv2
import msgspec
import numpy as np

from depthid.domain.events import Event, EventType
from depthid.domain.identity import State
from depthid.domain.messages import Points
from depthid.domain.plan import Placement, Point
from depthid.domain.visits import Stay, Visit
from depthid.store import events, people, plan_picture, sensors, visits, zones
from depthid.store.database import Database

ASSETS = Path(__file__).parents[1] / "assets" / "demo"
DAYS = 7
_HOURS = ((7.5, 1.2), (10.5, 1.3), (13.0, 2.0), (17.5, 3.5))  # when a resident tends to come in, and for how long
_PLACES = (("lounge", "Armchairs", (15, 70)), ("kitchen", "Cooker", (4, 25)))  # a room, its zone, and minutes there


@dataclass(frozen=True, slots=True)
class _DemoSensor:
    recording: str
    placement: Placement


@dataclass(frozen=True, slots=True)
class _DemoPlan:
    picture: str
    width_m: float
    origin_xy_m: Point


@dataclass(frozen=True, slots=True)
class DemoIndex:
    scene: str
    people: dict[str, list[str]]
    sensors: dict[str, _DemoSensor]
    zones: dict[str, Points]
    plan: _DemoPlan


def read_index() -> DemoIndex:
    return msgspec.json.decode((ASSETS / "index.json").read_bytes(), type=DemoIndex)


def furnish(data: Path, now: datetime) -> None:
    """For a new folder in which the demo's people are enrolled. The days are those of `now`'s time zone."""
    index, database = read_index(), Database(data)
    with closing(database), database.write() as connection:
        for name, sensor in index.sensors.items():
            stored = sensors.StoredSensor(name, placement=sensor.placement, room_name=name.capitalize())
            sensors.save_sensor(connection, stored)
        zone_ids = {name: zones.save_zone(connection, None, None, name, at).zone_id for name, at in index.zones.items()}
        _save_plan(connection, index.plan)
        week = list(_week(list(people.names_by_id(connection)), zone_ids, now))
        visits.save_visits(connection, week)
        told = [event for visit in week for event in _events(visit)] + _outages(now)
        told += [Event(EventType.SENSOR_UP, _at(now, DAYS, 0), name) for name in index.sensors]
        # The history runs up to now, so that the start of the service leaves no gap in it.
        told += [Event(EventType.SENSOR_DOWN, now.timestamp(), name, reason="restarting") for name in index.sensors]
        events.append_events(connection, sorted(told, key=lambda event: event.time_s))


def _save_plan(connection: Connection, plan: _DemoPlan) -> None:
    png = (ASSETS / plan.picture).read_bytes()
    height, width = np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE)).shape
    revision = hashlib.sha256(png).hexdigest()[:16]
    layout = plan_picture.PictureLayout((width, height), plan.width_m, plan.origin_xy_m, revision)
    plan_picture.save_picture(connection, layout, png)


def _at(now: datetime, days_ago: int, hour: float) -> float:
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=days_ago)
    return (midnight + timedelta(hours=hour)).timestamp()


def _week(person_ids: list[str], zone_ids: Mapping[str, int], now: datetime) -> Iterator[Visit]:
    rng, numbers = random.Random(0), itertools.count(1)
    for days_ago in range(DAYS, -1, -1):
        calls: list[tuple[str | None, float, float]] = [(None, rng.uniform(9, 17), rng.uniform(0.03, 0.3))]
        calls += [
            (person_id, hour + rng.uniform(-0.5, 0.5), hours * rng.uniform(0.4, 1))
            for person_id in person_ids
            for hour, hours in _HOURS
            if rng.random() < 0.85
        ]
        for person_id, hour, hours in calls:
            began_s = _at(now, days_ago, hour)
            ended_s = min(began_s + 3600 * hours, now.timestamp() - 60)
            if ended_s - began_s > 60:
                stays, number = tuple(_stays(began_s, ended_s, zone_ids, rng)), next(numbers)
                state = State.KNOWN if person_id else State.UNKNOWN
                yield Visit(number, state, person_id, began_s, ended_s, ended_s, stays, (("hall", number),))


def _stays(began_s: float, ended_s: float, zone_ids: Mapping[str, int], rng: random.Random) -> Iterator[Stay]:
    """In by the hall, to and fro between the rooms, and out by the hall."""
    door = zone_ids["Front door"]
    yield from (Stay("hall", None, began_s, began_s + 15), Stay(None, door, began_s, began_s + 2))
    from_s, last_s, turn = began_s + 15, ended_s - 15, rng.randrange(2)
    while from_s < last_s:
        (room, zone, minutes), turn = _PLACES[turn], 1 - turn
        to_s = min(from_s + 60 * rng.uniform(*minutes), last_s)
        yield Stay(room, None, from_s, to_s)
        if to_s - from_s > 120:
            yield Stay(None, zone_ids[zone], from_s + 20, to_s - 0.2 * (to_s - from_s))
        from_s = to_s
    yield from (Stay("hall", None, last_s, ended_s), Stay(None, door, ended_s - 2, ended_s))


def _events(visit: Visit) -> Iterator[Event]:
    first = Event(EventType.TRACK_STARTED, visit.began_s, *visit.tracks[0], subject=visit.visit_id)
    named, last = (
        replace(first, person_id=visit.person_id),
        replace(first, person_id=visit.person_id, since_s=visit.seen_s),
    )
    yield first
    if visit.person_id:
        yield replace(named, type=EventType.PERSON_IDENTIFIED)
        yield replace(named, type=EventType.PERSON_ARRIVED)
        yield replace(last, type=EventType.PERSON_LEFT, time_s=visit.seen_s + 10)
    else:
        yield replace(first, type=EventType.PERSON_UNKNOWN, time_s=visit.began_s + 3)
    room = first.sensor
    for stay in visit.stays:
        room = stay.sensor or room
        if stay.zone_id and stay.ended_s:
            inside = replace(named, sensor=room, zone_id=stay.zone_id)
            yield replace(inside, type=EventType.ZONE_ENTERED, time_s=stay.began_s)
            yield replace(inside, type=EventType.ZONE_LEFT, time_s=stay.ended_s)
    yield replace(last, type=EventType.TRACK_ENDED, time_s=visit.seen_s)


def _outages(now: datetime) -> list[Event]:
    """At night, when nobody is about."""
    return [
        Event(EventType.SENSOR_PAUSED, _at(now, 2, 22.5), "lounge"),
        Event(EventType.SENSOR_UP, _at(now, 1, 6), "lounge"),
        Event(EventType.SENSOR_DOWN, _at(now, 4, 3), "kitchen", reason="unplugged"),
        Event(EventType.SENSOR_UP, _at(now, 4, 4.25), "kitchen"),
    ]
