"""What the site says of a track and of a subject, made from what it keeps."""

from dataclasses import dataclass, replace

from depthid.domain.identity import Identity, State, Verdict
from depthid.domain.plan import Point
from depthid.site.crowd import Crowd
from depthid.site.following import FollowedSubject
from depthid.site.subject import Subject
from depthid.site.track import SensorTrack


@dataclass(frozen=True, slots=True)
class Seen:
    """A track as it is now or, if stale, as its sensor last saw it. Its identity has the site's verdict."""

    sensor: str
    identity: Identity
    zone_ids: tuple[int, ...]
    seen_s: float
    stale: bool
    corrected: bool
    subject_id: int | None = None  # None for a stale track of someone who has been seen elsewhere since
    plan_xy_m: Point | None = None


def describe_track(track: SensorTrack, crowd: Crowd) -> Seen | None:
    subject = crowd.owner(track)
    if track.identity is None or not (subject or track.is_stale):
        return None
    if subject:
        verdict = subject.verdict
    else:
        verdict = Verdict(_state(track.told_person_id, track.is_told_unknown), track.told_person_id)
    identity = replace(
        track.identity,
        state=verdict.state,
        person_id=verdict.person_id,
        score=verdict.score,
        confidence=verdict.confidence,
        reason=verdict.reason,
        hidden=track.is_hidden,
        visitor=None if verdict.person_id else track.identity.visitor,
    )
    return Seen(
        sensor=track.sensor,
        identity=identity,
        zone_ids=told_zone_ids(subject) if subject else (),
        seen_s=track.seen_s,
        stale=track.is_stale,
        corrected=bool(subject and subject.is_pinned),
        subject_id=subject.subject_id if subject else None,
        plan_xy_m=crowd.plan.locate(track.sensor, identity.position_xy_m),
    )


def describe_subjects(crowd: Crowd) -> list[Subject]:
    """Someone who has been found again as a new subject appears only as that one."""
    latest = {
        each.person_id: each for each in sorted(crowd.subjects, key=lambda each: (bool(each.tracks), each.seen_s))
    }
    listed = [each for each in crowd.subjects if each.tracks or not each.person_id or latest[each.person_id] is each]
    return [subject for each in listed if (subject := _describe(each, crowd))]


def told_zone_ids(subject: FollowedSubject) -> tuple[int, ...]:
    return tuple(entered.zone_id for entered in subject.told_zones if entered.zone_id is not None)


def _describe(subject: FollowedSubject, crowd: Crowd) -> Subject | None:
    visit, floor_xy_m = crowd.visits.holding(subject.itinerary), subject.lead.xy_m
    if visit is None or floor_xy_m is None:
        return None
    state = _state(subject.person_id, subject.is_stranger)
    # The visit's stays, unlike the subject's own crossings, go on across broken tracks.
    since_s = {stay.zone_id or stay.sensor: stay.began_s for stay in crowd.visits.describe(visit).stays}
    is_agreed = subject.verdict.person_id == subject.person_id
    return Subject(
        subject_id=subject.subject_id,
        visit_id=visit.visit_id,
        state=state,
        person_id=subject.person_id,
        confidence=subject.verdict.confidence if is_agreed else None,
        reason=subject.verdict.reason if state is State.PENDING else None,
        corrected=subject.is_pinned,
        began_s=visit.began_s,
        seen_s=subject.seen_s,
        sensor=subject.lead.sensor,
        track=subject.lead.number,
        room_since_s=since_s.get(subject.lead.sensor, subject.room_since_s),
        zones_since_s={zone_id: since_s.get(zone_id, subject.seen_s) for zone_id in told_zone_ids(subject)},
        floor_xy_m=floor_xy_m,
        plan_xy_m=subject.plan_xy_m(crowd.plan),
        posture=subject.posture,
        on_floor_since_s=subject.on_floor_since_s,
        tracks=tuple(track.key for track in subject.tracks),
        hidden=not subject.in_sight,
        stale=subject.is_stale,
    )


def _state(person_id: str | None, is_stranger: bool) -> State:
    return State.KNOWN if person_id else State.UNKNOWN if is_stranger else State.PENDING
