"""One sensor: its health, and the tracks that it last reported."""

from collections.abc import Container, Sequence
from dataclasses import replace

from depthid.domain.events import Event, EventType
from depthid.domain.identity import Identity
from depthid.domain.messages import SensorHealth, Status
from depthid.domain.timing import Timing
from depthid.domain.zone import Zone
from depthid.site.old.track import AnnouncedTrack, unnamed

FIRST_REPORT_S = 20.0  # a worker that starts with the API needs this long at most to load its model
BLINK_S = 1.5  # three missed heartbeats: too short to count as down, long enough to miss someone

_EVENT_TYPES = {
    Status.UP: EventType.SENSOR_UP,
    Status.DOWN: EventType.SENSOR_DOWN,
    Status.PAUSED: EventType.SENSOR_PAUSED,
}


class Sensor:
    def __init__(self, name: str, now_s: float) -> None:
        self.name = name
        self.health = SensorHealth(Status.STARTING)
        self.up_at_s: float | None = None  # when it last delivered a frame
        self.tracks: dict[int, AnnouncedTrack] = {}
        self.has_reported = False
        self._heard_s = now_s
        self._announced = Status.STARTING

    @property
    def is_stale(self) -> bool:
        """Its tracks are the last that it saw, and say nothing about the room now."""
        return self.health.status is not Status.UP

    def hear(self, health: SensorHealth, seen_s: float, now_s: float) -> list[Event]:
        if health.status is Status.STARTING and self.health.status is not Status.STARTING:
            health = replace(health, status=Status.DOWN, reason="restarting")
        earlier_s = None if self.is_stale else self.up_at_s
        self.health, self._heard_s, self.has_reported = health, now_s, True
        if not self.is_stale:
            self.up_at_s = seen_s
            if earlier_s is not None and seen_s - earlier_s > BLINK_S:
                return [Event(EventType.GAP, seen_s, self.name, since_s=earlier_s, reason="silence")]
        return self._announce(seen_s)

    def check_silence(self, now_s: float, timing: Timing, reason: str) -> list[Event]:
        patience_s = timing.sensor_timeout_s if self.has_reported else max(timing.sensor_timeout_s, FIRST_REPORT_S)
        if now_s - self._heard_s < patience_s:
            return []
        self.health = replace(self.health, status=Status.DOWN, reason=reason, fps=0.0)
        return self._announce(now_s)

    def follow(
        self,
        identities: Sequence[Identity],
        enrolled: Container[str],
        zones: Sequence[Zone],
        now_s: float,
        timing: Timing,
    ) -> list[Event]:
        """Take in all the tracks of one frame."""
        events = self.end_tracks(now_s, but={identity.track for identity in identities})
        for identity in identities:
            if identity.track not in self.tracks:
                self.tracks[identity.track] = AnnouncedTrack(self.name, identity.track, now_s)
                events.append(self.tracks[identity.track].event(EventType.TRACK_STARTED, now_s))
            track = self.tracks[identity.track]
            pinned = {other.person_id for other in self.tracks.values() if other.is_pinned and other is not track}
            # A snapshot that was under way during an erasure may still name the erased person.
            if identity.person_id and (identity.person_id not in enrolled or identity.person_id in pinned):
                identity = replace(unnamed(identity), score=None)
            own = track.observe(identity, zones, now_s, timing)
            events += self._take_name_from_others(track, now_s) + own
        return events

    def correct(self, track: AnnouncedTrack, person_id: str | None, now_s: float) -> list[Event]:
        own = track.correct(person_id, now_s)
        for other in self.tracks.values():
            if person_id and other is not track and other.identity and other.identity.person_id == person_id:
                other.identity = replace(unnamed(other.identity), score=None)
        return self._take_name_from_others(track, now_s) + own

    def end_tracks(self, now_s: float, but: Container[int] = ()) -> list[Event]:
        ended = [self.tracks.pop(number) for number in list(self.tracks) if number not in but]
        return [event for track in ended for event in track.end(now_s)]

    def standing(self) -> list[Event]:
        events = [event for track in self.tracks.values() for event in track.standing()]
        if self._announced in _EVENT_TYPES:
            # After a restart, what was announced has yet to be confirmed.
            doubt = Status.STARTING if self.health.status is Status.STARTING else None
            events.append(Event(_EVENT_TYPES[self._announced], self._heard_s, self.name, reason=doubt))
        return events

    def resume(self, event: Event, now_s: float) -> None:
        if event.track is not None:
            self.tracks.setdefault(event.track, AnnouncedTrack(self.name, event.track, now_s)).resume(event)
        else:
            self._announced = next(status for status, type_ in _EVENT_TYPES.items() if type_ is event.type)

    def _announce(self, now_s: float) -> list[Event]:
        status = self.health.status
        if status in (self._announced, Status.STARTING):
            return []
        self._announced = status
        since_s = self.up_at_s if self.is_stale else None
        return [Event(_EVENT_TYPES[status], now_s, self.name, since_s=since_s, reason=self.health.reason)]

    def _take_name_from_others(self, holder: AnnouncedTrack, now_s: float) -> list[Event]:
        """Two people in one view never share a name, even while a verdict settles."""
        rivals = [
            track for track in self.tracks.values() if track is not holder and track.person_id == holder.person_id
        ]
        return [event for track in rivals for event in track.give_up_name(now_s)] if holder.person_id else []
