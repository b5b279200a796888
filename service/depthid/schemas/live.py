"""What is live, as JSON shows it."""

import time
from datetime import datetime
from typing import Literal, Self

from pydantic import Field

from depthid import site
from depthid.domain.geometry import Floor, Intrinsics
from depthid.domain.identity import Reason, State
from depthid.domain.messages import Points, SensorHealth
from depthid.domain.observation import Flaw, Posture
from depthid.domain.plan import Point
from depthid.schemas.base import ResponseModel, utc
from depthid.schemas.places import Occupancy, SensorSummary
from depthid.store.sensors import StoredSensor


def now() -> datetime:
    return utc(time.time())


class Identity(ResponseModel):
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
    confidence: float | None = Field(description="The probability that it is the person who fits best.")
    reason: Reason | None = Field(description="Why it is still pending.")
    posture: Posture | None
    subject: int | None = Field(description="The same for every track of one body.")

    @classmethod
    def of(cls, seen: site.Seen, person: str | None) -> Self:
        identity = seen.identity
        return cls(
            sensor=seen.sensor,
            track=identity.track,
            state=identity.state,
            person=person,
            person_id=identity.person_id,
            score=_rounded(identity.score),
            stale=seen.stale,
            attention=None if identity.attention is None else round(identity.attention, 3),
            box=identity.box_xyxy_px,
            head=identity.head_xy_px,
            position_xy_m=_to_the_millimetre(identity.position_xy_m),
            height_m=round(identity.height_m, 3),
            flaws=identity.flaws,
            hidden=identity.hidden,
            visitor=identity.visitor,
            zone_ids=seen.zone_ids,
            corrected=seen.corrected,
            seen_at=utc(seen.seen_s),
            confidence=_rounded(identity.confidence),
            reason=identity.reason,
            posture=identity.posture,
            subject=seen.subject_id,
        )


class TrackId(ResponseModel):
    sensor: str
    track: int


class SiteSubject(ResponseModel):
    """One body, however many sensors see it."""

    subject: int
    visit_id: int
    state: State
    person: str | None
    person_id: str | None
    confidence: float | None
    reason: str | None = Field(description="Why it is still pending.")
    posture: Posture | None
    sensor: str
    room: str
    position_xy_m: tuple[float, float] = Field(description="On that sensor's floor.")
    plan_xy_m: tuple[float, float] | None = Field(description="Null unless the sensor is placed.")
    tracks: list[TrackId] = Field(description="Empty between going out of sight and having left.")
    zone_ids: tuple[int, ...]
    began: datetime = Field(description="Of the visit.")
    seen_at: datetime
    hidden: bool = Field(description="No sensor sees it just now.")
    stale: bool = Field(description="Its sensors are not up, so this is only the last that was seen.")
    corrected: bool

    @classmethod
    def of(cls, subject: site.Subject, person: str | None, room: str) -> Self:
        return cls(
            subject=subject.subject_id,
            visit_id=subject.visit_id,
            state=subject.state,
            person=person,
            person_id=subject.person_id,
            confidence=_rounded(subject.confidence),
            reason=subject.reason,
            posture=subject.posture,
            sensor=subject.sensor,
            room=room,
            position_xy_m=_to_the_millimetre(subject.floor_xy_m),
            plan_xy_m=subject.plan_xy_m and _to_the_millimetre(subject.plan_xy_m),
            tracks=[TrackId(sensor=sensor, track=track) for sensor, track in subject.tracks],
            zone_ids=tuple(subject.zones_since_s),
            began=utc(subject.began_s),
            seen_at=utc(subject.seen_s),
            hidden=subject.hidden,
            stale=subject.stale,
            corrected=subject.corrected,
        )


class Sensor(SensorSummary):
    reason: str | None
    fps: float
    size_wh_px: tuple[int, int] | None
    intrinsics: Intrinsics | None
    floor: Floor | None
    over_limit: int = Field(description="People left out of the latest frame.")
    last_frame_at: datetime | None
    reach_xy_m: Points = Field(description="The part of its own floor that it sees. Empty until it has reported.")

    @classmethod
    def of(cls, stored: StoredSensor, health: SensorHealth, last_frame_s: float | None) -> Self:
        return cls(
            **dict(SensorSummary.of_stored(stored, health.status)),
            reason=health.reason,
            fps=round(health.fps, 1),
            size_wh_px=health.size_wh_px,
            intrinsics=health.intrinsics,
            floor=health.floor,
            over_limit=health.over_limit,
            reach_xy_m=health.reach_xy_m,
            last_frame_at=None if last_frame_s is None else utc(last_frame_s),
        )


class Identities(ResponseModel):
    identities: list[Identity]
    sensors: list[Sensor]
    storage_error: str | None = Field(description="Why events are not being recorded just now.")


class Snapshot(Identities):
    type: Literal["snapshot"] = "snapshot"
    time: datetime = Field(default_factory=now)
    last_id: int
    occupancy: Occupancy
    subjects: list[SiteSubject]


class SubjectsNow(ResponseModel):
    type: Literal["subjects"] = "subjects"
    time: datetime = Field(default_factory=now)
    subjects: list[SiteSubject]
    occupancy: Occupancy
    sensors: list[Sensor]


class Heartbeat(ResponseModel):
    type: Literal["heartbeat"] = "heartbeat"
    time: datetime = Field(default_factory=now)
    last_id: int


class SensorView(ResponseModel):
    type: Literal["status", "frame"] = "status"
    time: datetime = Field(default_factory=now)
    sensor: Sensor
    identities: list[Identity]


class SensorFrame(SensorView):
    size_wh_px: tuple[int, int]
    picture: str
    outlines_xy_px: dict[int, tuple[Points, ...]]
    reach_xy_m: Points


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 4)


def _to_the_millimetre(point_m: Point) -> Point:
    return round(point_m[0], 3), round(point_m[1], 3)
