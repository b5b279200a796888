"""Drawing and removing zones."""

from dataclasses import asdict
from sqlite3 import Connection

from depthid import schemas
from depthid.domain.errors import ConflictError, NotFoundError
from depthid.domain.messages import Points
from depthid.places.polygons import check_polygon
from depthid.places.sensors import require_sensor
from depthid.store import audit, sensors, zones
from depthid.store.database import Database
from depthid.store.people import clean_name

MAX_ZONES = 200
FLOOR_LIMIT_M = 50.0


def describe_zones(connection: Connection) -> dict[int, schemas.Zone]:
    knocked = {name for name, sensor in sensors.read_sensors(connection).items() if sensor.needs_review}
    listed = zones.list_zones(connection)
    return {zone.zone_id: schemas.Zone(**asdict(zone), needs_review=zone.sensor in knocked) for zone in listed}


def zone_id_of(database: Database, name: str) -> int:
    with database.read() as connection:
        if zone := zones.find_zone(connection, name):
            return zone.zone_id
    raise NotFoundError(f"there is no zone called {clean_name(name)}; `depthid zones` lists them")


def save_zone(
    database: Database, actor: str, zone_id: int | None, sensor: str, name: str, polygon_xy_m: Points
) -> schemas.Zone:
    """A new zone, without an id."""
    name = clean_name(name)
    check_polygon(polygon_xy_m, -FLOOR_LIMIT_M, FLOOR_LIMIT_M, "metres on the floor")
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
