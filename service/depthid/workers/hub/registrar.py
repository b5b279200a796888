"""Records new and knocked sensors."""

import threading
import time
from dataclasses import replace

from depthid.domain.events import Event, EventType
from depthid.store import sensors
from depthid.store.database import Database
from depthid.workers.hub.live import Live
from depthid.workers.hub.publishing import CatalogueReader


class SensorRegistrar:
    def __init__(self, database: Database, live: Live, catalogue: CatalogueReader) -> None:
        self._database, self._live, self._catalogue = database, live, catalogue
        self._lock = threading.Lock()

    def step(self) -> None:
        with self._lock:
            for name, knocked_at_s in self._live.unrecorded_sensors().items():
                with self._database.write() as connection:
                    sensor = sensors.read_sensors(connection).get(name) or sensors.StoredSensor(name)
                    is_knocked = knocked_at_s not in (None, sensor.knocked_at_s)
                    if is_knocked:
                        sensor = replace(sensor, needs_review=True, knocked_at_s=knocked_at_s)
                    sensors.save_sensor(connection, sensor)
                self._catalogue.refresh()
                if is_knocked:
                    self._live.announce(Event(EventType.SENSOR_MOVED, time.time(), name))
