"""What the workers are told: the gallery, and the operator's wishes."""

import math
import threading
from collections.abc import Callable, Collection

from depthid.bundle.model import Bundle
from depthid.bus import Bus
from depthid.domain.messages import Control, GalleryUpdate, SensorControl
from depthid.history.labels import Labels
from depthid.people.gallery import load_gallery
from depthid.store.corrections import waiting_corrections
from depthid.store.database import Database
from depthid.store.people import names_by_id
from depthid.store.sensors import StoredSensor, read_room_names, read_sensors
from depthid.store.zones import list_zones, zone_names
from depthid.workers.hub.live import Live
from depthid.workers.hub.news import Catalogue

LEASE_S = 3  # pictures of people stop this soon after nobody wants them, even if the API dies


class CatalogueReader:
    """Keeps `live` up to date with the database, whichever process wrote to it."""

    def __init__(self, database: Database, live: Live) -> None:
        self._database, self._live = database, live
        self._lock = threading.Lock()

    def refresh(self) -> None:
        with self._lock:
            known, revision = self._live.catalogue, self._database.gallery_revision()
            with self._database.read() as connection:
                names = known.names if revision == known.gallery_revision else names_by_id(connection)
                labels = Labels(names, read_room_names(connection), zone_names(connection))
                catalogue = Catalogue(revision, labels, read_sensors(connection), list_zones(connection))
                corrections = waiting_corrections(connection)
            with self._live.lock:
                self._live.adopt(catalogue)
                self._live.correct(corrections)


class GalleryPublisher:
    def __init__(self, database: Database, bundle: Bundle, bus: Bus, live: Live) -> None:
        self._database, self._bundle, self._bus, self._live = database, bundle, bus, live
        self._loaded: GalleryUpdate | None = None
        self._is_wanted = False
        self.revision: int | None = None  # of the one on the bus

    def repeat(self) -> None:
        self._is_wanted = True

    def step(self) -> None:
        # The catalogue's revision, so that no worker can name someone whom `live` does not know yet.
        revision = self._live.catalogue.gallery_revision
        if self._is_wanted:
            self._is_wanted, self.revision = False, None
        if revision is None or revision == self.revision:
            return
        if self._loaded is None or self._loaded.revision != revision:
            self._loaded = GalleryUpdate(revision, load_gallery(self._database, self._bundle))
        self._bus.publish(self._loaded)
        self.revision, self._loaded = revision, None


class ControlPublisher:
    def __init__(
        self,
        bus: Bus,
        live: Live,
        watched_sensors: Callable[[], Collection[str]],
        wanted_tracks: Callable[[], Collection[tuple[str, int]]],
    ) -> None:
        self._bus, self._live = bus, live
        self._watched_sensors, self._wanted_tracks = watched_sensors, wanted_tracks
        self._sent: Control | None = None
        self._is_wanted = False

    def repeat(self) -> None:
        self._is_wanted = True

    def step(self) -> None:
        if self._is_wanted:
            self._is_wanted, self._sent = False, None
        until_s = math.floor(self._bus.now_s()) + LEASE_S  # whole seconds, so that it is renewed once a second
        stored = self._live.catalogue.sensors
        watched, wanted = self._watched_sensors(), self._wanted_tracks()
        sensors = {}
        for name in stored.keys() | self._live.statuses().keys():
            sensor = stored.get(name) or StoredSensor(name)
            sensors[name] = SensorControl(
                paused=sensor.paused,
                ignore=sensor.ignored,
                preview_until_s=until_s if name in watched else 0.0,
                patches_until_s={track: until_s for its_sensor, track in wanted if its_sensor == name},
            )
        if (control := Control(sensors, self._live.last_track)) != self._sent:
            self._bus.publish(control)
            self._sent = control
