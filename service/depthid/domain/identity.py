"""What the recognition stage makes of a track, and the gallery that it compares with."""

import enum
from dataclasses import dataclass

from depthid.domain.arrays import Floats
from depthid.domain.observation import Flaw


class State(enum.StrEnum):
    PENDING = "pending"  # too little evidence yet
    KNOWN = "known"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Identity:
    """Who one track is. It holds no name: names live only in the database."""

    track: int
    state: State
    person_id: str | None  # set only when known
    score: float | None  # a similarity, not a probability; None without evidence or gallery
    attention: float | None  # the RTA weight of the latest embedding
    box_xyxy_px: tuple[int, int, int, int]
    head_xy_px: tuple[int, int]
    position_xy_m: tuple[float, float]
    height_m: float
    flaws: tuple[Flaw, ...] = ()
    hidden: bool = False  # out of sight for now; the geometry is the last seen
    visitor: str | None = None  # anonymous id of someone unknown, where visitors are switched on


@dataclass(frozen=True, slots=True, eq=False)
class EnrolledPerson:
    person_id: str
    templates: Floats  # (K, E), from all of their samples


@dataclass(frozen=True, slots=True, eq=False)
class Gallery:
    bundle_id: str  # templates and thresholds of different bundles never mix
    people: tuple[EnrolledPerson, ...] = ()
    threshold: float | None = None  # the site's own; None means the bundle's
