"""How many people are somewhere."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from depthid.domain.identity import State
from depthid.domain.messages import Points, SensorHealth
from depthid.domain.plan import Placement, Plan
from depthid.domain.zone import Zone
from depthid.site.following import FollowedSubject
from depthid.site.sensor import SiteSensor
from depthid.site.succession import could_reach
from depthid.site.track import REACH_M, velocity_m_s
from depthid.site.zones import metres_inside

PASSAGE_S = 3.0  # for so long, someone without a name still counts between two sensors
HALF_VIEW_DEG = 50.0  # on the floor, for a wide lens that is tilted down
STEEP_DEG = 55.0  # of tilt, beyond which a sensor sees the floor all around it
AROUND_M = 4.0


@dataclass(frozen=True, slots=True)
class Occupancy:
    person_ids: tuple[str, ...]  # each once, however many sensors see them
    unknown: int
    pending: int
    count: int | None  # None while a sensor cannot see: the other fields are then the last that was known


def count_people(
    subjects: Sequence[FollowedSubject], plan: Plan, is_stale: bool, visiting: Collection[str] = ()
) -> Occupancy:
    """`visiting` are people who have not left yet, though they may be out of sight."""
    person_ids = {each.person_id for each in subjects if each.person_id}.union(visiting)
    strangers = [each for each in subjects if each.is_stranger]
    pending = [each for each in subjects if not each.person_id and not each.is_stranger]
    in_sight = {each.person_id for each in subjects if each.in_sight}
    latest = {each.person_id or each: each for each in sorted(subjects, key=lambda each: each.seen_s)}
    lost = [
        each for each in latest.values() if not each.in_sight and (not each.person_id or each.person_id not in in_sight)
    ]
    # Someone who steps back into view is pending for a moment, and must not count twice.
    doubles = 0
    for newcomer in (each for each in pending if each.in_sight):
        likely = [each for each in lost if not (each.person_id and newcomer.verdict.state is State.UNKNOWN)]
        if earlier := next((each for each in likely if could_reach(each, newcomer, plan)), None):
            lost.remove(earlier)
            doubles += 1
    unknown = sum(
        not any(each.is_same_visitor(other, plan) for other in strangers[:index])
        for index, each in enumerate(strangers)
    )
    count = None if is_stale else len(person_ids) + unknown + len(pending) - doubles
    return Occupancy(tuple(sorted(person_ids)), unknown, len(pending), count)


def is_passing(subject: FollowedSubject, plan: Plan, sensors: Mapping[str, SiteSensor], now_s: float) -> bool:
    """Whether it has only just walked out of one sensor's view, and towards another's."""
    lead, others = subject.lead, [name for name in sensors if name != subject.lead.sensor]
    others = [name for name in others if plan.relates(name, lead.sensor)]
    if now_s - subject.seen_s > PASSAGE_S or not others or not lead.xy_m:
        return False
    ahead_m = np.add(lead.xy_m, np.multiply(velocity_m_s(lead.last_steps()), PASSAGE_S)).tolist()
    on_plan_m = plan.placements[lead.sensor].to_plan(ahead_m)
    return any(
        metres_inside(floor_in_view(sensors[name].health), plan.placements[name].inverse().to_plan(on_plan_m)) > 0
        for name in others
    )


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
