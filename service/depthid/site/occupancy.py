"""How many people are somewhere."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from depthid.domain.messages import Points, SensorHealth
from depthid.domain.plan import Placement
from depthid.domain.zone import Zone
from depthid.site.following import FollowedSubject
from depthid.site.succession import TOGETHER_S

REACH_M = 8.0  # no sensor finds people further away
HALF_VIEW_DEG = 50.0  # on the floor, for a wide lens that is tilted down
STEEP_DEG = 55.0  # of tilt, beyond which a sensor sees the floor all around it
AROUND_M = 4.0


@dataclass(frozen=True, slots=True)
class Occupancy:
    person_ids: tuple[str, ...]  # each once, however many sensors see them
    unknown: int
    pending: int
    count: int | None  # None while a sensor cannot see: the other fields are then the last that was known
    unknown_in_sight: int = 0  # of `unknown`, those before a sensor that is up


def count_people(
    subjects: Sequence[FollowedSubject], is_stale: bool, visiting: Mapping[str, float] | None = None
) -> Occupancy:
    """`visiting` has the latest sighting of each person who has not left, though they may be out of sight."""
    seen_s = {each.person_id: each.seen_s for each in subjects if each.person_id} | dict(visiting or {})
    strangers = [each for each in subjects if each.is_stranger]
    pending = [each for each in subjects if not each.person_id and not each.is_stranger]
    in_sight = {each.person_id for each in subjects if each.in_sight}
    lost_at_s = [time_s for person_id, time_s in seen_s.items() if person_id not in in_sight]
    lost_at_s += [each.seen_s for each in strangers + pending if not each.in_sight]
    # Someone who steps back into view is pending for a moment, and must not count twice.
    doubles = 0
    lost_at_s.sort()
    for began_s in sorted(each.began_s for each in pending if each.in_sight):
        doubles += doubles < len(lost_at_s) and lost_at_s[doubles] <= began_s + TOGETHER_S
    unknown = len({each.visitor or each for each in strangers})
    count = None if is_stale else len(seen_s) + unknown + len(pending) - doubles
    unknown_in_sight = len({each.visitor or each for each in strangers if not each.is_stale})
    return Occupancy(tuple(sorted(seen_s)), unknown, len(pending), count, unknown_in_sight)


def floor_in_view(health: SensorHealth) -> Points:
    """The most of its own floor that a sensor may see. Walls are not known."""
    if health.floor and health.floor.tilt_deg > STEEP_DEG:
        return tuple((x * AROUND_M, y * AROUND_M) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1)))
    angles = map(math.radians, (HALF_VIEW_DEG, 0, -HALF_VIEW_DEG))
    return (0.0, 0.0), *((REACH_M * math.sin(angle), REACH_M * math.cos(angle)) for angle in angles)


def may_see(placement: Placement, health: SensorHealth, zone: Zone) -> bool:
    """Whether part of a zone of the plan may lie in a sensor's view."""
    view = np.array([placement.to_plan(corner) for corner in floor_in_view(health)], np.float32)
    return cv2.intersectConvexConvex(view, cv2.convexHull(np.array(zone.polygon_xy_m, np.float32)))[0] > 0
