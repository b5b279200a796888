"""The hub's parts, put together."""

import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

import structlog

from depthid.bundle.model import Bundle
from depthid.bus import Bus, BusError
from depthid.config import Settings
from depthid.domain.errors import InputError
from depthid.domain.messages import Preview, TrackPatch
from depthid.domain.timing import Timing
from depthid.history.expiry import DAY_S, expire
from depthid.metrics import Metrics
from depthid.people.editing import fading_people
from depthid.people.enrolment.live import Enrolments
from depthid.people.erasure.eraser import Eraser
from depthid.people.erasure.roll_call import GONE_S, RollCall
from depthid.people.erasure.unserved import note_destinations
from depthid.places.aligning import Alignments
from depthid.store.claim import claim
from depthid.store.database import Database, StorageError
from depthid.store.events import last_track, read_standing
from depthid.store.history import StoredEvent
from depthid.store.sensors import read_sensors
from depthid.store.visits import first_free_id
from depthid.workers.hub.alerting import Alerting
from depthid.workers.hub.follower import Follower
from depthid.workers.hub.live import Live
from depthid.workers.hub.loop import Loop
from depthid.workers.hub.meters import Meters
from depthid.workers.hub.outlet import Outlet
from depthid.workers.hub.publishing import CatalogueReader, ControlPublisher, GalleryPublisher
from depthid.workers.hub.recorder import Recorder
from depthid.workers.hub.registrar import SensorRegistrar

log = structlog.get_logger()

POLL_S = 0.25  # how soon another process's change to the database is noticed
CLAIM_PATIENCE_S = 5.0
STOP_PATIENCE_S = 2.0


