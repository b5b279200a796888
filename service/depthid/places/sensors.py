"""Pausing, masking and removing sensors."""

from dataclasses import asdict, replace
from sqlite3 import Connection

from depthid import schemas
from depthid.domain.errors import ConflictError, InputError, NotFoundError
from depthid.domain.messages import Points, Status
from depthid.history.whereabouts import recorded_whereabouts
from depthid.places.polygons import check_polygon
from depthid.store import audit, sensors
from depthid.store.database import Database

MAX_IGNORED = 32  # regions of one sensor


def require_sensor(connection: Connection, name: str) -> sensors.StoredSensor:
    known = sensors.read_sensors(connection)
    if name not in known:
        raise NotFoundError(f"there is no sensor {name!a}" + (f"; there are {', '.join(known)}" if known else ""))
    return known[name]


def describe_sensors(database: Database) -> list[schemas.SensorSummary]:
    statuses = recorded_whereabouts(database).statuses
    with database.read() as connection:
        stored = sensors.read_sensors(connection)
    return [
        schemas.SensorSummary(status=statuses.get(name, Status.DOWN), **asdict(each)) for name, each in stored.items()
    ]


def edit_sensor(
    database: Database,
    actor: str,
    name: str,
    *,
    paused: bool | None = None,
    ignored: tuple[Points, ...] | None = None,
    reviewed: bool = False,
) -> None:
    """None leaves a setting as it is."""
    if ignored and len(ignored) > MAX_IGNORED:
        raise InputError(f"a sensor has at most {MAX_IGNORED} ignored regions")
    for polygon in ignored or ():
        check_polygon(polygon, 0, 1, "fractions of the frame")
    with database.write() as connection:
        sensor = require_sensor(connection, name)
        if paused is not None and paused != sensor.paused:
            sensor = replace(sensor, paused=paused)
            audit.record(connection, actor, "sensor.pause" if paused else "sensor.resume", detail=name)
        if ignored is not None and ignored != sensor.ignored:
            sensor = replace(sensor, ignored=ignored)
            audit.record(connection, actor, "sensor.ignore", detail=name)
        if reviewed and sensor.needs_review:
            sensor = replace(sensor, needs_review=False)
            audit.record(connection, actor, "sensor.review", detail=name)
        sensors.save_sensor(connection, sensor)


def remove_sensor(database: Database, actor: str, name: str, status: Status | None) -> None:
    """With its zones. `status` is the one that it has now."""
    if status in (Status.UP, Status.PAUSED):
        raise ConflictError(f"{name} is still reporting; stop its capture first")
    with database.write() as connection:
        require_sensor(connection, name)
        sensors.delete_sensor(connection, name)
        audit.record(connection, actor, "sensor.remove", detail=name)
