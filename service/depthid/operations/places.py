"""Changing sensors and zones."""

from dataclasses import asdict, replace
from sqlite3 import Connection

import numpy as np

from depthid.domain.errors import InputError
from depthid.domain.messages import Points, Status
from depthid.operations import views
from depthid.operations.errors import ConflictError, NotFoundError
from depthid.operations.whereabouts import recorded_whereabouts
from depthid.store import audit, sensors, zones
from depthid.store.database import Database
from depthid.store.people import clean_name

MAX_CORNERS = 64
MAX_ZONES = 200
MAX_IGNORED = 32  # regions of one sensor
FLOOR_LIMIT_M = 50.0


def require_sensor(connection: Connection, name: str) -> sensors.StoredSensor:
    known = sensors.read_sensors(connection)
    if name not in known:
        raise NotFoundError(f"there is no sensor {name!a}" + (f"; there are {', '.join(known)}" if known else ""))
    return known[name]


def describe_sensors(database: Database) -> list[views.SensorSummary]:
    statuses = recorded_whereabouts(database).statuses
    with database.read() as connection:
        stored = sensors.read_sensors(connection)
    return [
        views.SensorSummary(status=statuses.get(name, Status.DOWN), **asdict(each)) for name, each in stored.items()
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
        _check_polygon(polygon, 0, 1, "fractions of the frame")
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


def describe_zones(connection: Connection) -> dict[int, views.Zone]:
    knocked = {name for name, sensor in sensors.read_sensors(connection).items() if sensor.needs_review}
    listed = zones.list_zones(connection)
    return {zone.zone_id: views.Zone(**asdict(zone), needs_review=zone.sensor in knocked) for zone in listed}


def zone_id_of(database: Database, name: str) -> int:
    with database.read() as connection:
        if zone := zones.find_zone(connection, name):
            return zone.zone_id
    raise NotFoundError(f"there is no zone called {clean_name(name)}; `depthid zones` lists them")


def save_zone(
    database: Database, actor: str, zone_id: int | None, sensor: str, name: str, polygon_xy_m: Points
) -> views.Zone:
    """A new zone, without an id."""
    name = clean_name(name)
    _check_polygon(polygon_xy_m, -FLOOR_LIMIT_M, FLOOR_LIMIT_M, "metres on the floor")
    with database.write() as connection:
        require_sensor(connection, sensor)
        existing = describe_zones(connection)
        if zone_id is not None and zone_id not in existing:
            raise NotFoundError(f"there is no zone {zone_id}")
        if zone_id is None and len(existing) >= MAX_ZONES:
            raise ConflictError(f"a site has at most {MAX_ZONES} zones")
        if (namesake := zones.find_zone(connection, name)) and namesake.zone_id != zone_id:
            raise ConflictError(f"there is already a zone called {namesake.name}")
        zone = zones.save_zone(connection, zone_id, sensor, name, polygon_xy_m)
        audit.record(connection, actor, "zone.save", detail=f"zone {zone.zone_id}")
        return describe_zones(connection)[zone.zone_id]


def remove_zone(database: Database, actor: str, zone_id: int) -> None:
    with database.write() as connection:
        if not zones.remove_zone(connection, zone_id):
            raise NotFoundError(f"there is no zone {zone_id}")
        audit.record(connection, actor, "zone.remove", detail=f"zone {zone_id}")


def _check_polygon(polygon: Points, lowest: float, highest: float, unit: str) -> None:
    if not 3 <= len(polygon) <= MAX_CORNERS:
        raise InputError(f"a polygon has 3 to {MAX_CORNERS} corners; this one has {len(polygon)}")
    if not all(lowest <= value <= highest for corner in polygon for value in corner):
        raise InputError(f"corners are {unit}, from {lowest:g} to {highest:g}")
    if np.linalg.matrix_rank(np.subtract(polygon, polygon[0]), tol=1e-4) < 2:
        raise InputError("the polygon's corners lie on one line")
