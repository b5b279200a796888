"""What the judge remembers of one rule."""

from collections.abc import Mapping
from dataclasses import dataclass

from depthid.domain.alert import AlertConcern
from depthid.domain.plan import Point


@dataclass(frozen=True, slots=True)
class Note:
    """It mentions one person at most, so that erasing them can simply delete it."""

    since_s: float
    concern: AlertConcern
    is_raised: bool = False
    lapsed_s: float | None = None  # when it was first missed
    floor_xy_m: Point | None = None


Notes = Mapping[str, Note]
