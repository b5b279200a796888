"""Sensors and zones."""

from typing import Literal

from pydantic import Field

from depthid.api.guard import Actor, Body, PathId, Text, TheEngine, guarded_router
from depthid.api.views import Sensor
from depthid.domain.messages import Points
from depthid.operations import places
from depthid.operations.errors import NotFoundError
from depthid.operations.views import View, Zone

ROUTERS = sensors, zones = guarded_router("sensors"), guarded_router("zones")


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


@sensors.get("/sensors")
async def list_sensors(engine: TheEngine) -> Sensors:
    return Sensors(sensors=engine.live.identities().sensors)


@sensors.get("/sensors/{sensor}")
def get_sensor(sensor: str, engine: TheEngine) -> Sensor:
    if view := engine.live.sensor_view(sensor):
        return view.sensor
    raise NotFoundError(f"there is no sensor {sensor!a}")


@sensors.patch("/sensors/{sensor}")
def change_sensor(sensor: str, body: SensorChange, engine: TheEngine, actor: Actor) -> Sensor:
    """A pause lasts through restarts, and is audited."""
    get_sensor(sensor, engine)
    engine.registrar.step()
    reviewed = body.needs_review is False
    places.edit_sensor(engine.database, actor, sensor, paused=body.paused, ignored=body.ignored, reviewed=reviewed)
    engine.notice()
    return get_sensor(sensor, engine)


@sensors.delete("/sensors/{sensor}", status_code=204)
def remove_sensor(sensor: str, engine: TheEngine, actor: Actor) -> None:
    """Stop expecting a sensor that is down for good, and remove its zones. Its history stays."""
    engine.registrar.step()
    places.remove_sensor(engine.database, actor, sensor, engine.live.statuses().get(sensor))
    engine.notice()


@zones.get("/zones")
def list_zones(engine: TheEngine) -> Zones:
    with engine.database.read() as connection:
        return Zones(zones=list(places.describe_zones(connection).values()))


@zones.post("/zones", status_code=201)
def add_zone(body: Drawing, engine: TheEngine, actor: Actor) -> Zone:
    return _save(None, body, engine, actor)


@zones.put("/zones/{zone_id}")
def change_zone(zone_id: PathId, body: Drawing, engine: TheEngine, actor: Actor) -> Zone:
    return _save(zone_id, body, engine, actor)


@zones.delete("/zones/{zone_id}", status_code=204)
def remove_zone(zone_id: PathId, engine: TheEngine, actor: Actor) -> None:
    places.remove_zone(engine.database, actor, zone_id)
    engine.notice()


def _save(zone_id: int | None, drawing: Drawing, engine: TheEngine, actor: str) -> Zone:
    engine.registrar.step()  # the sensor may have reported only a moment ago
    zone = places.save_zone(engine.database, actor, zone_id, drawing.sensor, drawing.name, drawing.polygon_xy_m)
    engine.notice()
    return zone
