"""The site's state across a restart. Any part that mentions a person may be missing, because they have been erased."""

from collections.abc import Callable, Iterable, Iterator

from depthid.domain.events import Event
from depthid.domain.identity import State, Verdict
from depthid.domain.messages import Status
from depthid.domain.visits import SavedPart
from depthid.site.crowd import Crowd
from depthid.site.following import FollowedSubject
from depthid.site.itinerary import Itinerary
from depthid.site.saved import (
    Saved,
    SavedName,
    SavedRulingOut,
    SavedSensor,
    SavedSubject,
    SavedTrack,
    SavedVisit,
    pack,
    unpack,
)
from depthid.site.sensor import SiteSensor
from depthid.site.standing import from_standing_events
from depthid.site.track import SensorTrack, Waypoint
from depthid.site.visits import OpenVisit


def save(sensors: Iterable[SiteSensor], crowd: Crowd, offset_s: float) -> list[SavedPart]:
    return [pack(saved, offset_s) for saved in _parts(sensors, crowd)]


def resume(
    parts: Iterable[SavedPart], expect: Callable[[str], SiteSensor], crowd: Crowd, offset_s: float, now_s: float
) -> dict[str, Status]:
    """Returns each sensor's status, as it was saved."""
    unpacked = [unpack(part, offset_s) for part in parts]
    saved = [each for each in unpacked if not isinstance(each, Event)]
    saved += from_standing_events([each for each in unpacked if isinstance(each, Event)], crowd.new_id)
    statuses = {}
    itineraries: dict[int, Itinerary] = {}
    for each in saved:
        match each:
            case SavedSensor():
                expect(each.name).announced, expect(each.name).up_at_s = each.announced, each.up_at_s
                statuses[each.name] = each.announced if each.is_confirmed else Status.STARTING
            case SavedTrack():
                expect(each.sensor).tracks[each.number] = _track(each, now_s)
            case SavedVisit():
                visit = OpenVisit(each.visit_id, each.person_id, each.itineraries, each.last, now_s, each.is_recorded)
                crowd.visits.open.append(visit)
                for itinerary in sorted(each.itineraries, key=lambda itinerary: itinerary.began_s):
                    itinerary.followed_s = now_s
                    itinerary.be_in({}, is_lost=True)
                    _keep_latest(itineraries, itinerary)
                crowd.next_id = max(crowd.next_id, each.visit_id + 1, *(one.subject_id + 1 for one in each.itineraries))
    for each in saved:
        if isinstance(each, SavedSubject) and each.subject_id in itineraries:
            subject = _subject(each, itineraries[each.subject_id], now_s)
            subject.tracks = [expect(sensor).tracks[number] for sensor, number in each.tracks]
            subject.lead = next((track for track in subject.tracks if track.key == subject.lead.key), subject.lead)
            crowd.subjects.append(subject)
    subjects = {subject.subject_id: subject for subject in crowd.subjects}
    for each in saved:
        match each:
            case SavedName() if track := expect(each.sensor).tracks.get(each.number):
                track.told_person_id, track.told_score = each.person_id, each.score
            case SavedRulingOut() if each.subject_id in subjects:
                subjects[each.subject_id].ruled_out.add(each.person_id)
    return statuses


def _keep_latest(itineraries: dict[int, Itinerary], itinerary: Itinerary) -> None:
    """A subject whose name has changed has left an itinerary under each."""
    earlier = itineraries.get(itinerary.subject_id)
    if earlier is None or (earlier.began_s, earlier.seen_s) <= (itinerary.began_s, itinerary.seen_s):
        itineraries[itinerary.subject_id] = itinerary


def _parts(sensors: Iterable[SiteSensor], crowd: Crowd) -> Iterator[Saved]:
    for sensor in sensors:
        if sensor.announced is not Status.STARTING:
            yield SavedSensor(
                sensor.name, sensor.announced, sensor.health.status is not Status.STARTING, sensor.up_at_s
            )
        for track in sensor.tracks.values():
            yield _saved_track(track)
            if track.told_person_id:
                yield SavedName(*track.key, track.told_person_id, track.told_score)
    for subject in crowd.subjects:
        yield SavedSubject(
            subject_id=subject.subject_id,
            began_s=subject.began_s,
            lead=_saved_track(subject.lead),
            tracks=[track.key for track in subject.tracks],
            person_id=subject.person_id,
            is_stranger=subject.is_stranger,
            is_pinned=subject.is_pinned,
            named_at_s=subject.named_at_s,
            crossings=subject.zones.inside,
            told_zones=subject.told_zones,
            on_floor_since_s=subject.on_floor_since_s,
        )
        yield from (SavedRulingOut(subject.subject_id, person_id) for person_id in sorted(subject.ruled_out))
    for visit in crowd.visits.open:
        yield SavedVisit(visit.visit_id, visit.person_id, visit.itineraries, visit.last, visit.is_recorded)


def _saved_track(track: SensorTrack) -> SavedTrack:
    return SavedTrack(*track.key, track.seen_s, track.xy_m, track.breaks, track.is_told_unknown)


def _track(saved: SavedTrack, now_s: float) -> SensorTrack:
    seen_s = min(saved.seen_s, now_s)
    track = SensorTrack(saved.sensor, saved.number, seen_s, seen_s, is_stale=True, breaks=saved.breaks)
    track.is_told_unknown = saved.is_told_unknown
    if saved.xy_m:
        track.path.append(Waypoint(seen_s, *saved.xy_m))
    return track


def _subject(saved: SavedSubject, itinerary: Itinerary, now_s: float) -> FollowedSubject:
    subject = FollowedSubject(saved.subject_id, itinerary, _track(saved.lead, now_s), min(saved.began_s, now_s))
    subject.person_id, subject.is_stranger, subject.is_pinned = saved.person_id, saved.is_stranger, saved.is_pinned
    if saved.person_id or saved.is_stranger:
        subject.verdict = Verdict(State.KNOWN if saved.person_id else State.UNKNOWN, saved.person_id)
    subject.verdict_since_s, subject.room_since_s = now_s, itinerary.seen_s
    subject.named_at_s, subject.on_floor_since_s = saved.named_at_s, saved.on_floor_since_s
    subject.zones.crossings = {crossing.zone_id: crossing for crossing in saved.crossings}
    subject.told_zones = saved.told_zones
    subject.last_zone_id = saved.crossings[-1].zone_id if saved.crossings else None
    return subject
