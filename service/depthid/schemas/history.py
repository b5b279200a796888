"""Events and the audit trail."""

from datetime import datetime
from typing import Self

from pydantic import Field

from depthid.domain import events
from depthid.schemas.base import ResponseModel, utc
from depthid.store import audit, history


class Event(ResponseModel):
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
    subject: int | None = Field(None, description="The body that it is about, across tracks and sensors.")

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
            subject=event.subject,
        )


class AuditEntry(ResponseModel):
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
