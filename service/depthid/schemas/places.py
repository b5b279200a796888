"""Sensors, rooms, zones and how many people are in them."""

import hashlib
from datetime import datetime
from typing import Self

import msgspec
from pydantic import Field

from depthid.domain import zone
from depthid.domain.messages import Points, Status
from depthid.domain.observation import MountingWarning
from depthid.domain.plan import Placement
from depthid.schemas.base import ResponseModel, utc
from depthid.store.sensors import StoredSensor

REVISION = "Send it back with a change, which is then refused if someone else has made one since."


def revision_of(*settings: object) -> str:
    return hashlib.sha256(msgspec.json.encode(settings)).hexdigest()[:12]


def sensor_revision(sensor: StoredSensor) -> str:
    return revision_of(sensor.ignored, sensor.placement, sensor.room_name)


class SensorSummary(ResponseModel):
    name: str
    status: Status
    paused: bool = Field(description="What was asked for; `status` follows once the sensor has obeyed.")
    needs_review: bool = Field(description="It was knocked, so its zones and ignored regions may be out of place.")
    ignored: tuple[Points, ...] = Field(description="Polygons, in fractions of the frame.")
    paused_until: datetime | None = Field(description="Null unless the pause ends by itself.")
    room: str = Field(description="What its view is called. Sensors that share this are one room.")
    placement: Placement | None = Field(description="Where it stands on the plan.")
    placement_needs_review: bool = Field(description="It was knocked after it was placed.")
    warnings: tuple[MountingWarning, ...] = Field(description="What it sees does not fit its settings.")
    revision: str = Field(description=f"Of `ignored`, `room` and `placement`. {REVISION}")

    @classmethod
    def of_stored(cls, stored: StoredSensor, status: Status) -> Self:
        return cls(
            name=stored.name,
            status=status,
            paused=stored.paused,
            needs_review=stored.needs_review,
            ignored=stored.ignored,
            paused_until=None if stored.paused_until_s is None else utc(stored.paused_until_s),
            room=stored.room,
            placement=stored.placement,
            placement_needs_review=stored.placement_needs_review,
            warnings=stored.warnings,
            revision=sensor_revision(stored),
        )


class Zone(ResponseModel):
    zone_id: int
    sensor: str = Field(description="Whose floor it is on. Empty for a zone on the plan.")
    name: str
    polygon_xy_m: Points
    needs_review: bool = Field(description="Its sensor has been knocked since.")
    removed: bool = Field(description="Only its history is left.")
    revision: str = Field(description=REVISION)

    @classmethod
    def of(cls, drawn: zone.Zone, needs_review: bool, removed: bool) -> Self:
        return cls(
            zone_id=drawn.zone_id,
            sensor=drawn.sensor or "",
            name=drawn.name,
            polygon_xy_m=drawn.polygon_xy_m,
            needs_review=needs_review,
            removed=removed,
            revision=revision_of(drawn),
        )


class Named(ResponseModel):
    person: str
    person_id: str


class Count(ResponseModel):
    count: int | None = Field(description="Null while a sensor cannot see; the rest is then the last that was known.")
    people: list[Named] = Field(description="Each once, however many sensors see them.")
    unknown: int
    pending: int
    in_view: int = Field(description="Those whom working sensors follow: at least so many are there.")
    unknown_in_view: int = Field(description="The strangers among them.")


class ZoneCount(Count):
    zone_id: int
    zone: str
    sensor: str = Field(description="Empty for a zone on the plan.")


class RoomCount(Count):
    room: str
    sensors: list[str]


class Occupancy(Count):
    zones: list[ZoneCount]
    rooms: list[RoomCount]
