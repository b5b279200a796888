"""Sensors, zones and how many people are in them."""

from pydantic import Field

from depthid.domain.messages import Points, Status
from depthid.schemas.base import View


class SensorSummary(View):
    name: str
    status: Status
    paused: bool = Field(description="What was asked for; `status` follows once the sensor has obeyed.")
    needs_review: bool = Field(description="It was knocked, so its zones and ignored regions may be out of place.")
    ignored: tuple[Points, ...] = Field(description="Polygons, in fractions of the frame.")


class Zone(View):
    zone_id: int
    sensor: str
    name: str
    polygon_xy_m: Points
    needs_review: bool = Field(description="Its sensor has been knocked since.")


class Named(View):
    person: str
    person_id: str


class Count(View):
    count: int | None = Field(description="Null while a sensor cannot see; the rest is then the last that was known.")
    people: list[Named] = Field(description="Each once, however many sensors see them.")
    unknown: int
    pending: int


class ZoneCount(Count):
    zone_id: int
    zone: str
    sensor: str


class Occupancy(Count):
    zones: list[ZoneCount]
