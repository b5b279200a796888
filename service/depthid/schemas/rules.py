"""Rules, as they are made and as they are shown. No view has a place for a notification URL."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, SecretStr, StrictInt

from depthid.domain.rule import Day, When
from depthid.schemas.base import ResponseModel

MAX_SECONDS = 7 * 86_400
MAX_RECIPIENTS = 20

Words = Annotated[str, Field(max_length=400)]
Seconds = Annotated[float, Field(ge=0, le=MAX_SECONDS)]
Id = Annotated[int, Field(ge=0, le=2**53)]
Clock = Annotated[str, Field(pattern=r"^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$", examples=["22:00"])]


class Hours(BaseModel):
    """In the site's time zone. An end that is not after the start is on the next day."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    start: Clock = "00:00"
    end: Clock = "00:00"


class RuleChange(BaseModel):
    """Null brings back a field's default."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, hide_input_in_errors=True)

    name: Words | None = None
    when: When | None = None
    enabled: bool | None = None
    person_id: Words | None = Field(None, description="With neither this nor `group`, it is about anyone.")
    group: Words | None = None
    zone_id: Id | None = Field(None, description="With neither this nor `sensor`, it is about the whole site.")
    sensor: Words | None = None
    for_s: Seconds | None = Field(None, description="How long it must hold.")
    more_than: int | None = Field(None, ge=0, le=1000, description="People, for `crowd`.")
    days: list[Day] | None = Field(None, min_length=1, max_length=7, description="On which its hours start.")
    hours: Hours | None = None
    quiet_s: Seconds | None = Field(None, description="After an alert, no other for the same person or sensor.")
    repeat_s: Seconds | None = Field(None, description="Between reminders, until it is acknowledged. 0 sends none.")
    always: bool | None = Field(None, description="Also while the site is disarmed.")
    clip: bool | None = Field(None, description="Keep ten seconds of silhouettes with each alert.")
    notify: list[StrictInt | Annotated[SecretStr, Field(max_length=4000)]] | None = Field(
        None, max_length=MAX_RECIPIENTS, description="Apprise URLs, and the ids of those that the rule is to keep."
    )


class NewRule(RuleChange):
    name: Words
    when: When


class Notified(ResponseModel):
    id: int
    service: str


class RuleView(ResponseModel):
    id: int
    name: str
    when: When
    enabled: bool
    description: str
    person_id: str | None
    person: str | None
    group: str | None
    zone_id: int | None
    zone: str | None
    sensor: str | None
    for_s: float | None
    more_than: int | None
    days: list[Day]
    hours: Hours | None
    quiet_s: float
    repeat_s: float
    always: bool
    clip: bool
    notify: list[Notified]
    cannot_judge: str | None = Field(description="Why it would miss something just now.")


class TestDelivery(ResponseModel):
    service: str
    notify_id: int | None = Field(description="Null for MQTT.")
    delivered: bool
    error: str | None


class WouldHaveRaised(ResponseModel):
    time: datetime
    text: str
    person: str | None
    person_id: str | None
    sensor: str | None
    zone: str | None


class Rehearsal(ResponseModel):
    since: datetime
    until: datetime
    count: int
    alerts: list[WouldHaveRaised] = Field(description="The newest 200.")
    blind_seconds: float = Field(description="For which some of the rule's place could not be seen.")
