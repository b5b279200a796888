"""The site as it is now, for every thread to share. Nothing here waits for the disk or the bus."""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from depthid.domain.events import Event, EventType
from depthid.domain.identity import Identity
from depthid.domain.messages import SensorHealth, Snapshot, Status
from depthid.domain.timing import Timing
from depthid.domain.zone import Zone
from depthid.history.whereabouts import Whereabouts, survey
from depthid.site import Presence, Seen
from depthid.store.corrections import Correction
from depthid.store.sensors import StoredSensor

MAX_UNRECORDED = 20_000  # events that wait for the disk


@dataclass(frozen=True, slots=True)
class Catalogue:
    """What the database said when it was last asked."""

    gallery_revision: int | None = None
    names: Mapping[str, str] = field(default_factory=dict)
    sensors: Mapping[str, StoredSensor] = field(default_factory=dict)
    zones: Sequence[Zone] = ()


@dataclass(frozen=True, slots=True)
class SensorState:
    stored: StoredSensor
    health: SensorHealth
    last_frame_s: float | None  # Unix time


@dataclass(slots=True)
class News:
    """What is still to be recorded and sent."""

    events: list[Event] = field(default_factory=list)
    standing: list[Event] | None = None  # None if it is as it was
    corrections_through: int = 0
    has_lost_names: bool = False  # someone was renamed or erased, which no event tells of


def _to_unix_s() -> float:
    """Presence runs on the monotonic clock, which setting the time does not move."""
    return time.time() - time.monotonic()


class Live:
    def __init__(self, timing: Timing, on_news: Callable[[], None]) -> None:
        self.catalogue = Catalogue()
        self.storage_error: str | None = None
        self.last_track = 0  # the highest id so far, on any sensor
        self._presence = Presence(timing)
        self._on_news = on_news
        self.lock = threading.RLock()  # hold it to read several things as of one moment
        self._news = News()
        self._has_changed = False
        self._corrected_through = 0

    def resume(self, standing: Iterable[Event], sensors: Collection[str], last_track: int) -> None:
        """Carry on from before a restart, with these sensors only."""
        now_s = time.monotonic()
        with self.lock:
            self.last_track = last_track
            self._presence.resume((event.shifted(-_to_unix_s()) for event in standing), now_s)
            for name in sensors:
                self._presence.expect(name, now_s)
            for name in self._presence.sensors.keys() - sensors:
                self._remove(name)

    def adopt(self, catalogue: Catalogue, corrections: Iterable[Correction]) -> None:
        with self.lock:
            before, self.catalogue = self.catalogue, catalogue
            self._presence.zones = catalogue.zones
            if catalogue.gallery_revision != before.gallery_revision:
                self._presence.set_enrolled(catalogue.names)
                if not before.names.items() <= catalogue.names.items():
                    self._news.has_lost_names = True
                    self._note_change()
            for name in before.sensors.keys() - catalogue.sensors.keys():
                if (sensor := self._presence.sensors.get(name)) and sensor.is_stale:
                    self._remove(name)
            for correction in corrections:
                if correction.correction_id > self._corrected_through:
                    self._correct(correction)

    def take(self, snapshot: Snapshot, age_s: float) -> None:
        now_s = time.monotonic()
        with self.lock:
            self.last_track = max([self.last_track, *(identity.track for identity in snapshot.identities)])
            change = self._presence.update(snapshot, now_s - age_s, now_s)
            self._add(change.events)
            if change.has_new_status:
                self._note_change()

    def tick(self, why_silent: str) -> None:
        with self.lock:
            self._add(self._presence.tick(time.monotonic(), why_silent))

    def announce(self, event: Event) -> None:
        """Add an event that presence did not make. Its times are Unix seconds."""
        with self.lock:
            self._add([event.shifted(-_to_unix_s())])

    def collect_news(self, with_standing: bool) -> News:
        with self.lock:
            news, self._news = self._news, News()
            if self._has_changed or with_standing:
                news.standing = [event.shifted(_to_unix_s()) for event in self._presence.standing()]
            news.corrections_through, self._has_changed = self._corrected_through, False
            return news

    def seen(self, sensor: str | None = None) -> list[Seen]:
        """The tracks of one sensor or of all, with Unix times."""
        with self.lock:
            tracks = [seen for seen in self._presence.identities() if sensor in (None, seen.sensor)]
        to_unix_s = _to_unix_s()
        return [replace(seen, seen_s=seen.seen_s + to_unix_s) for seen in tracks]

    def sensors(self) -> dict[str, SensorState]:
        with self.lock:
            return {
                name: SensorState(
                    self.catalogue.sensors.get(name) or StoredSensor(name),
                    sensor.health,
                    None if sensor.up_at_s is None else sensor.up_at_s + _to_unix_s(),
                )
                for name, sensor in sorted(self._presence.sensors.items())
            }

    def whereabouts(self) -> Whereabouts:
        with self.lock:
            return survey(self._presence, self.catalogue.names, _to_unix_s())

    def statuses(self) -> dict[str, Status]:
        with self.lock:
            return {name: sensor.health.status for name, sensor in self._presence.sensors.items()}

    def in_view(self, sensor: str, number: int) -> Identity | None:
        with self.lock:
            track = self._presence.track(sensor, number)
            return track.identity if track and not self._presence.sensors[sensor].is_stale else None

    def ruled_out(self) -> dict[str, dict[int, tuple[str, ...]]]:
        """By sensor and track."""
        with self.lock:
            return {
                name: {
                    number: tuple(sorted(track.ruled_out)) for number, track in sensor.tracks.items() if track.ruled_out
                }
                for name, sensor in self._presence.sensors.items()
            }

    def unrecorded_sensors(self) -> dict[str, float | None]:
        """The sensors that the database lacks, or whose latest knock it lacks, with the time of that knock."""
        with self.lock:
            stored = self.catalogue.sensors
            knocks = {name: sensor.health.knocked_at_s for name, sensor in self._presence.sensors.items()}
            return {
                name: at_s
                for name, at_s in knocks.items()
                if name not in stored or at_s not in (None, stored[name].knocked_at_s)
            }

    def _remove(self, sensor: str) -> None:
        self._add(self._presence.remove(sensor, time.monotonic()))
        self._note_change()

    def _correct(self, correction: Correction) -> None:
        self._corrected_through = correction.correction_id
        if track := self._presence.track(correction.sensor, correction.track):
            self._add(self._presence.correct(track, correction.person_id, time.monotonic()))
        self._note_change()

    def _add(self, events: Sequence[Event]) -> None:
        if not events:
            return
        waiting = self._news.events
        waiting += (event.shifted(_to_unix_s()) for event in events)
        if len(waiting) > MAX_UNRECORDED:
            waiting[:] = [gap("storage", waiting[0].since_s or waiting[0].time_s)]
        self._note_change()

    def _note_change(self) -> None:
        self._has_changed = True
        self._on_news()


def gap(reason: str, since_s: float | None) -> Event:
    return Event(EventType.GAP, time.time(), since_s=since_s, reason=reason)
