"""The engine's parts, put together."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import asynccontextmanager, suppress

import structlog

from depthid.api.engine.enrolments import Enrolments
from depthid.api.engine.eraser import Eraser
from depthid.api.engine.follower import Follower
from depthid.api.engine.home import HomeFeed
from depthid.api.engine.housekeeping import SensorRegistrar, expire
from depthid.api.engine.live import Live
from depthid.api.engine.loop import Loop
from depthid.api.engine.meters import Meters
from depthid.api.engine.publishing import CatalogueReader, ControlPublisher, GalleryPublisher
from depthid.api.engine.recorder import Recorder
from depthid.api.engine.streams import Streams
from depthid.bundle.model import Bundle
from depthid.bus import Bus
from depthid.config import Settings
from depthid.domain.errors import InputError
from depthid.metrics import Metrics
from depthid.operations import views
from depthid.operations.claim import claim
from depthid.operations.erasure import RollCall
from depthid.operations.forgetting import note_destinations
from depthid.operations.people import fading_people
from depthid.presence import Rules
from depthid.store.database import Database, StorageError
from depthid.store.events import last_track, read_standing
from depthid.store.history import StoredEvent
from depthid.store.sensors import read_sensors

log = structlog.get_logger()

POLL_S = 0.25  # how soon another process's change to the database is noticed
CLAIM_PATIENCE_S = 5.0
STOP_PATIENCE_S = 2.0


class Engine:
    def __init__(self, settings: Settings, bus: Bus, bundle: Bundle, metrics: Metrics) -> None:
        self.settings, self.bundle, self.registry = settings, bundle, metrics.registry
        self.database = database = Database(settings.data)
        lock = claim(settings.data, CLAIM_PATIENCE_S)
        if lock is None:
            database.close()
            raise InputError(f"{settings.data}: another depthid service is using it; stop that one, or give --data")
        self._lock = lock
        self._loops: dict[str, Loop] = {}
        self.fading = frozenset[str]()
        self.live = live = Live(Rules(**dict(settings.presence)), lambda: self._wake("recorder"))
        self.meters = Meters(self.registry, settings.data, live.statuses, lambda: len(self.streams.events))
        self.enrolments = Enrolments(live)
        self._catalogue = CatalogueReader(database, live)
        self.registrar = SensorRegistrar(database, live, self._catalogue)
        self._recorder = Recorder(database, live, bundle.id, self._send)
        self.streams = Streams(live, self._recorder.last_id, self.meters.frame_to_event.observe)
        self._home = HomeFeed(settings.mqtt, live) if settings.mqtt.host else None
        self._resume()
        self._gallery = GalleryPublisher(database, bundle, bus, live)
        self._control = ControlPublisher(bus, live, self.streams.watched_sensors, self.enrolments.wanted_tracks)
        workers = RollCall()
        self._follower = Follower(
            bus,
            live,
            workers,
            on_preview=self.streams.send_preview,
            on_patch=self.enrolments.take,
            on_emptied=self._publish_again,
            on_malformed=lambda kind: metrics.bus_malformed.labels(kind).inc(),
        )
        eraser = Eraser(database, bus, self._follower, self._gallery, workers, self._drop_copies)

        self._add("follower", self._follower.step, 0)
        self._add("recorder", self._recorder.step, 1)
        self._add("control", self._steer, POLL_S)
        self._add("gallery", self._gallery.step, 1)
        self._add("sensors", self.registrar.step, 2 * POLL_S)
        self._add("eraser", eraser.step, 1)
        self._add("expiry", lambda: expire(database, settings.history), 60)
        self._add("scores", self._watch_scores, 3600)
        if self._home:
            self._add("mqtt", self._home.step, 1)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self.streams.attach(asyncio.get_running_loop())
        for loop in self._loops.values():
            loop.thread.start()
        try:
            yield
        finally:
            self.streams.attach(None)
            await asyncio.to_thread(self._stop)

    def notice(self) -> None:
        """Take in a change to the database now, so that whoever made it reads it back at once."""
        self._catalogue.refresh()
        self._wake("control")

    def notice_samples(self, person_id: str) -> None:
        self.fading -= {person_id}
        self.notice()

    def _add(self, name: str, step: Callable[[], None], interval_s: float) -> None:
        self._loops[name] = Loop(name, step, interval_s, self.meters.storage_errors.inc)

    def _wake(self, *names: str) -> None:
        for name in names:
            if loop := self._loops.get(name):
                loop.wake()

    def _resume(self) -> None:
        settings = self.settings
        with self.database.read() as connection:
            standing, track = read_standing(connection), last_track(connection)
            stored = read_sensors(connection)
        # Without Redis, no sensor but this process's own can ever report.
        is_alone = settings.sensors and settings.redis.url is None
        self.live.resume(standing, {*settings.sensors, *(() if is_alone else stored)}, track)
        self._catalogue.refresh()
        try:
            note_destinations(self.database, settings)
        except StorageError as error:  # a full disk must not keep people from being named
            log.error(str(error))

    def _steer(self) -> None:
        self._catalogue.refresh()
        if self.live.catalogue.gallery_revision != self._gallery.revision:
            self._wake("gallery", "eraser", "mqtt")
        self._control.step()

    def _publish_again(self) -> None:
        self._gallery.repeat()
        self._control.repeat()
        self._wake("gallery", "control")

    def _send(self, stored: Sequence[StoredEvent], with_snapshot: bool) -> None:
        texts = [views.Event.of(each).model_dump_json() for each in stored]
        self.streams.send_events(stored, texts, with_snapshot)
        for each in stored:
            self.meters.events.labels(each.event.type).inc()
        if self._home:
            self._home.send_events(texts)
            self._wake("mqtt")

    def _drop_copies(self, person_ids: Collection[str]) -> None:
        self.notice()
        self.enrolments.drop_views_of(person_ids)
        if self._home:
            self._home.erase(person_ids)

    def _watch_scores(self) -> None:
        self.fading = fading_people(self.database, self.bundle)

    def _stop(self) -> None:
        for loop in self._loops.values():
            loop.stop()
        deadline_s = time.monotonic() + STOP_PATIENCE_S
        for loop in self._loops.values():
            loop.thread.join(max(0.0, deadline_s - time.monotonic()))
        if not self._loops["recorder"].thread.is_alive():
            with suppress(StorageError):
                self._recorder.step(is_last=True)
        if self._home:
            self._home.close()
        self._follower.close()
        self.database.close()
        self._lock.release()
