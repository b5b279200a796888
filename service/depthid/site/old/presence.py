"""The whole site: every sensor, and the visits that span them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from depthid.domain.events import CORRECTED, Event, EventType
from depthid.domain.messages import Snapshot
from depthid.domain.timing import Timing
from depthid.domain.zone import Zone
from depthid.site.occupancy import Occupancy
from depthid.site.old.occupancy import count_people
from depthid.site.old.sensor import Sensor
from depthid.site.old.track import AnnouncedTrack
from depthid.site.old.visits import Strangers, Visit, Visits
from depthid.site.site import Change
from depthid.site.views import Seen


class Presence:
    def __init__(self, timing: Timing) -> None:
        self.sensors: dict[str, Sensor] = {}
        self.zones: Sequence[Zone] = ()
        self._timing = timing
        self._enrolled = frozenset[str]()
        self._visits = Visits()
        self._strangers = Strangers()
        self._last_event_s = float("-inf")

    def expect(self, sensor: str, now_s: float) -> Sensor:
        """From now on, this sensor's silence means that it is down."""
        return self.sensors.get(sensor) or self.sensors.setdefault(sensor, Sensor(sensor, now_s))

    def remove(self, sensor: str, now_s: float) -> list[Event]:
        return self._finish(self.sensors.pop(sensor).end_tracks(now_s), now_s)

    def set_enrolled(self, person_ids: Iterable[str]) -> None:
        """Only these people can be named, and nothing is kept of anyone else."""
        before, self._enrolled = self._enrolled, frozenset(person_ids)
        for person_id in before - self._enrolled:
            self._visits.by_person.pop(person_id, None)
            for track in self._all_tracks():
                track.forget(person_id)

    def update(self, snapshot: Snapshot, seen_s: float, now_s: float) -> Change:
        """Take in a snapshot of a frame from `seen_s` that arrived at `now_s`."""
        sensor = self.expect(snapshot.sensor, now_s)
        status = sensor.health.status
        events = sensor.hear(snapshot.health, seen_s, now_s)
        if not sensor.is_stale:
            zones = [zone for zone in self.zones if zone.sensor == sensor.name]
            for event in sensor.follow(snapshot.identities, self._enrolled, zones, seen_s, self._timing):
                is_alert = event.type is EventType.PERSON_UNKNOWN
                if not (is_alert and event.track is not None and self._strangers.is_back(sensor.tracks[event.track])):
                    events.append(event)
        return Change(self._finish(events, seen_s), sensor.health.status is not status)

    def tick(self, now_s: float, why_silent: str) -> list[Event]:
        """Let time pass: sensors fall silent and visits end without any snapshot."""
        silences = [sensor.check_silence(now_s, self._timing, why_silent) for sensor in self.sensors.values()]
        return self._finish([event for events in silences for event in events], now_s)

    def track(self, sensor: str, number: int) -> AnnouncedTrack | None:
        return self.sensors[sensor].tracks.get(number) if sensor in self.sensors else None

    def correct(self, track: AnnouncedTrack, person_id: str | None, now_s: float) -> list[Event]:
        mistaken = track.person_id
        events = self.sensors[track.sensor].correct(track, person_id, now_s)
        if mistaken in self._visits.by_person and all(other.person_id != mistaken for other in self._tracks()):
            events += self._visits.end(mistaken, now_s, CORRECTED)
        return self._finish(events, now_s)

    def identities(self) -> list[Seen]:
        return [
            Seen(name, track.identity, tuple(track.zones), track.seen_s, sensor.is_stale, track.is_pinned)
            for name, sensor in sorted(self.sensors.items())
            for track in sensor.tracks.values()
            if track.identity
        ]

    def occupancy(self) -> Occupancy:
        is_stale = not self.sensors or any(sensor.is_stale for sensor in self.sensors.values())
        return count_people(self._tracks(), is_stale, self._visits.by_person)

    def zone_occupancy(self, zone: Zone) -> Occupancy:
        tracks = [track for track in self._tracks() if zone.zone_id in track.zones]
        return count_people(tracks, zone.sensor not in self.sensors or self.sensors[zone.sensor].is_stale)

    def visiting(self) -> dict[str, Event]:
        """For each person who has not left, the time and place of their latest sighting."""
        return {person_id: visit.last for person_id, visit in self._visits.by_person.items()}

    def standing(self) -> list[Event]:
        """The events that still hold. After `resume` with them, none is announced again and each is closed in time."""
        visits = list(self.visiting().values())
        return [event for sensor in self.sensors.values() for event in sensor.standing()] + visits

    def resume(self, standing: Iterable[Event], now_s: float) -> None:
        for event in standing:
            if event.type is EventType.PERSON_ARRIVED and event.person_id:
                self._visits.by_person[event.person_id] = Visit(event, now_s)
            elif event.sensor:
                self.expect(event.sensor, now_s).resume(event, now_s)

    def _all_tracks(self) -> list[AnnouncedTrack]:
        return [track for sensor in self.sensors.values() for track in sensor.tracks.values()]

    def _tracks(self) -> list[AnnouncedTrack]:
        """All but a dead sensor's tracks of people who have been seen elsewhere since."""
        for track in (tracks := self._all_tracks()):
            visit = self._visits.by_person.get(track.person_id or "")
            is_behind = visit is not None and visit.last.time_s > track.seen_s + self._timing.sensor_timeout_s
            track.is_outdated = self.sensors[track.sensor].is_stale and (track.is_outdated or is_behind)
        return [track for track in tracks if not track.is_outdated]

    def _finish(self, events: list[Event], now_s: float) -> list[Event]:
        tracks = self._tracks()
        self._strangers.update(tracks, now_s, self._timing.leave_after_s)
        events += self._visits.update(tracks, now_s, self._timing.leave_after_s)
        # Frames of different sensors arrive out of order, but an effect must not be dated before its cause.
        if events:
            self._last_event_s = max(self._last_event_s, now_s)
        return [replace(event, time_s=self._last_event_s) for event in events]
