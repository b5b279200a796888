"""What the site says of one body."""

from collections.abc import Mapping
from dataclasses import dataclass

from depthid.domain.identity import State
from depthid.domain.observation import Posture
from depthid.domain.plan import Point


@dataclass(frozen=True, slots=True)
class Subject:
    """One body, however many sensors see it. State, name, zones and `on_floor_since_s` are as announced."""

    subject_id: int
    visit_id: int
    state: State
    person_id: str | None
    confidence: float | None
    reason: str | None  # why it is still pending
    corrected: bool
    began_s: float  # of the visit
    seen_s: float
    sensor: str  # the room
    track: int  # on that sensor
    room_since_s: float
    zones_since_s: Mapping[int, float]  # by zone, the latest last
    floor_xy_m: Point  # on that sensor's floor
    plan_xy_m: Point | None  # None unless the sensor is placed
    posture: Posture | None
    on_floor_since_s: float | None
    tracks: tuple[tuple[str, int], ...]  # sensor and track; empty between going out of sight and having left
    hidden: bool  # nobody sees it just now
    stale: bool  # only sensors that cannot see have it
