"""Alerts, arming, and what there is to look at."""

from datetime import datetime
from typing import Literal, Self

from pydantic import Field

from depthid.domain.alert import Footstep, SilhouetteClip
from depthid.domain.messages import Points
from depthid.domain.plan import Point
from depthid.domain.rule import When
from depthid.schemas.base import ResponseModel, utc
from depthid.store.deliveries import StoredDelivery


class Delivery(ResponseModel):
    service: str
    notify_id: int | None = Field(description="Null for MQTT.")
    state: Literal["waiting", "failing", "delivered", "cancelled"]
    failures: int = Field(description="Since it was last delivered.")
    error: str | None
    delivered_at: datetime | None

    @classmethod
    def of(cls, stored: StoredDelivery) -> Self:
        return cls(
            service=stored.service,
            notify_id=stored.recipient_id or None,
            state=("failing" if stored.failures else "waiting")
            if stored.is_due
            else ("delivered" if stored.delivered_s else "cancelled"),
            failures=stored.failures,
            error=stored.error,
            delivered_at=utc(stored.delivered_s) if stored.delivered_s else None,
        )


class AlertNotice(ResponseModel):
    """What a webhook and MQTT are sent."""

    id: int = Field(description="The same in every repeat, and never given to another alert.")
    rule: str
    rule_id: int | None
    when: When
    time: datetime
    began: datetime = Field(description="Of what it is about.")
    text: str
    person: str | None
    person_id: str | None
    later_named: str | None = Field(description="The name that the body has got since, if that is another.")
    subject: int | None
    sensor: str | None
    track: int | None
    room: str | None
    zone: str | None
    zone_id: int | None
    acknowledged: bool
    acknowledged_by: str | None
    acknowledged_at: datetime | None
    repeats: int


class AlertView(AlertNotice):
    deliveries: list[Delivery]
    has_clip: bool


class PathPoint(ResponseModel):
    time: datetime
    sensor: str
    position_xy_m: Point = Field(description="On that sensor's floor.")
    plan_xy_m: Point | None

    @classmethod
    def of(cls, step: Footstep) -> Self:
        return cls(time=utc(step.time_s), sensor=step.sensor, position_xy_m=step.floor_xy_m, plan_xy_m=step.plan_xy_m)


class AlertWithPath(AlertView):
    path: list[PathPoint]


class ClipBody(ResponseModel):
    is_subject: bool
    outlines_xy_px: tuple[Points, ...]


class ClipFrame(ResponseModel):
    at_s: float
    bodies: list[ClipBody]


class ClipView(ResponseModel):
    sensor: str
    size_wh_px: tuple[int, int]
    began: datetime
    seconds: float
    frames: list[ClipFrame]

    @classmethod
    def of(cls, clip: SilhouetteClip) -> Self:
        def bodies(number: int) -> list[ClipBody]:
            there = (body for body in clip.bodies if number in body.outlines_xy_px)
            return [ClipBody(is_subject=body.is_subject, outlines_xy_px=body.outlines_xy_px[number]) for body in there]

        return cls(
            sensor=clip.sensor,
            size_wh_px=clip.size_wh_px,
            began=utc(clip.began_s),
            seconds=clip.frames_at_s[-1],
            frames=[ClipFrame(at_s=at_s, bodies=bodies(number)) for number, at_s in enumerate(clip.frames_at_s)],
        )


class AlertingState(ResponseModel):
    armed: bool
    changed_at: datetime | None
    changed_by: str | None
    time_zone: str | None = Field(description="Null for the machine's.")
    local_time: datetime
    open: int = Field(description="Alerts that nobody has acknowledged.")
    undelivered: int = Field(description="Deliveries that have failed and are being tried again.")
    unjudged: int = Field(description="Rules that cannot be judged just now.")
