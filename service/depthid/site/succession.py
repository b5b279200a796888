"""A new track may carry on a subject that went out of sight: behind something, or through a door to the next sensor.

Place, time, heading, height and appearance each add log odds. When in doubt, nothing is joined.
"""

import math

from depthid.domain.identity import State
from depthid.domain.plan import Plan, Point
from depthid.recognition.decision import decide, pool
from depthid.site.crowd import Crowd
from depthid.site.following import FollowedSubject
from depthid.site.likeness import MOST, fit, likeness
from depthid.site.track import RUNNING_M_S, SensorTrack, Waypoint, velocity_m_s

SURE = 6.0  # joined at once
LIKELY = 3.0  # joined once the newcomer has been looked at
LOOK_S = 1.5
PLAUSIBLE = 0.0  # with a rival above this, a name is not handed on before the newcomer has been looked at
CLEAR = 2.0  # by which a pair must beat every rival, where a name is at stake
OPEN_S = 10.0  # for so long, a newcomer may still turn out to be someone earlier
TOGETHER_S = 0.4  # two tracks of one body may be seen together for a moment, as one gives way to the other

FLOOR_M2 = 20.0  # in which an unrelated newcomer might have appeared
WALKING_M_S = 0.4
FAR_FETCHED = -2.0  # a place that could be reached, though nothing pointed to it
UNPLACED = -1.0
MAX_BLIND_S = 120.0  # after a longer outage, whoever is in the same chair may well be someone else


def match_successions(crowd: Crowd, sensor: str, now_s: float) -> None:
    """After a frame of this sensor."""
    newcomers = [each for each in crowd.subjects if each.first and each.in_sight and now_s - each.began_s <= OPEN_S]
    own = [each for each in newcomers if any(track.sensor == sensor for track in each.tracks)]
    pairs = _pairs(crowd, own) if own else []
    if all(odds < LIKELY for odds, _, _ in pairs):
        return
    pairs += _pairs(crowd, [each for each in newcomers if each not in own])
    pairs.sort(key=lambda pair: -pair[0])
    while pairs and pairs[0][0] >= LIKELY:
        odds, earlier, later = pairs.pop(0)
        rivals = [pair for pair in pairs if pair[1] is earlier or pair[2] is later]
        pairs = [pair for pair in pairs if pair not in rivals]
        at_stake = [each for each, other, _ in rivals if earlier.person_id or other.person_id]
        rival_odds = max(at_stake, default=-math.inf)
        is_looked_at = now_s - later.began_s >= LOOK_S or decide(later.likelihoods).state is not State.PENDING
        if odds - rival_odds >= CLEAR and (is_looked_at or (odds >= SURE and rival_odds < PLAUSIBLE)):
            crowd.join(earlier, later)


def may_carry_on(newcomer: FollowedSubject, crowd: Crowd, now_s: float) -> bool:
    """Whether it has only just appeared, and where someone who has gone was expected."""
    is_new = newcomer.first is not None and now_s - newcomer.began_s < LOOK_S
    return is_new and any(odds > PLAUSIBLE for odds, _, _ in _pairs(crowd, [newcomer]))


def could_reach(earlier: FollowedSubject, later: FollowedSubject, plan: Plan) -> bool:
    if earlier.surely_seen_s > later.began_s + TOGETHER_S:
        return False
    return later.first is None or _by_place(earlier.lead, later.first, plan) > -math.inf


def _pairs(crowd: Crowd, newcomers: list[FollowedSubject]) -> list[tuple[float, FollowedSubject, FollowedSubject]]:
    """The log odds that someone who has gone is one of the newcomers, and the two."""
    gone = [subject for subject in crowd.subjects if not subject.in_sight and not subject.is_stale]
    borne = {subject.person_id: subject for subject in crowd.subjects if subject.person_id and subject.in_sight}
    return [
        (_odds(earlier, later, crowd.plan), earlier, later)
        for earlier in gone
        for later in newcomers
        if earlier.surely_seen_s <= later.began_s + TOGETHER_S
        and crowd.may_be_one(earlier, later)
        and borne.get(earlier.person_id or "", later) is later
    ]


