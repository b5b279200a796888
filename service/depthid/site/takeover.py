"""Where one person leaves a view just as another enters it, the track may pass from the first to the second.

Recognition notices that after a second or two. The site knows who was on their way, so it can tell sooner.
"""

import math

from depthid.domain.identity import State, Verdict
from depthid.domain.plan import Placement, Plan, Point
from depthid.site.crowd import Crowd
from depthid.site.following import FollowedSubject
from depthid.site.likeness import HEIGHT_ERROR_M
from depthid.site.overlap import latest_distance_m
from depthid.site.succession import WALKING_M_S
from depthid.site.track import NOTICING_S, RUNNING_M_S, SensorTrack

EXPECTED_S = 5.0  # after going out of sight
RETURN_S = 1.0  # after a view that was flawed or hidden
OTHER_HEIGHT_M = 0.12
SAME_WAY = 0.5  # a cosine
NOW_S, LATELY_S, BEFORE_S = (0.5, 0.0), (1.2, 0.0), (2.4, 1.2)  # spans before a track's latest sighting


def undo_takeovers(crowd: Crowd, sensor: str, now_s: float) -> None:
    """After a frame of this sensor: a track that has come back into full view as someone else."""
    for subject in crowd.before(sensor):
        if len(subject.in_sight) != 1:
            continue
        (track,) = subject.in_sight
        if not track.is_whole or track.seen_s - track.flawed_s > RETURN_S:
            continue
        expected = (each.lead for each in crowd.subjects if _is_expected(each, track, crowd.plan))
        # Nobody is expected at the front door, so there it takes both signs.
        is_plain = track.seen_s - track.cut_s <= RETURN_S and _has_other_height(track) and _has_turned_back(track)
        if is_plain or any(_is_likelier(track, other, crowd.plan) for other in expected):
            crowd.hand_over(subject, track, now_s, RETURN_S)
            track.is_muted = True


def undo_takeover_of_stranger(subject: FollowedSubject, crowd: Crowd, now_s: float) -> bool:
    """If their track has come to fit someone who was seen elsewhere meanwhile. Returns whether it has."""
    person_id = subject.verdict.person_id
    if not (subject.is_stranger and person_id and len(subject.tracks) == 1):
        return False
    (track,) = subject.tracks
    if not any(each.person_id == person_id and _is_expected(each, track, crowd.plan) for each in crowd.subjects):
        return False
    crowd.hand_over(subject, track, now_s, NOTICING_S)
    subject.verdict = Verdict(State.UNKNOWN)
    return True


def _is_expected(other: FollowedSubject, track: SensorTrack, plan: Plan) -> bool:
    """Whether it is another body, which has only just gone out of sight and could be there by now."""
    gap_s = track.seen_s - other.seen_s
    if other.in_sight or other.is_stale or other.seen_s <= track.began_s or gap_s > EXPECTED_S:
        return False
    return latest_distance_m(other.lead, track, plan) <= 1.0 + RUNNING_M_S * gap_s


def _is_likelier(track: SensorTrack, other: SensorTrack, plan: Plan) -> bool:
    """Whether it has the other's height, and either no longer its own, or the other's heading in place of its own."""
    other_m = other.height_m
    if not (track.identity and other_m) or abs(track.identity.height_m - other_m) > HEIGHT_ERROR_M:
        return False
    if _has_other_height(track):
        return True
    if other.sensor == track.sensor:  # people who queue in one view hide each other as they turn
        return False
    ways = _way(track, NOW_S, plan.placements[track.sensor]), _way(other, LATELY_S, plan.placements[other.sensor])
    return _has_turned_back(track) and _cosine(*ways) > SAME_WAY


def _has_other_height(track: SensorTrack) -> bool:
    usual_m = track.height_m
    return bool(track.identity and usual_m and abs(track.identity.height_m - usual_m) > OTHER_HEIGHT_M)


def _has_turned_back(track: SensorTrack) -> bool:
    return _cosine(_way(track, NOW_S, Placement()), _way(track, BEFORE_S, Placement())) < -SAME_WAY


def _way(track: SensorTrack, ago_s: tuple[float, float], placement: Placement) -> Point:
    """A unit vector, or zeros unless it was walking."""
    start, end = (placement.to_plan(track.xy_at(track.seen_s - each_s)) for each_s in ago_s)
    moved_m = math.dist(start, end)
    if moved_m < WALKING_M_S * (ago_s[0] - ago_s[1]):
        return 0.0, 0.0
    return (end[0] - start[0]) / moved_m, (end[1] - start[1]) / moved_m


def _cosine(one: Point, other: Point) -> float:
    return one[0] * other[0] + one[1] * other[1]
