"""A rule that has held for its time."""

from dataclasses import dataclass

from depthid.domain.messages import Points
from depthid.domain.plan import Point
from depthid.domain.rule import When


@dataclass(frozen=True, slots=True)
class AlertConcern:
    """Whom and where an alert is about, as far as that is known."""

    person_id: str | None = None
    subject: int | None = None
    sensor: str | None = None
    track: int | None = None
    zone_id: int | None = None
    count: int | None = None  # of a crowd


@dataclass(frozen=True, slots=True)
class Alert:
    rule_id: int | None  # None once the rule has been erased with the person whom it named
    when: When
    time_s: float
    began_s: float  # of what it is about
    concern: AlertConcern
    is_unsure: bool = False  # the person on the floor is out of sight, or the one who was not seen may have been missed


@dataclass(frozen=True, slots=True)
class Footstep:
    time_s: float
    sensor: str
    floor_xy_m: Point
    plan_xy_m: Point | None


@dataclass(frozen=True, slots=True)
class Silhouette:
    track: int
    is_subject: bool
    outlines_xy_px: dict[int, tuple[Points, ...]]  # by frame


@dataclass(frozen=True, slots=True)
class SilhouetteClip:
    """Outlines only: no depth, and nothing of the room."""

    sensor: str
    began_s: float
    size_wh_px: tuple[int, int]
    frames_at_s: tuple[float, ...]  # from `began_s`
    bodies: tuple[Silhouette, ...]
