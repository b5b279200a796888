"""Stored things as JSON shows them, over HTTP and from `--json` alike."""

from datetime import UTC, datetime
from typing import Self

from pydantic import BaseModel, ConfigDict, Field

from depthid.domain import events
from depthid.domain.messages import Points, Status
from depthid.store import audit, history, samples, tokens


def utc(time_s: float) -> datetime:
    return datetime.fromtimestamp(round(time_s, 3), UTC)


class View(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)


class Event(View):
    id: int = Field(description="Rises with each event, and is never used again.")
    type: events.EventType
    time: datetime
    sensor: str | None = None
    track: int | None = None
    person: str | None = Field(None, description="The person's name today.")
    person_id: str | None = None
    zone: str | None = None
    zone_id: int | None = None
    score: float | None = Field(None, description="A similarity, not a probability.")
    visitor: str | None = None
    since: datetime | None = Field(None, description="For what is noticed late: when it really began.")
    reason: str | None = None
    mistaken: bool = Field(False, description="An operator has said that the track was someone else.")

    @classmethod
    def of(cls, stored: history.StoredEvent) -> Self:
        event = stored.event
        return cls(
            id=stored.event_id,
            type=event.type,
            time=utc(event.time_s),
            sensor=event.sensor,
            track=event.track,
            person=stored.person,
            person_id=event.person_id,
            zone=stored.zone,
            zone_id=event.zone_id,
            score=None if event.score is None else round(event.score, 4),
            visitor=event.visitor,
            since=None if event.since_s is None else utc(event.since_s),
            reason=event.reason,
            mistaken=stored.mistaken,
        )


class LastSeen(View):
    time: datetime
    sensor: str | None
    zone: str | None
    zone_id: int | None


class Person(View):
    person_id: str
    name: str
    created_at: datetime
    samples: int
    present: bool | None = Field(description="Null when a sensor that is down or paused leaves it open.")
    last_seen: LastSeen | None
    needs_samples: bool = Field(description="They have none, or their scores have been falling.")


class Sample(View):
    sample_id: int
    person_id: str
    recorded_at: datetime
    sensor: str | None = Field(description="Null for a recording.")
    frames: int

    @classmethod
    def of(cls, stored: samples.StoredSample) -> Self:
        return cls(
            sample_id=stored.sample_id,
            person_id=stored.person_id,
            recorded_at=utc(stored.recorded_at_s),
            sensor=stored.sensor,
            frames=stored.frames,
        )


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


class AuditEntry(View):
    id: int
    time: datetime
    actor: str = Field(description="A token's name, `(configured)` for DEPTHID_TOKEN, or `(local)` for a command.")
    action: str
    person: str | None = Field(description="Null once erased.")
    person_id: str | None
    detail: str | None

    @classmethod
    def of(cls, entry: audit.Entry) -> Self:
        return cls(
            id=entry.audit_id,
            time=utc(entry.time_s),
            actor=entry.actor,
            action=entry.action,
            person=entry.person,
            person_id=entry.person_id,
            detail=entry.detail,
        )


class Token(View):
    name: str
    role: tokens.Role
    created_at: datetime

    @classmethod
    def of(cls, token: tokens.Token) -> Self:
        return cls(name=token.name, role=token.role, created_at=utc(token.created_at_s))
