"""Sensors and zones."""

from typing import Literal

from pydantic import Field

from depthid.api import now
from depthid.api.guard import Actor, Body, PathId, Text, TheHub, guarded_router
from depthid.domain.errors import NotFoundError
from depthid.domain.messages import Points
from depthid.places import sensors, zones
from depthid.schemas.base import View
from depthid.schemas.live import Sensor
from depthid.schemas.places import Zone

ROUTERS = sensor_routes, zone_routes = guarded_router("sensors"), guarded_router("zones")


class Sensors(View):
    sensors: list[Sensor]


class Zones(View):
    zones: list[Zone]


class SensorChange(Body):
    paused: bool | None = None
    ignored: tuple[Points, ...] | None = Field(None, description="All of its polygons, in fractions of the frame.")
    needs_review: Literal[False] | None = Field(None, description="False says that its zones have been checked.")


class Drawing(Body):
    sensor: Text
    name: Text
    polygon_xy_m: Points = Field(description="Metres on the floor: the origin is below the sensor, and y is ahead.")


@sensor_routes.get("/sensors")
async def list_sensors(hub: TheHub) -> Sensors:
    return Sensors(sensors=now.identities(hub.live).sensors)


@sensor_routes.get("/sensors/{sensor}")
def get_sensor(sensor: str, hub: TheHub) -> Sensor:
    if view := now.sensor_view(hub.live, sensor):
        return view.sensor
    raise NotFoundError(f"there is no sensor {sensor!a}")


@sensor_routes.patch("/sensors/{sensor}")
def change_sensor(sensor: str, body: SensorChange, hub: TheHub, actor: Actor) -> Sensor:
    """A pause lasts through restarts, and is audited."""
    get_sensor(sensor, hub)
    hub.registrar.step()
    reviewed = body.needs_review is False
    sensors.edit_sensor(hub.database, actor, sensor, paused=body.paused, ignored=body.ignored, reviewed=reviewed)
    hub.notice()
    return get_sensor(sensor, hub)


@sensor_routes.delete("/sensors/{sensor}", status_code=204)
def remove_sensor(sensor: str, hub: TheHub, actor: Actor) -> None:
    """Stop expecting a sensor that is down for good, and remove its zones. Its history stays."""
    hub.registrar.step()
    sensors.remove_sensor(hub.database, actor, sensor, hub.live.statuses().get(sensor))
    hub.notice()


@zone_routes.get("/zones")
def list_zones(hub: TheHub) -> Zones:
    with hub.database.read() as connection:
        return Zones(zones=list(zones.describe_zones(connection).values()))


@zone_routes.post("/zones", status_code=201)
def add_zone(body: Drawing, hub: TheHub, actor: Actor) -> Zone:
    return _save(None, body, hub, actor)


@zone_routes.put("/zones/{zone_id}")
def change_zone(zone_id: PathId, body: Drawing, hub: TheHub, actor: Actor) -> Zone:
    return _save(zone_id, body, hub, actor)


@zone_routes.delete("/zones/{zone_id}", status_code=204)
def remove_zone(zone_id: PathId, hub: TheHub, actor: Actor) -> None:
    zones.remove_zone(hub.database, actor, zone_id)
    hub.notice()


def _save(zone_id: int | None, drawing: Drawing, hub: TheHub, actor: str) -> Zone:
    hub.registrar.step()  # the sensor may have reported only a moment ago
    zone = zones.save_zone(hub.database, actor, zone_id, drawing.sensor, drawing.name, drawing.polygon_xy_m)
    hub.notice()
    return zone
