"""A person's group, note and date of consent."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from depthid.schemas.base import ResponseModel


class Profile(ResponseModel):
    person_id: str
    person: str
    group: str | None
    note: str | None = Field(description="Null for a token that may only read.")
    consent_date: date | None


class ProfileChange(BaseModel):
    """Null, or an empty text, clears a field."""

    model_config = ConfigDict(extra="forbid")

    group: str | None = Field(None, max_length=400)
    note: str | None = Field(None, max_length=2000)
    consent_date: date | Literal[""] | None = None
