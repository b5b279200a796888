"""Drawing and removing zones."""

from sqlite3 import Connection

from depthid import schemas
from depthid.domain.errors import ConflictError, NotFoundError
from depthid.domain.messages import Points
from depthid.places.polygons import FLOOR_LIMIT_M, PLAN_LIMIT_M, check_polygon
from depthid.places.sensors import require_sensor
from depthid.store import audit, sensors, zones
from depthid.store.database import Database
from depthid.store.people import clean_name

MAX_ZONES = 200


def describe_zones(connection: Connection, with_removed: bool = False) -> dict[int, schemas.Zone]:
    knocked = {name for name, sensor in sensors.read_sensors(connection).items() if sensor.needs_review}
    return {
        zone.zone_id: schemas.Zone.of(zone, needs_review=zone.sensor in knocked and not removed, removed=removed)
        for removed in (False, True)[: 1 + with_removed]
        for zone in zones.list_zones(connection, removed)
    }


def zone_id_of(database: Database, name: str, or_removed: bool = False) -> int:
    """With `or_removed`, a name that no zone has today means the latest that had it."""
    with database.read() as connection:
        if zone := zones.find_zone(connection, name) or (or_removed and zones.find_zone(connection, name, True)):
            return zone.zone_id
    raise NotFoundError(f"there is no zone called {clean_name(name)}; `depthid zones` lists them")


def save_zone(
    database: Database,
    actor: str,
    zone_id: int | None,
    sensor: str | None,
    name: str,
    polygon_xy_m: Points,
    revision: str | None = None,
) -> schemas.Zone:
    """A new zone, without an id; on the plan, without a sensor. `revision` is as it was when the operator looked."""
    name, limit_m = clean_name(name), PLAN_LIMIT_M if sensor is None else FLOOR_LIMIT_M
    check_polygon(polygon_xy_m, -limit_m, limit_m, "metres on the floor")
    with database.write() as connection:
        if sensor is not None:
            require_sensor(connection, sensor)
        if zone_id is not None:
            _require_unchanged(connection, zone_id, revision)
        elif len(zones.list_zones(connection)) >= MAX_ZONES:
            raise ConflictError(f"a site has at most {MAX_ZONES} zones")
        if (namesake := zones.find_zone(connection, name)) and namesake.zone_id != zone_id:
            raise ConflictError(f"there is already a zone called {namesake.name}")
        zone = zones.save_zone(connection, zone_id, sensor, name, polygon_xy_m)
        audit.record(connection, actor, "zone.save", detail=_in_words(zone.zone_id, sensor))
        return describe_zones(connection)[zone.zone_id]


def remove_zone(database: Database, actor: str, zone_id: int, revision: str | None = None) -> None:
    with database.write() as connection:
        zone = _require_unchanged(connection, zone_id, revision)
        zones.remove_zone(connection, zone_id)
        audit.record(connection, actor, "zone.remove", detail=_in_words(zone_id, zone.sensor))


def _require_unchanged(connection: Connection, zone_id: int, revision: str | None) -> schemas.Zone:
    zone = describe_zones(connection).get(zone_id)
    if zone is None:
        raise NotFoundError(f"there is no zone {zone_id}; someone may have removed it")
    if revision not in (None, zone.revision):
        raise ConflictError(f"someone else has changed {zone.name} since you looked; look again, and repeat the change")
    return zone


def _in_words(zone_id: int, sensor: str | None) -> str:
    """The audit trail puts the zone's name for its id when it is read."""
    return f"zone {zone_id}, on " + (f"the floor of {sensor}" if sensor else "the plan")
