"""Access tokens."""

from datetime import datetime
from typing import Self

from pydantic import Field

from depthid.schemas.base import ResponseModel, utc
from depthid.store import tokens


class Token(ResponseModel):
    name: str
    role: tokens.Role
    created_at: datetime
    expires_at: datetime | None
    hidden_sensors: tuple[str, ...] = Field(description="It may not see their pictures.")

    @classmethod
    def of(cls, token: tokens.Token) -> Self:
        return cls(
            name=token.name,
            role=token.role,
            created_at=utc(token.created_at_s),
            expires_at=None if token.expires_at_s is None else utc(token.expires_at_s),
            hidden_sensors=token.hidden_sensors,
        )
