"""Tracks of different sensors that are in one place at one time are one subject, for as long as they keep together."""

import itertools
import math

from depthid.domain.plan import Plan
from depthid.recognition.decision import decide
from depthid.site.crowd import Crowd
from depthid.site.following import SURELY_ALIKE, FollowedSubject
from depthid.site.likeness import fit, likeness
from depthid.site.succession import may_carry_on
from depthid.site.track import REACH_M, RUNNING_M_S, STUMBLE_S, SensorTrack, body_axis

JOIN_M = 0.7  # each sensor sees its own side of a body, and a placement is never exact
SAME_SPOT_M = 0.35  # too close for two bodies, however unlike the two views look
PART_M = 1.1
CLEARLY_NEARER_M = 0.2
WINDOW_S = 0.6  # over which a distance is averaged
LAG_S = 1.5  # by which one sensor's latest frame may be behind another's
UNLIKE = -4.0
BETTER_FIT = 2.0
ALIKE_DISCOUNT = 0.5


def distance_m(one: SensorTrack, other: SensorTrack, plan: Plan) -> float:
    """Lately, and at the same moments, since sensors do not deliver together. Infinite where it cannot be told."""
    if not (one.path and other.path and plan.relates(one.sensor, other.sensor)):
        return math.inf
    latest_m = latest_distance_m(one, other, plan)
    if latest_m > PART_M + RUNNING_M_S * abs(one.seen_s - other.seen_s) + 0.5:
        return latest_m  # most pairs, and much the cheaper
    until_s = min(one.seen_s, other.seen_s)
    steady_s = (time_s for track in (one, other) for time_s in (track.path[0].time_s, track.steady_since_s))
    since_s = min(until_s, max(until_s - WINDOW_S, *steady_s))
    distances_m = []
    for time_s in {since_s, (since_s + until_s) / 2, until_s}:
        a, b = one.xy_at(time_s), other.xy_at(time_s)
        if one.sensor != other.sensor:
            a, b = (
                plan.placements[one.sensor].to_plan(body_axis(a)),
                plan.placements[other.sensor].to_plan(body_axis(b)),
            )
        distances_m.append(math.dist(a, b))
    return sum(distances_m) / len(distances_m)


def match_overlaps(crowd: Crowd, sensor: str, now_s: float) -> None:
    """After a frame of this sensor."""
    near = _neighbours(sensor, crowd.plan)
    in_sight = [track for each in crowd.subjects for track in each.tracks if track.sensor in near and track.is_in_sight]
    distances_m = {
        (own, other): _discounted_m(own, other, distance_m(own, other, crowd.plan))
        for own in in_sight
        if own.sensor == sensor
        for other in in_sight
        if other.sensor != sensor and abs(own.seen_s - other.seen_s) <= LAG_S
    }
    for subject in crowd.before(sensor):
        for one, other in itertools.combinations(subject.in_sight, 2):
            if one in subject.tracks and other in subject.tracks and _are_two(one, other, distances_m):
                crowd.part(subject, _intruder(subject, one, other, crowd), now_s)
        _give_up_on_outdated(subject, crowd)
    for (own, other), apart_m in sorted(distances_m.items(), key=lambda pair: pair[1]):
        if apart_m > JOIN_M:
            break
        if crowd.owner(own) is crowd.owner(other):
            continue
        if _next_nearest_m(own, other, distances_m) >= min(apart_m + CLEARLY_NEARER_M, 3 * apart_m):
            _join(crowd, own, other, apart_m, now_s)


def _discounted_m(one: SensorTrack, other: SensorTrack, apart_m: float) -> float:
    """A sensor that was placed by eye may be a metre out, so tracks that are plainly one person count as nearer."""
    if SAME_SPOT_M < apart_m <= PART_M / ALIKE_DISCOUNT:
        names = _own_names(one, other)
        if (names[0] and names[0] == names[1]) or likeness(one, other) > SURELY_ALIKE:
            return ALIKE_DISCOUNT * apart_m
    return apart_m


def _own_names(*tracks: SensorTrack) -> list[str | None]:
    return [decide([track.likelihoods]).person_id for track in tracks]


def _are_two_people(one: SensorTrack, other: SensorTrack) -> bool:
    return len({*_own_names(one, other)} - {None}) > 1


def _neighbours(sensor: str, plan: Plan) -> set[str]:
    """Itself, and those that stand near enough to see the same body."""
    if (own := plan.placements.get(sensor)) is None:
        return {sensor}
    places = plan.placements.items()
    return {name for name, other in places if math.hypot(other.x_m - own.x_m, other.y_m - own.y_m) < 2 * REACH_M}


