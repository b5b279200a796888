"""What the searches of events and of visits share."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, Field


def _in_range(moment: datetime) -> datetime:
    """Times at the very edges of the calendar cannot be written in UTC."""
    return min(max(moment, datetime(1970, 1, 1, tzinfo=UTC)), datetime(9999, 1, 1, tzinfo=UTC))


Moment = Annotated[AwareDatetime, AfterValidator(_in_range)]
Cursor = Annotated[str | None, Field(pattern=r"^[0-9]{1,18}_[0-9]{1,18}$", description="A page's `next_cursor`.")]


def place_of(cursor: str | None) -> tuple[int, int] | None:
    """A time in milliseconds, and an id."""
    time_ms, _, id_ = (cursor or "").partition("_")
    return (int(time_ms), int(id_)) if cursor else None
