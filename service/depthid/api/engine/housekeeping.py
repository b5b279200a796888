"""Slow chores: recording new and knocked sensors, and expiring history."""

import threading
import time
from dataclasses import replace

from depthid.api.engine.live import Live
from depthid.api.engine.publishing import CatalogueReader
from depthid.config.api import HistorySettings
from depthid.domain.events import Event, EventType
from depthid.store import audit, events, sensors
from depthid.store.database import Database

DAY_S = 86_400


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


def expire(database: Database, settings: HistorySettings) -> None:
    now_s = time.time()
    with database.write() as connection:
        audit.expire_audit(connection, now_s - settings.audit_retention_days * DAY_S)
    while True:
        with database.write() as connection:
            if events.expire_events(connection, now_s - settings.retention_days * DAY_S) < events.EXPIRY_BATCH:
                return
        time.sleep(0.15)  # SQLite has no queue of writers, and one that waits looks again only every 0.1 s