def _odds(earlier: FollowedSubject, later: FollowedSubject, plan: Plan) -> float:
    assert later.first is not None
    has_changed_bodies = earlier.lead.key == later.first.key
    if earlier.person_id and (later.is_stranger or has_changed_bodies):
        return -math.inf
    odds = _by_place(earlier.lead, later.first, plan)
    if earlier.was_lost_blind and earlier.lead.sensor == later.first.sensor:
        odds = _after_outage(odds, earlier, later)
    before = max([*earlier.witnesses, earlier.lead], key=lambda track: track.likelihoods.evidence_s)
    after = max(later.tracks, key=lambda track: track.likelihoods.evidence_s)
    odds += likeness(before, after)
    if earlier.person_id and not earlier.is_pinned:
        odds += max(-2 * MOST, min(MOST, fit(pool(later.likelihoods), earlier.person_id)))
    elif later.person_id:
        odds += max(-2 * MOST, min(0.0, fit(pool(earlier.likelihoods), later.person_id)))
    if earlier.visitor and later.visitor and not earlier.person_id:
        if earlier.visitor == later.visitor:
            odds += 2 * MOST
        elif earlier.lead.sensor == later.lead.sensor:  # another sensor's identity worker has ids of its own
            odds -= 2 * MOST
    return odds


def _after_outage(by_place: float, earlier: FollowedSubject, later: FollowedSubject) -> float:
    """Whoever was in the room a moment ago most likely still is, wherever in it. A name still takes more than that."""
    if later.began_s - earlier.seen_s > MAX_BLIND_S:
        return 0.0
    if earlier.is_stranger:
        return max(by_place, LIKELY)
    return max(by_place + LIKELY / 2, LIKELY / 2)


def _by_place(earlier: SensorTrack, later: SensorTrack, plan: Plan) -> float:
    if not (plan.relates(earlier.sensor, later.sensor) and earlier.path and later.first_steps):
        return UNPLACED
    before, after = earlier.last_steps(), later.first_steps
    if earlier.sensor != later.sensor:
        before, after = _on_plan(before, earlier.sensor, plan), _on_plan(after, later.sensor, plan)
    gap_s = max(after[0].time_s - before[-1].time_s, 0.0)
    moved_m = (after[0].x_m - before[-1].x_m, after[0].y_m - before[-1].y_m)
    if math.hypot(*moved_m) > 1.0 + RUNNING_M_S * gap_s:
        return -math.inf
    leaving, coming = velocity_m_s(before), velocity_m_s(after)
    speed_m_s = math.hypot(*leaving)
    spread_m = 0.3 + 0.1 * min(gap_s, 2.0) + 0.35 * speed_m_s * gap_s
    miss_m = math.dist(moved_m, (leaving[0] * gap_s, leaving[1] * gap_s))
    where = math.log(FLOOR_M2 / (2 * math.pi * spread_m**2)) - (miss_m / spread_m) ** 2 / 2
    when = max(0.0, math.log(8 / (1 + gap_s)))
    return max(where + when + _by_heading(leaving, coming), FAR_FETCHED)


def _by_heading(leaving: Point, coming: Point) -> float:
    """Whoever comes in by the door that someone has just gone out of is heading the other way."""
    speeds_m_s = math.hypot(*leaving), math.hypot(*coming)
    if min(speeds_m_s) < WALKING_M_S:
        return 0.0
    return 2 * (leaving[0] * coming[0] + leaving[1] * coming[1]) / math.prod(speeds_m_s) - 1


def _on_plan(steps: list[Waypoint], sensor: str, plan: Plan) -> list[Waypoint]:
    return [Waypoint(step.time_s, *plan.placements[sensor].to_plan((step.x_m, step.y_m))) for step in steps]
