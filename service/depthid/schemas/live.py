"""What is live, as JSON shows it."""

import time
from datetime import datetime
from typing import Literal, Self

from pydantic import Field

from depthid.domain.geometry import Floor, Intrinsics
from depthid.domain.identity import State
from depthid.domain.messages import Points, SensorHealth
from depthid.domain.observation import Flaw
from depthid.schemas.base import View, utc
from depthid.schemas.places import Occupancy, SensorSummary
from depthid.site import Seen
from depthid.store.sensors import StoredSensor


def now() -> datetime:
    return utc(time.time())


class Identity(View):
    sensor: str
    track: int
    state: State
    person: str | None
    person_id: str | None
    score: float | None = Field(description="A similarity, not a probability. Null without evidence or gallery.")
    stale: bool = Field(description="Its sensor is not up, so this is only the last that was seen.")
    attention: float | None = Field(description="The weight, from 0 to 1, that the model gave the latest view.")
    box: tuple[int, int, int, int] = Field(description="x0, y0, x1, y1 in pixels; the ends are exclusive.")
    head: tuple[int, int]
    position_xy_m: tuple[float, float]
    height_m: float
    flaws: tuple[Flaw, ...]
    hidden: bool = Field(description="Out of sight for now.")
    visitor: str | None
    zone_ids: tuple[int, ...]
    corrected: bool = Field(description="An operator gave the name.")
    seen_at: datetime

    @classmethod
    def of(cls, seen: Seen, person: str | None) -> Self:
        identity = seen.identity
        return cls(
            sensor=seen.sensor,
            track=identity.track,
            state=identity.state,
            person=person,
            person_id=identity.person_id,
            score=None if identity.score is None else round(identity.score, 4),
            stale=seen.stale,
            attention=None if identity.attention is None else round(identity.attention, 3),
            box=identity.box_xyxy_px,
            head=identity.head_xy_px,
            position_xy_m=(round(identity.position_xy_m[0], 3), round(identity.position_xy_m[1], 3)),
            height_m=round(identity.height_m, 3),
            flaws=identity.flaws,
            hidden=identity.hidden,
            visitor=identity.visitor,
            zone_ids=seen.zone_ids,
            corrected=seen.corrected,
            seen_at=utc(seen.seen_s),
        )


class Sensor(SensorSummary):
    reason: str | None
    fps: float
    size_wh_px: tuple[int, int] | None
    intrinsics: Intrinsics | None
    floor: Floor | None
    over_limit: int = Field(description="People left out of the latest frame.")
    last_frame_at: datetime | None

    @classmethod
    def of(cls, stored: StoredSensor, health: SensorHealth, last_frame_s: float | None) -> Self:
        return cls(
            name=stored.name,
            status=health.status,
            reason=health.reason,
            fps=round(health.fps, 1),
            size_wh_px=health.size_wh_px,
            intrinsics=health.intrinsics,
            floor=health.floor,
            over_limit=health.over_limit,
            paused=stored.paused,
            needs_review=stored.needs_review,
            ignored=stored.ignored,
            last_frame_at=None if last_frame_s is None else utc(last_frame_s),
        )


class Identities(View):
    identities: list[Identity]
    sensors: list[Sensor]
    storage_error: str | None = Field(description="Why events are not being recorded just now.")


class Snapshot(Identities):
    type: Literal["snapshot"] = "snapshot"
    time: datetime = Field(default_factory=now)
    last_id: int
    occupancy: Occupancy


class Heartbeat(View):
    type: Literal["heartbeat"] = "heartbeat"
    time: datetime = Field(default_factory=now)
    last_id: int


class SensorView(View):
    type: Literal["status", "frame"] = "status"
    time: datetime = Field(default_factory=now)
    sensor: Sensor
    identities: list[Identity]


class SensorFrame(SensorView):
    size_wh_px: tuple[int, int]
    picture: str
    outlines_xy_px: dict[int, tuple[Points, ...]]
    reach_xy_m: Points
