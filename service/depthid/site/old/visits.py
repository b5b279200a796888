"""Visits, which outlast a track: someone may pass behind a pillar, or from one sensor to the next."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from depthid.domain.events import Event, EventType
from depthid.site.old.track import AnnouncedTrack

REAPPEAR_WITHIN_M = 1.5


@dataclass(slots=True)
class Visit:
    last: Event  # `person.arrived`, with the time and place of the latest sighting
    followed_s: float  # when a track last bore the name


class Visits:
    """Of enrolled people, across all sensors."""

    def __init__(self) -> None:
        self.by_person: dict[str, Visit] = {}

    def update(self, tracks: Iterable[AnnouncedTrack], now_s: float, leave_after_s: float) -> list[Event]:
        events = []
        followed = set()
        for track in sorted(tracks, key=lambda track: track.seen_s):
            if person_id := track.person_id:
                if person_id not in self.by_person:
                    events.append(track.event(EventType.PERSON_ARRIVED, now_s))
                last = track.event(EventType.PERSON_ARRIVED, track.seen_s, track.latest_zone)
                self.by_person[person_id] = Visit(last, now_s)
                followed.add(person_id)
        for person_id, visit in list(self.by_person.items()):
            if person_id not in followed and now_s - visit.followed_s >= leave_after_s:
                events += self.end(person_id, now_s)
        return events

    def end(self, person_id: str, now_s: float, reason: str | None = None) -> list[Event]:
        last = self.by_person.pop(person_id).last
        return [replace(last, type=EventType.PERSON_LEFT, time_s=now_s, since_s=last.time_s, reason=reason)]


class Strangers:
    """Keeps one stranger from raising an alert for each of their tracks."""

    def __init__(self) -> None:
        self._recent: dict[AnnouncedTrack, float] = {}  # announced strangers, and when each was last followed

    def update(self, tracks: Iterable[AnnouncedTrack], now_s: float, leave_after_s: float) -> None:
        self._recent |= {track: now_s for track in tracks if track.is_stranger}
        self._recent = {
            track: followed_s
            for track, followed_s in self._recent.items()
            if track.is_stranger and now_s - followed_s <= leave_after_s
        }

    def is_back(self, track: AnnouncedTrack) -> bool:
        """Whether a track that has just been found unknown carries on an earlier one. Each is carried on only once."""
        earlier = next((other for other in self._recent if _continues(track, other, self._recent[other])), None)
        if earlier:
            del self._recent[earlier]
        return earlier is not None


def _continues(track: AnnouncedTrack, earlier: AnnouncedTrack, followed_s: float) -> bool:
    if track is earlier or not (track.identity and track.first_xy_m and earlier.identity):
        return False
    if track.identity.visitor and earlier.identity.visitor:
        return track.identity.visitor == earlier.identity.visitor
    is_near = math.dist(track.first_xy_m, earlier.identity.position_xy_m) <= REAPPEAR_WITHIN_M
    return track.sensor == earlier.sensor and followed_s <= track.started_s and is_near
