"""Pausing, masking, placing and removing sensors."""

import math
import re
import time
from dataclasses import astuple, dataclass, replace
from sqlite3 import Connection
from types import EllipsisType

from depthid import schemas
from depthid.config.settings import SENSOR_NAME_PATTERN, SENSOR_NAME_RULE
from depthid.domain.errors import ConflictError, InputError, NotFoundError
from depthid.domain.messages import Points, Status
from depthid.domain.plan import Placement
from depthid.history.whereabouts import recorded_whereabouts
from depthid.places.polygons import PLAN_LIMIT_M, check_polygon
from depthid.schemas.places import sensor_revision
from depthid.store import audit, sensors
from depthid.store.database import Database
from depthid.store.people import clean_name, name_key
from depthid.store.sensors import StoredSensor

MAX_IGNORED = 32  # regions of one sensor
MAX_PAUSE_MINUTES = 24 * 60


@dataclass(frozen=True, slots=True)
class SensorEdit:
    """What is left out stays as it is."""

    paused: bool | None = None
    pause_minutes: float | None = None
    ignored: tuple[Points, ...] | None = None
    reviewed: bool = False
    room: str | EllipsisType | None = ...  # None calls it after the sensor
    placement: Placement | EllipsisType | None = ...  # None takes it off the plan
    revision: str | None = None  # as it was when the operator looked


def require_sensor(connection: Connection, name: str) -> StoredSensor:
    known = sensors.read_sensors(connection)
    if name not in known:
        raise NotFoundError(f"there is no sensor {name!a}" + (f"; there are {', '.join(known)}" if known else ""))
    return known[name]


def expect_sensor(database: Database, name: str) -> bool:
    """Add one that has not reported yet, so that it can be set up beforehand. False if it is known already."""
    if not re.fullmatch(SENSOR_NAME_PATTERN, name):
        raise InputError(f"{name!a}: {SENSOR_NAME_RULE}")
    with database.write() as connection:
        return sensors.add_sensors(connection, [name])


def describe_sensors(database: Database) -> list[schemas.SensorSummary]:
    statuses = recorded_whereabouts(database).statuses
    with database.read() as connection:
        stored = sensors.read_sensors(connection)
    return [schemas.SensorSummary.of_stored(each, statuses.get(name, Status.DOWN)) for name, each in stored.items()]


def edit_sensor(database: Database, actor: str, name: str, edit: SensorEdit) -> None:
    if edit.ignored and len(edit.ignored) > MAX_IGNORED:
        raise InputError(f"a sensor has at most {MAX_IGNORED} ignored regions")
    for polygon in edit.ignored or ():
        check_polygon(polygon, 0, 1, "fractions of the frame")
    with database.write() as connection:
        before = require_sensor(connection, name)
        if edit.revision not in (None, sensor_revision(before)):
            raise ConflictError(f"someone else has changed {name} since you looked; look again, and repeat the change")
        after = _placed(_paused(before, edit), edit)
        if edit.ignored is not None:
            after = replace(after, ignored=edit.ignored)
        if edit.room is not ...:
            after = replace(after, room_name=_room_name(connection, name, edit.room))
        sensors.save_sensor(connection, after)
        _audit(connection, actor, before, after, edit)


def remove_sensor(database: Database, actor: str, name: str, status: Status | None) -> None:
    """With its zones. `status` is the one that it has now."""
    if status in (Status.UP, Status.PAUSED):
        raise ConflictError(f"{name} is still reporting; stop its capture first")
    with database.write() as connection:
        require_sensor(connection, name)
        sensors.delete_sensor(connection, name)
        audit.record(connection, actor, "sensor.remove", detail=name)


def _paused(sensor: StoredSensor, edit: SensorEdit) -> StoredSensor:
    if edit.pause_minutes is None:
        return sensor if edit.paused is None else replace(sensor, paused=edit.paused, paused_until_s=None)
    if edit.paused is False or not 0 < edit.pause_minutes <= MAX_PAUSE_MINUTES:
        raise InputError(f"a pause for a set time lasts more than 0 and at most {MAX_PAUSE_MINUTES} minutes")
    return replace(sensor, paused=True, paused_until_s=time.time() + 60 * edit.pause_minutes)


def _placed(sensor: StoredSensor, edit: SensorEdit) -> StoredSensor:
    if edit.reviewed:
        sensor = replace(sensor, needs_review=False, placement_needs_review=False)
    if (placement := edit.placement) is ...:
        return sensor
    if placement:
        if not (max(abs(placement.x_m), abs(placement.y_m)) <= PLAN_LIMIT_M and math.isfinite(sum(astuple(placement)))):
            raise InputError(f"a placement is metres, from -{PLAN_LIMIT_M:g} to {PLAN_LIMIT_M:g}, and degrees")
        heading_deg = round(math.remainder(placement.heading_deg, 360), 2)
        placement = Placement(round(placement.x_m, 3), round(placement.y_m, 3), heading_deg)
    return replace(sensor, placement=placement, placement_needs_review=False)


def _room_name(connection: Connection, sensor: str, typed: str | None) -> str | None:
    """Spelt as another sensor has it, if one is in the same room."""
    if typed is None:
        return None
    others = [each.room for each in sensors.read_sensors(connection).values() if each.name != sensor]
    return next((room for room in others if name_key(room) == name_key(typed)), clean_name(typed))


def _audit(connection: Connection, actor: str, before: StoredSensor, after: StoredSensor, edit: SensorEdit) -> None:
    name, placement = after.name, after.placement
    if (after.paused, after.paused_until_s) != (before.paused, before.paused_until_s):
        detail = f"{name}, for {edit.pause_minutes:g} minutes" if edit.pause_minutes else name
        audit.record(connection, actor, "sensor.pause" if after.paused else "sensor.resume", detail=detail)
    if after.ignored != before.ignored:
        audit.record(connection, actor, "sensor.ignore", detail=name)
    if edit.reviewed and (before.needs_review or before.placement_needs_review):
        audit.record(connection, actor, "sensor.review", detail=name)
    if after.room_name != before.room_name:  # not the room's name, which may be its occupant's
        audit.record(connection, actor, "sensor.room", detail=name)
    if placement != before.placement:
        where = "at {:g}, {:g} m, heading {:g}°".format(*astuple(placement)) if placement else "off the plan"
        audit.record(connection, actor, "sensor.place", detail=f"{name}, {where}")
