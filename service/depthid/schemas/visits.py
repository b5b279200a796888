"""Visits, blind time, and occupancy over time."""

from datetime import datetime

from pydantic import Field

from depthid.domain.identity import State
from depthid.schemas.base import ResponseModel


class Blind(ResponseModel):
    """A time in which nobody could tell who was there."""

    sensor: str | None = Field(description="Null for all of them.")
    room: str | None
    reason: str
    began: datetime
    ended: datetime | None = Field(description="Null while it lasts.")


class RoomTime(ResponseModel):
    room: str
    seconds: float


class ZoneTime(ResponseModel):
    zone_id: int
    zone: str | None
    seconds: float


class Stay(ResponseModel):
    """In a room or in a zone. The other's two fields are null."""

    sensor: str | None
    room: str | None
    zone_id: int | None
    zone: str | None
    began: datetime
    ended: datetime | None


class Visit(ResponseModel):
    visit_id: int
    state: State = Field(description="Pending for someone who could not be judged.")
    person: str | None
    person_id: str | None
    began: datetime = Field(description="When they were first seen, named or not.")
    ended: datetime | None = Field(description="When they were last seen. Null while it lasts.")
    seconds: float = Field(description="Until their latest sighting.")
    blind_seconds: float = Field(description="Of those, the ones in which their room could not be seen.")
    corrected: bool
    rooms: list[RoomTime]
    zones: list[ZoneTime]
    stays: list[Stay]


class Totals(ResponseModel):
    """Of all matching visits, on any page, within the window."""

    visits: int
    seconds: float
    rooms: list[RoomTime]
    zones: list[ZoneTime]


class Visits(ResponseModel):
    visits: list[Visit]
    totals: Totals
    blind: list[Blind]
    next_cursor: str | None


class OccupancyStep(ResponseModel):
    began: datetime
    mean: float | None = Field(description="Over the time in which something could be seen. Null if there was none.")
    peak: int | None
    blind_seconds: float = Field(description="In which some of the place could not be seen, so more may have been in.")


class OccupancyHistory(ResponseModel):
    steps: list[OccupancyStep]
    step_s: int
    blind: list[Blind]