def _next_nearest_m(
    own: SensorTrack, other: SensorTrack, distances_m: dict[tuple[SensorTrack, SensorTrack], float]
) -> float:
    rivals_m = (m for (a, b), m in distances_m.items() if (a is own) != (b is other) and b.sensor == other.sensor)
    return min(rivals_m, default=math.inf)


def _are_two(one: SensorTrack, other: SensorTrack, distances_m: dict[tuple[SensorTrack, SensorTrack], float]) -> bool:
    if one.sensor == other.sensor:
        return True
    pair = (one, other) if (one, other) in distances_m else (other, one)
    if pair not in distances_m:
        return False
    apart_m = distances_m[pair]
    if apart_m > PART_M or apart_m > _next_nearest_m(*pair, distances_m) + 2 * CLEARLY_NEARER_M:
        return True
    return apart_m > SAME_SPOT_M and _are_two_people(*pair)


def _intruder(subject: FollowedSubject, older: SensorTrack, younger: SensorTrack, crowd: Crowd) -> SensorTrack:
    """Which of two tracks that have drawn apart has left the subject, by the first sign that tells them apart."""
    others = [track for each in crowd.subjects if each is not subject for track in each.in_sight]

    def is_on_someone_else(track: SensorTrack) -> bool:
        elsewhere = (other for other in others if other.sensor != track.sensor)
        return any(latest_distance_m(track, other, crowd.plan) <= JOIN_M for other in elsewhere)

    name = None if subject.is_pinned else subject.person_id
    if older.sensor != younger.sensor:
        steady, stumbled = sorted((older, younger), key=lambda track: track.has_stumbled)
        if name and stumbled.has_stumbled and not steady.has_stumbled and _own_names(steady) == [name]:
            return stumbled
        for sign in (is_on_someone_else, lambda track: track.has_stumbled):
            if sign(older) != sign(younger):
                return older if sign(older) else younger
    return older if name and fit(younger.likelihoods, name) > fit(older.likelihoods, name) + BETTER_FIT else younger


def _give_up_on_outdated(subject: FollowedSubject, crowd: Crowd) -> None:
    """A track that is out of sight must not hold someone in place who has been seen to move on."""
    for seen in subject.in_sight[:1]:
        for track in [track for track in subject.tracks if not track.is_in_sight]:
            if track.is_stale:
                is_outdated = seen.seen_s > track.seen_s + crowd.timing.sensor_timeout_s
            else:
                is_outdated = track.sensor == seen.sensor or latest_distance_m(track, seen, crowd.plan) > PART_M
            if is_outdated:
                subject.detach(track)


def latest_distance_m(one: SensorTrack, other: SensorTrack, plan: Plan) -> float:
    """Between where each was last seen. Infinite where it cannot be told."""
    a, b = one.xy_m, other.xy_m
    if not (a and b and plan.relates(one.sensor, other.sensor)):
        return math.inf
    if one.sensor == other.sensor:
        return math.dist(a, b)
    return math.dist(plan.placements[one.sensor].to_plan(a), plan.placements[other.sensor].to_plan(b))


def _join(crowd: Crowd, own: SensorTrack, other: SensorTrack, apart_m: float, now_s: float) -> None:
    owners = [subject for subject in crowd.subjects if own in subject.tracks or other in subject.tracks]
    if len(owners) < 2:
        return
    older, younger = owners
    if {track.sensor for track in older.in_sight} & {track.sensor for track in younger.in_sight}:
        return
    # Further apart than this, they may be two who walk in single file, each seen by one sensor.
    if apart_m > SAME_SPOT_M and (
        _are_two_people(own, other)
        or likeness(own, other) < UNLIKE
        or (any(each.is_stranger for each in owners) and any(each.person_id for each in owners))
        or may_carry_on(younger, crowd, now_s)
    ):
        return
    if crowd.may_be_one(older, younger):
        crowd.join(older, younger)
        slid = max(own, other, key=lambda track: track.parted_s)
        if now_s - slid.parted_s < STUMBLE_S:
            slid.settle_on_another(now_s)
    elif apart_m <= SAME_SPOT_M and own.has_leapt != other.has_leapt:
        # One body under two names: the track that has leapt there brought its name from another.
        leapt = own if own.has_leapt else other
        subject = older if leapt in older.tracks else younger
        if not subject.is_pinned:
            crowd.hand_over(subject, leapt, now_s, STUMBLE_S)
            leapt.settle_on_another(now_s)
            leapt.leapt_s = -math.inf
