"""Sensors and zones."""

from typing import Literal

from fastapi import HTTPException
from pydantic import Field

from depthid.api import now
from depthid.api.guard import Actor, PathId, RequestModel, StaffRoute, Text, TheCaller, TheHub, guarded_router
from depthid.domain.errors import NotFoundError
from depthid.domain.messages import Points
from depthid.domain.plan import Placement
from depthid.places import sensors, zones
from depthid.schemas.base import ResponseModel
from depthid.schemas.live import Sensor
from depthid.schemas.places import Zone
from depthid.store.tokens import Role

ROUTERS = sensor_routes, staff_routes, zone_routes = (
    guarded_router("sensors"),
    guarded_router("sensors", StaffRoute),
    guarded_router("zones"),
)


class Sensors(ResponseModel):
    sensors: list[Sensor]


class Zones(ResponseModel):
    zones: list[Zone]


class Placing(RequestModel):
    x_m: float
    y_m: float
    heading_deg: float = Field(description="Anticlockwise. At 0, the sensor looks along the plan's y axis.")


class SensorChange(RequestModel):
    paused: bool | None = None
    ignored: tuple[Points, ...] | None = Field(None, description="All of its polygons, in fractions of the frame.")
    needs_review: Literal[False] | None = Field(None, description="False says that its zones have been checked.")
    pause_minutes: float | None = Field(None, gt=0, le=sensors.MAX_PAUSE_MINUTES, description="Then it resumes.")
    room: Text | None = Field(None, description="Null calls the room after the sensor. Left out, it stays.")
    placement: Placing | None = Field(None, description="Null takes it off the plan. Left out, it stays.")
    revision: Text | None = Field(None, description="As you last read it.")

    def edit(self) -> sensors.SensorEdit:
        given, placement = self.model_fields_set, Placement(**dict(self.placement)) if self.placement else None
        return sensors.SensorEdit(
            paused=self.paused,
            pause_minutes=self.pause_minutes,
            ignored=self.ignored,
            reviewed=self.needs_review is False,
            room=self.room if "room" in given else ...,
            placement=placement if "placement" in given else ...,
            revision=self.revision,
        )


class Drawing(RequestModel):
    sensor: Text | None = Field(None, description="Whose floor it is on. Null or empty for the plan.")
    name: Text
    polygon_xy_m: Points = Field(description="Metres. On a sensor's floor, the origin is below it and y is ahead.")
    revision: Text | None = Field(None, description="As you last read it.")


@sensor_routes.get("/sensors")
async def list_sensors(hub: TheHub) -> Sensors:
    return Sensors(sensors=now.sensors(hub.live))


@sensor_routes.get("/sensors/{sensor}")
def get_sensor(sensor: str, hub: TheHub) -> Sensor:
    if view := now.sensor_view(hub.live, sensor):
        return view.sensor
    raise NotFoundError(f"there is no sensor {sensor!a}")


@staff_routes.patch("/sensors/{sensor}")
def change_sensor(sensor: str, body: SensorChange, hub: TheHub, caller: TheCaller) -> Sensor:
    """A pause lasts through restarts, and is audited. Staff may pause for a set time, and end such a pause."""
    before, edit = get_sensor(sensor, hub), body.edit()
    is_only_pause = edit == sensors.SensorEdit(edit.paused, edit.pause_minutes, revision=edit.revision)
    is_timed = (edit.pause_minutes or edit.paused is False) and (before.paused_until or not before.paused)
    if caller.role is Role.STAFF and not (is_only_pause and is_timed):
        raise HTTPException(403, "staff may only pause for a set time, in `pause_minutes`, and end such a pause")
    hub.registrar.step()
    sensors.edit_sensor(hub.database, caller.name, sensor, edit)
    hub.notice()
    return get_sensor(sensor, hub)


@sensor_routes.delete("/sensors/{sensor}", status_code=204)
def remove_sensor(sensor: str, hub: TheHub, actor: Actor) -> None:
    """Stop expecting a sensor that is down for good, and remove its zones. Its history stays."""
    hub.registrar.step()
    sensors.remove_sensor(hub.database, actor, sensor, hub.live.statuses().get(sensor))
    hub.notice()


@zone_routes.get("/zones")
def list_zones(hub: TheHub, removed: bool = False) -> Zones:
    """With `removed`, also those of which only the history is left."""
    with hub.database.read() as connection:
        return Zones(zones=list(zones.describe_zones(connection, removed).values()))


@zone_routes.post("/zones", status_code=201)
def add_zone(body: Drawing, hub: TheHub, actor: Actor) -> Zone:
    return _save(None, body, hub, actor)


@zone_routes.put("/zones/{zone_id}")
def change_zone(zone_id: PathId, body: Drawing, hub: TheHub, actor: Actor) -> Zone:
    return _save(zone_id, body, hub, actor)


@zone_routes.delete("/zones/{zone_id}", status_code=204)
def remove_zone(zone_id: PathId, hub: TheHub, actor: Actor, revision: Text | None = None) -> None:
    zones.remove_zone(hub.database, actor, zone_id, revision)
    hub.notice()


def _save(zone_id: int | None, drawing: Drawing, hub: TheHub, actor: str) -> Zone:
    hub.registrar.step()  # the sensor may have reported only a moment ago
    zone = zones.save_zone(
        hub.database, actor, zone_id, drawing.sensor or None, drawing.name, drawing.polygon_xy_m, drawing.revision
    )
    hub.notice()
    return zone
