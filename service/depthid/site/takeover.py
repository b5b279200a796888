"""Where one person leaves a view just as another enters it, the track may pass from the first to the second.

Recognition notices that after a second or two. The site knows who was on their way, so it can tell sooner.
"""

from dataclasses import replace

from depthid.domain.identity import State, Verdict
from depthid.domain.plan import Plan
from depthid.site.crowd import Crowd
from depthid.site.following import FollowedSubject
from depthid.site.likeness import HEIGHT_ERROR_M
from depthid.site.overlap import latest_distance_m
from depthid.site.succession import RUNNING_M_S
from depthid.site.track import SensorTrack

EXPECTED_S = 5.0  # after going out of sight


def undo_takeovers(crowd: Crowd, sensor: str, now_s: float) -> None:
    """After a frame of this sensor: a track that comes back with the height of someone who was expected there."""
    for subject in crowd.before(sensor):
        if len(seen := subject.in_sight) != 1 or (height_m := seen[0].odd_height_m) is None:
            continue
        heights_m = (each.lead.height_m for each in crowd.subjects if _is_expected(each, seen[0], crowd.plan))
        if any(each_m and abs(each_m - height_m) < HEIGHT_ERROR_M for each_m in heights_m):
            _hand_over(subject, seen[0], crowd, now_s)
            seen[0].is_muted = True


def undo_takeover_of_stranger(subject: FollowedSubject, crowd: Crowd, now_s: float) -> bool:
    """If their track has come to fit someone who was seen elsewhere meanwhile. Returns whether it has."""
    person_id = subject.verdict.person_id
    if not (subject.is_stranger and person_id and len(subject.tracks) == 1):
        return False
    (track,) = subject.tracks
    if not any(each.person_id == person_id and _is_expected(each, track, crowd.plan) for each in crowd.subjects):
        return False
    _hand_over(subject, track, crowd, now_s)
    subject.verdict = Verdict(State.UNKNOWN)
    return True


def _is_expected(other: FollowedSubject, track: SensorTrack, plan: Plan) -> bool:
    """Whether it is another body, which has only just gone out of sight and could be there by now."""
    gap_s = track.seen_s - other.seen_s
    if other.in_sight or other.is_stale or other.seen_s <= track.began_s or gap_s > EXPECTED_S:
        return False
    return latest_distance_m(other.lead, track, plan) <= 1.0 + RUNNING_M_S * gap_s


def _hand_over(subject: FollowedSubject, track: SensorTrack, crowd: Crowd, now_s: float) -> None:
    """The track's evidence is of both bodies by now, so the first keeps none of it."""
    subject.lose(track, replace(track.begin_again(now_s), identity=None, outlived=None))
    track.handed_over_s = now_s
    crowd.begin(track, now_s)
