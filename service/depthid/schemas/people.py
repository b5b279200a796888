"""People and their samples."""

from datetime import datetime
from typing import Self

from pydantic import Field

from depthid.schemas.base import ResponseModel, utc
from depthid.store import samples


class LastSeen(ResponseModel):
    time: datetime
    sensor: str | None
    zone: str | None
    zone_id: int | None
    room: str | None


class Person(ResponseModel):
    person_id: str
    name: str
    created_at: datetime
    samples: int
    present: bool | None = Field(description="Null when a sensor that is down or paused leaves it open.")
    last_seen: LastSeen | None
    since: datetime | None = Field(description="When their visit began, while it lasts.")
    needs_samples: bool = Field(description="They have none, or have been fading or going unnamed.")
    unnamed_since: datetime | None = Field(None, description="Set when a regular has abruptly stopped being named.")


class Sample(ResponseModel):
    sample_id: int
    person_id: str
    recorded_at: datetime
    sensor: str | None = Field(description="Null for a recording.")
    frames: int
    learnt: bool = Field(False, description="From a sighting, and not enrolled by an operator.")
    unlike: bool | None = Field(None, description="Not used, since no other agrees with it. Null if not worked out.")

    @classmethod
    def of(cls, stored: samples.StoredSample, unlike: bool | None = None) -> Self:
        return cls(
            sample_id=stored.sample_id,
            person_id=stored.person_id,
            recorded_at=utc(stored.recorded_at_s),
            sensor=stored.sensor,
            frames=stored.frames,
            learnt=stored.learnt,
            unlike=unlike,
        )
