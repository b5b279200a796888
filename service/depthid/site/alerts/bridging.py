"""A track that ends in a zone leaves it, and the next enters. After a pause, a restart or a break, nobody has moved."""

from collections.abc import Iterator
from dataclasses import replace

from depthid.domain.events import Event, EventType
from depthid.site.alerts.findings import concern_of
from depthid.site.alerts.moment import Moment
from depthid.site.alerts.notes import Note

REGAIN_S = 8.0  # for a new track to be found, named and counted into the zone
LOST = "lost "


def bridged(zone_id: int, moment: Moment, notes: dict[str, Note]) -> Iterator[Event]:
    """The moment's events. Such a leaving waits in `notes`: until they are back, or else for `REGAIN_S`."""
    ended = {(event.subject, event.time_s) for event in moment.events if event.type is EventType.TRACK_ENDED}
    for event in moment.events:
        yield from _overdue(notes, event.time_s)
        if event.zone_id == zone_id and event.type is EventType.ZONE_ENTERED:
            ended.discard((event.subject, event.time_s))  # whoever leaves at once was seen to walk through
            if key := next((key for key, note in notes.items() if key.startswith(LOST) and _is_of(event, note)), None):
                # The two together are what a change of name looks like, which is no crossing.
                yield replace(_leaving(notes.pop(key), event.time_s), subject=event.subject)
        elif event.zone_id == zone_id and event.type is EventType.ZONE_LEFT and (event.subject, event.time_s) in ended:
            notes[f"{LOST}{event.subject}"] = Note(event.time_s, concern_of(event))
            continue
        yield event
    yield from _overdue(notes, moment.now_s)


def _is_of(event: Event, note: Note) -> bool:
    """Not just anyone without a name: the next through a door may be a stranger."""
    lost = note.concern
    return event.subject == lost.subject or (event.person_id is not None and event.person_id == lost.person_id)


def _overdue(notes: dict[str, Note], now_s: float) -> Iterator[Event]:
    for key, note in list(notes.items()):
        if key.startswith(LOST) and now_s >= note.since_s + REGAIN_S:
            yield _leaving(notes.pop(key), note.since_s + REGAIN_S)


def _leaving(note: Note, time_s: float) -> Event:
    lost = note.concern
    about = (lost.sensor, lost.track, lost.person_id, lost.zone_id)
    return Event(EventType.ZONE_LEFT, time_s, *about, since_s=note.since_s, subject=lost.subject)
