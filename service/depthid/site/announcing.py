"""Events: the difference between what holds of a subject and what has been told of it."""

from collections.abc import Sequence
from dataclasses import replace

from depthid.domain.events import Event, EventType
from depthid.domain.observation import Posture
from depthid.domain.timing import Timing
from depthid.site.following import FollowedSubject
from depthid.site.track import SensorTrack
from depthid.site.zones import Crossing

DOWN_S = 1.0  # on the floor, before it is told
UP_S = 1.5
JUST_PASSED_S = 5.0


def announce(subjects: Sequence[FollowedSubject], now_s: float, timing: Timing, reason: str | None) -> list[Event]:
    """All that ends comes before all that begins. Zones are left under the old name and entered under the new."""
    events = [event for subject in subjects for event in _zones_left(subject, now_s) + _names_lost(subject, now_s)]
    for subject in subjects:
        events += _names_given(subject, now_s)
        # A newcomer's first zone waits a moment for the name, or it would be entered twice.
        is_judged = subject.person_id or subject.is_stranger or not subject.tracks
        if is_judged or now_s - subject.began_s >= timing.settle_s:
            events += _zones_entered(subject, now_s)
        if subject.owes_unknown:
            subject.owes_unknown = False
            events.append(_in_zone(subject, EventType.PERSON_UNKNOWN, now_s))
        events += _floor(subject, now_s)
    return [replace(event, reason=reason) for event in events]


def track_event(type_: EventType, track: SensorTrack, subject: FollowedSubject | None, now_s: float) -> Event:
    """Under the name that this track has been told to have."""
    visitor = track.identity.visitor if track.identity and not track.told_person_id else None
    event = Event(type_, now_s, *track.key, track.told_person_id, score=track.told_score, visitor=visitor)
    return replace(event, subject=subject.subject_id) if subject else event


def _names_lost(subject: FollowedSubject, now_s: float) -> list[Event]:
    events = []
    for track in subject.tracks:
        if track.told_person_id not in (None, subject.person_id):
            events.append(track_event(EventType.PERSON_RETRACTED, track, subject, now_s))
            track.told_person_id = track.told_score = None
    return events


def _names_given(subject: FollowedSubject, now_s: float) -> list[Event]:
    events = []
    for track in subject.tracks:
        track.is_told_unknown = subject.is_stranger
        if subject.person_id and subject.verdict.person_id == subject.person_id:
            track.told_score = subject.verdict.score
        if track.told_person_id != subject.person_id:
            track.told_person_id = subject.person_id
            events.append(track_event(EventType.PERSON_IDENTIFIED, track, subject, now_s))
    return events


def _zones_left(subject: FollowedSubject, now_s: float) -> list[Event]:
    inside = {crossing.zone_id: crossing for crossing in subject.zones.inside}
    events, standing = [], []
    for entered in subject.told_zones:
        if entered.person_id == subject.person_id and (crossing := inside.pop(entered.zone_id or 0, None)):
            standing.append(replace(entered, since_s=crossing.inside_s))
        else:
            events.append(replace(entered, type=EventType.ZONE_LEFT, time_s=now_s, subject=subject.subject_id))
    subject.told_zones = standing
    return events


def _zones_entered(subject: FollowedSubject, now_s: float) -> list[Event]:
    def entering(crossing: Crossing) -> Event:
        track = next((each for each in subject.tracks if each.sensor == crossing.sensor), None)
        event = subject.event(EventType.ZONE_ENTERED, now_s, track)
        return replace(event, zone_id=crossing.zone_id, since_s=max(crossing.entered_s, subject.itinerary.began_s))

    events = []
    for crossing in subject.zones.passed:
        subject.itinerary.note(crossing.zone_id, crossing.entered_s, crossing.inside_s, is_open=False)
        entered = entering(crossing)
        events += [entered, replace(entered, type=EventType.ZONE_LEFT, since_s=crossing.inside_s)]
    subject.zones.passed.clear()
    told = {entered.zone_id for entered in subject.told_zones}
    for crossing in subject.zones.inside:
        if crossing.zone_id not in told:
            events.append(entering(crossing))
            subject.told_zones.append(replace(events[-1], since_s=crossing.inside_s))
    return events


def _in_zone(subject: FollowedSubject, type_: EventType, now_s: float) -> Event:
    """With the zone that it is in or, failing that, has just stepped into. A stranger's may be the door just passed."""
    zone_id = subject.last_zone_id or next(reversed(subject.zones.crossings), None)
    if zone_id is None and type_ is EventType.PERSON_UNKNOWN:
        lately = [each.place for each in subject.itinerary.spells if subject.seen_s - each.seen_s <= JUST_PASSED_S]
        zone_id = next((place for place in reversed(lately) if isinstance(place, int)), None)
    return replace(subject.event(type_, now_s), zone_id=zone_id)


def _floor(subject: FollowedSubject, now_s: float) -> list[Event]:
    posture, was_down = subject.posture, subject.on_floor_since_s is not None
    if posture is None or not subject.in_sight:
        return []
    if (posture is Posture.ON_FLOOR) == was_down:
        subject.posture_changed_s = None
        return []
    if subject.posture_changed_s is None:
        subject.posture_changed_s = subject.seen_s
    since_s = subject.posture_changed_s
    if subject.seen_s - since_s < (UP_S if was_down else DOWN_S):
        return []
    subject.on_floor_since_s, subject.posture_changed_s = None if was_down else since_s, None
    event = _in_zone(subject, EventType.PERSON_GOT_UP if was_down else EventType.PERSON_ON_FLOOR, now_s)
    return [replace(event, since_s=since_s)]
