"""Reads the state that a database of format 2 holds: the events that still stood when its service stopped."""

from collections.abc import Callable, Sequence

from depthid.domain.events import CORRECTED, Event, EventType
from depthid.domain.messages import Status
from depthid.site.itinerary import Itinerary
from depthid.site.saved import Saved, SavedName, SavedRulingOut, SavedSensor, SavedSubject, SavedTrack, SavedVisit
from depthid.site.sensor import STATUS_EVENTS
from depthid.site.zones import Crossing

_STATUSES = {type_: status for status, type_ in STATUS_EVENTS.items()}


def from_standing_events(events: Sequence[Event], new_id: Callable[[], int]) -> list[Saved]:
    """Each track becomes a subject. The events do not say when a visit began, so it begins at its last sighting."""
    saved: list[Saved] = []
    subjects: dict[tuple[str, int], SavedSubject] = {}
    visits: dict[str, SavedVisit] = {}
    for event in events:
        if event.type is EventType.PERSON_ARRIVED and event.person_id:
            visits[event.person_id] = SavedVisit(new_id(), event.person_id, [], event, False)
        elif event.sensor and event.track is not None:
            key = (event.sensor, event.track)
            if key not in subjects:
                subjects[key] = SavedSubject(new_id(), event.time_s, SavedTrack(*key, event.time_s), [key])
            saved += _apply(event, subjects[key])
        elif event.sensor and event.type in _STATUSES:
            saved.append(SavedSensor(event.sensor, _STATUSES[event.type], event.reason != Status.STARTING))
    for subject in subjects.values():
        seen_s = subject.began_s
        itinerary = Itinerary(subject.subject_id, seen_s, seen_s, seen_s, subject.tracks[:], [], subject.is_stranger)
        if subject.person_id in visits:
            visits[subject.person_id].itineraries.append(itinerary)
        else:
            saved.append(SavedVisit(new_id(), subject.person_id, [itinerary], None, False))
        saved += [subject.lead, subject]
    return [*saved, *visits.values()]


def _apply(event: Event, subject: SavedSubject) -> list[Saved]:
    match event.type:
        case EventType.PERSON_IDENTIFIED if event.person_id:
            subject.person_id, subject.named_at_s = event.person_id, event.time_s
            subject.is_pinned = event.reason == CORRECTED
            return [SavedName(*subject.tracks[0], event.person_id, event.score)]
        case EventType.PERSON_UNKNOWN:
            subject.is_stranger = subject.lead.is_told_unknown = True
        case EventType.PERSON_RETRACTED if event.person_id:
            return [SavedRulingOut(subject.subject_id, event.person_id)]
        case EventType.ZONE_ENTERED if event.zone_id is not None:
            subject.crossings.append(Crossing(event.zone_id, event.sensor, event.time_s, event.time_s, None, True))
            subject.told_zones.append(event)
    return []
