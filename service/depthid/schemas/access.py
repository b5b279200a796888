"""Access tokens."""

from datetime import datetime
from typing import Self

from depthid.schemas.base import View, utc
from depthid.store import tokens


class Token(View):
    name: str
    role: tokens.Role
    created_at: datetime

    @classmethod
    def of(cls, token: tokens.Token) -> Self:
        return cls(name=token.name, role=token.role, created_at=utc(token.created_at_s))