class Hub:
    def __init__(self, settings: Settings, bus: Bus, bundle: Bundle, metrics: Metrics) -> None:
        self.settings, self.bundle, self.registry = settings, bundle, metrics.registry
        self.database = database = Database(settings.data)
        lock = claim(settings.data, CLAIM_PATIENCE_S)
        if lock is None:
            database.close()
            raise InputError(f"{settings.data}: another depthid service is using it; stop that one, or give --data")
        self._lock = lock
        self._bus = bus
        self._outlets: list[Outlet] = []
        self._loops: dict[str, Loop] = {}
        self.fading: dict[str, float | None] = {}
        with database.read() as connection:
            first_id = first_free_id(connection)
        self.live = live = Live(Timing(**dict(settings.presence)), first_id, lambda: self.wake("recorder"))
        self.meters = Meters(self.registry, settings.data, live.statuses)
        self.enrolments = Enrolments(live.in_view)
        self._catalogue = CatalogueReader(database, live)
        self.registrar = SensorRegistrar(database, live, self._catalogue)
        self.alignments = Alignments(live.statuses)
        self._resume()
        self.recorder = Recorder(database, live, bundle.id, settings.history.retention_days * DAY_S, self._send)
        self._gallery = GalleryPublisher(database, bundle, bus, live)
        self._control = ControlPublisher(bus, live, self._watched_sensors, self._wanted_tracks)
        self._workers = RollCall()
        self._follower = Follower(
            bus,
            live,
            self._workers,
            on_snapshot=self.alignments.take,
            on_preview=self._send_preview,
            on_patch=self._send_patch,
            on_emptied=self._publish_again,
            on_malformed=lambda kind: metrics.bus_malformed.labels(kind).inc(),
        )
        eraser = Eraser(database, self._drop_copies, self._clear_bus)

        self.add_job("follower", self._follower.step, 0)
        self.add_job("recorder", self.recorder.step, 2 * POLL_S)
        self.add_job("control", self._steer, POLL_S)
        self.add_job("gallery", self._gallery.step, 1)
        self.add_job("sensors", self.registrar.step, 2 * POLL_S)
        self.add_job("eraser", eraser.step, 1)
        self.add_job("expiry", lambda: expire(database, settings.history), 60)
        self.add_job("scores", self._watch_scores, 3600)
        self.alerting = Alerting(settings, database, live, self.recorder, self.registry, self.wake)
        self.attach(self.alerting)
        for job in self.alerting.jobs():
            self.add_job(*job)

    def attach(self, outlet: Outlet, publish_state: Callable[[], None] | None = None) -> None:
        """Call this before `start`. `publish_state` runs once a second, and as soon as the site has changed."""
        self._outlets.append(outlet)
        if publish_state:
            self.add_job("state", publish_state, 1)

    def add_job(self, name: str, step: Callable[[], None], interval_s: float) -> None:
        """Call this before `start`. The step gets a thread of its own, and runs at once when its name is woken."""
        self._loops[name] = Loop(name, step, interval_s, self.meters.storage_errors.inc)

    def wake(self, *names: str) -> None:
        for name in names:
            if loop := self._loops.get(name):
                loop.wake()

    def start(self) -> None:
        for loop in self._loops.values():
            loop.thread.start()

    def stop(self) -> None:
        for loop in self._loops.values():
            loop.stop()
        deadline_s = time.monotonic() + STOP_PATIENCE_S
        for loop in self._loops.values():
            loop.thread.join(max(0.0, deadline_s - time.monotonic()))
        if not self._loops["recorder"].thread.is_alive():
            with suppress(StorageError):
                self.recorder.step(is_last=True)
        for outlet in self._outlets:
            outlet.close()
        self._follower.close()
        self.database.close()
        self._lock.release()

    def notice(self) -> None:
        """Take in a change to the database now, so that whoever made it reads it back at once."""
        self._catalogue.refresh()
        self.wake("control")

    def notice_samples(self, person_id: str) -> None:
        self.fading = {other: named_s for other, named_s in self.fading.items() if other != person_id}
        self.notice()

    def _resume(self) -> None:
        settings = self.settings
        with self.database.read() as connection:
            standing, track = read_standing(connection), last_track(connection)
            stored = read_sensors(connection)
        # Without Redis, no sensor but this process's own can ever report.
        is_alone = bool(settings.sensors) and settings.redis.url is None
        self.live.resume(standing, {*settings.sensors, *(() if is_alone else stored)}, is_alone, track)
        self._catalogue.refresh()
        try:
            note_destinations(self.database, settings)
        except StorageError as error:  # a full disk must not keep people from being named
            log.error(str(error))

    def _steer(self) -> None:
        self._catalogue.refresh()
        if self.live.catalogue.gallery_revision != self._gallery.revision:
            self.wake("gallery", "eraser", "state")
        self._control.step()

    def _publish_again(self) -> None:
        self._gallery.repeat()
        self._control.repeat()
        self.wake("gallery", "control")

    def _send(self, stored: Sequence[StoredEvent], with_snapshot: bool) -> None:
        for outlet in self._outlets:
            outlet.send_events(stored, with_snapshot)
        for each in stored:
            self.meters.events.labels(each.event.type).inc()
        self.wake("state")

    def _send_preview(self, preview: Preview) -> None:
        for outlet in self._outlets:
            outlet.send_preview(preview)

    def _send_patch(self, patch: TrackPatch) -> None:
        self.enrolments.take(patch)
        for outlet in self._outlets:
            outlet.send_patch(patch)

    def _wanted_tracks(self) -> set[tuple[str, int]]:
        return self.enrolments.wanted_tracks().union(*(outlet.wanted_tracks() for outlet in self._outlets))

    def _watched_sensors(self) -> set[str]:
        return {name for outlet in self._outlets for name in outlet.watched_sensors()}

    def _drop_copies(self, person_ids: Collection[str]) -> None:
        self.notice()
        self.enrolments.drop_views_of(person_ids)
        for outlet in self._outlets:
            outlet.erase(person_ids)

    def _clear_bus(self) -> None:
        """Workers first: until they have the new gallery, they send more about the person."""
        deadline_s = time.monotonic() + 2 * GONE_S
        while True:
            if self._follower.trouble:
                raise BusError(self._follower.trouble)
            revision = self.database.gallery_revision()
            if self._gallery.revision == revision and self._workers.all_hold(revision):
                break
            if time.monotonic() > deadline_s:
                raise BusError("an identity worker still holds the old gallery")
            time.sleep(0.02)
        self._bus.purge()

    def _watch_scores(self) -> None:
        self.fading = fading_people(self.database, self.bundle)
