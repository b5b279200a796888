"""The site as it is now, for every thread to share. Nothing here waits for the disk or the bus."""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from depthid.domain.events import Event, EventType
from depthid.domain.identity import Identity
from depthid.domain.messages import Snapshot, Status
from depthid.domain.timing import Timing
from depthid.domain.visits import SavedPart
from depthid.domain.zone import Zone
from depthid.history.whereabouts import Whereabouts, survey
from depthid.site import Seen, Site, Subject
from depthid.store.corrections import Correction, TrackKey
from depthid.store.sensors import StoredSensor, plan_of
from depthid.workers.hub.news import Applied, Catalogue, News, SensorState

MAX_UNRECORDED = 20_000  # events that wait for the disk
CLOCK_SLACK_S = 0.05  # the offset between the clocks is read anew only past this, so that stored times hold still


class Live:
    """The site runs on the monotonic clock, which setting the time does not move. All that leaves here is Unix time."""

    def __init__(self, timing: Timing, first_id: int, on_news: Callable[[], None]) -> None:
        self.catalogue = Catalogue()
        self.storage_error: str | None = None
        self.last_track = 0  # the highest id so far, on any sensor
        self._site = Site(timing, first_id)
        self._on_news = on_news
        self.lock = threading.RLock()  # hold it to read several things as of one moment
        self._news = News()
        self._has_changed = False
        self._corrected_through = 0
        self._offset_s = 0.0
        self._is_alone = False

    def resume(self, standing: Iterable[SavedPart], sensors: Collection[str], is_alone: bool, last_track: int) -> None:
        """Carry on from before a restart, with these sensors only. Unless `is_alone`, more may be added later."""
        now_s = time.monotonic()
        with self.lock:
            self.last_track, self._is_alone = last_track, is_alone
            self._site.resume(standing, self._to_unix_s(), now_s)
            for name in sensors:
                self._site.expect(name, now_s)
            for name in self._site.sensors.keys() - sensors:
                self._remove(name)
            self._note_change()

    def adopt(self, catalogue: Catalogue) -> None:
        with self.lock:
            before, self.catalogue = self.catalogue, catalogue
            self._site.plan = plan_of(catalogue.sensors, catalogue.zones)
            if catalogue.gallery_revision != before.gallery_revision:
                self._site.set_enrolled(catalogue.names)
                if not before.names.items() <= catalogue.names.items():
                    self._news.needs_snapshot = True
                    self._note_change()
            for name in before.sensors.keys() - catalogue.sensors.keys():
                if (sensor := self._site.sensors.get(name)) and sensor.is_stale:
                    self._remove(name)
            for name in () if self._is_alone else catalogue.sensors.keys() - self._site.sensors.keys():
                self._site.expect(name, time.monotonic())  # a restore brought it, or it was placed ahead of time
                self._note_change()

    def correct(self, corrections: Mapping[int, Correction]) -> None:
        """By their ids. Each is applied once, however often it is given."""
        with self.lock:
            for correction_id, correction in corrections.items():
                if correction_id > self._corrected_through:
                    self._corrected_through = correction_id
                    self._news.corrections[correction_id] = Applied(correction, self._correct(correction))
                    self._news.needs_snapshot = True
                    self._note_change()

    def take(self, snapshot: Snapshot, age_s: float) -> None:
        now_s = time.monotonic()
        with self.lock:
            self.last_track = max([self.last_track, *(identity.track for identity in snapshot.identities)])
            change = self._site.update(snapshot, now_s - age_s, now_s)
            self._add(change.events)
            if change.has_new_status:
                self._note_change()

    def tick(self, why_silent: str) -> None:
        with self.lock:
            self._add(self._site.tick(time.monotonic(), why_silent))

    def announce(self, event: Event) -> None:
        """Add an event that the site did not make. Its times are Unix seconds."""
        with self.lock:
            self._add([event.shifted(-self._to_unix_s())])

    def collect_news(self, with_progress: bool, in_any_case: bool) -> News | None:
        """None if nothing has changed. A visit that has only grown longer counts `with_progress`."""
        with self.lock:
            visits, dropped = self._site.take_visits(with_progress or in_any_case or self._has_changed)
            if not (in_any_case or self._has_changed or visits or dropped):
                return None
            news, self._news, self._has_changed, offset_s = self._news, News(), False, self._to_unix_s()
            news.visits, news.dropped_visit_ids = [visit.shifted(offset_s) for visit in visits], dropped
            news.standing, news.statuses, news.subjects = self._site.save(offset_s), self.statuses(), self.subjects()
            news.new_sensors = news.statuses.keys() - self.catalogue.sensors.keys()
            return news

    def seen(self, sensor: str | None = None) -> list[Seen]:
        """The tracks of one sensor or of all."""
        with self.lock:
            tracks = [seen for seen in self._site.identities() if sensor in (None, seen.sensor)]
            return [replace(seen, seen_s=seen.seen_s + self._to_unix_s()) for seen in tracks]

    def subjects(self) -> list[Subject]:
        with self.lock:
            return [_shifted(subject, self._to_unix_s()) for subject in self._site.subjects()]

    def sensors(self) -> dict[str, SensorState]:
        with self.lock:
            return {
                name: SensorState(
                    self.catalogue.sensors.get(name) or StoredSensor(name),
                    sensor.health,
                    None if sensor.up_at_s is None else sensor.up_at_s + self._to_unix_s(),
                )
                for name, sensor in sorted(self._site.sensors.items())
            }

    def whereabouts(self) -> Whereabouts:
        with self.lock:
            return survey(self._site, self.catalogue.labels, self._to_unix_s())

    def statuses(self) -> dict[str, Status]:
        with self.lock:
            return {name: sensor.health.status for name, sensor in self._site.sensors.items()}

    def watchers(self, zone: Zone) -> list[str]:
        """The sensors that may see part of it."""
        with self.lock:
            return self._site.watchers(zone)

    def in_view(self, sensor: str, number: int) -> Identity | None:
        found = (seen.identity for seen in self.seen(sensor) if seen.identity.track == number and not seen.stale)
        return next(found, None)

    def _remove(self, sensor: str) -> None:
        self._add(self._site.remove(sensor, time.monotonic()))
        self._note_change()

    def _correct(self, correction: Correction) -> list[TrackKey]:
        """Returns the tracks that it reached."""
        bodies, reached = [(correction.sensor, correction.track)], []
        if correction.visit_id is not None:
            bodies = [
                (each.sensor, each.track) for each in self._site.subjects() if each.visit_id == correction.visit_id
            ]
        for body in bodies:
            tracks = self._site.tracks_with(*body)
            events = self._site.correct(*body, correction.person_id, time.monotonic())
            if events is not None:
                self._add(events)
                reached += tracks
        return reached

    def _add(self, events: Sequence[Event]) -> None:
        if not events:
            return
        waiting = self._news.events
        waiting += (event.shifted(self._to_unix_s()) for event in events)
        if len(waiting) > MAX_UNRECORDED:
            waiting[:] = [gap("storage", waiting[0].since_s or waiting[0].time_s)]
        self._note_change()

    def _note_change(self) -> None:
        self._has_changed = True
        self._on_news()

    def _to_unix_s(self) -> float:
        offset_s = time.time() - time.monotonic()
        if abs(offset_s - self._offset_s) > CLOCK_SLACK_S:
            self._offset_s = offset_s
        return self._offset_s


def gap(reason: str, since_s: float | None) -> Event:
    return Event(EventType.GAP, time.time(), since_s=since_s, reason=reason)


def _shifted(subject: Subject, offset_s: float) -> Subject:
    return replace(
        subject,
        began_s=subject.began_s + offset_s,
        seen_s=subject.seen_s + offset_s,
        room_since_s=subject.room_since_s + offset_s,
        zones_since_s={zone_id: since_s + offset_s for zone_id, since_s in subject.zones_since_s.items()},
        on_floor_since_s=None if subject.on_floor_since_s is None else subject.on_floor_since_s + offset_s,
    )
