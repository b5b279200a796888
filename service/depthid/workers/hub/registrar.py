"""Records new sensors, knocks and warnings, and ends pauses that were for a set time."""

import threading
import time
from dataclasses import replace

from depthid.domain.events import Event, EventType
from depthid.domain.messages import SensorHealth, Status
from depthid.store import audit, sensors
from depthid.store.database import Database
from depthid.store.sensors import StoredSensor
from depthid.workers.hub.live import Live
from depthid.workers.hub.publishing import CatalogueReader

TIMER = "(timer)"  # as the audit trail's actor


class SensorRegistrar:
    def __init__(self, database: Database, live: Live, catalogue: CatalogueReader) -> None:
        self._database, self._live, self._catalogue = database, live, catalogue
        self._lock = threading.Lock()

    def step(self) -> None:
        with self._lock:
            with self._live.lock:
                states, known = self._live.sensors(), self._live.catalogue.sensors
            for name, state in states.items():
                if name not in known or _updated(state.stored, state.health) != state.stored:
                    self._record(name, state.health)

    def _record(self, name: str, health: SensorHealth) -> None:
        with self._database.write() as connection:
            sensors.add_sensors(connection, [name])
            before = sensors.read_sensors(connection)[name]
            after = _updated(before, health)
            sensors.save_sensor(connection, after)
            if before.paused and not after.paused:
                audit.record(connection, TIMER, "sensor.resume", detail=name)
        self._catalogue.refresh()
        if after.knocked_at_s != before.knocked_at_s:
            self._live.announce(Event(EventType.SENSOR_MOVED, time.time(), name))


def _updated(sensor: StoredSensor, health: SensorHealth) -> StoredSensor:
    if health.knocked_at_s not in (None, sensor.knocked_at_s):
        is_placed = sensor.placement is not None
        sensor = replace(sensor, needs_review=True, placement_needs_review=is_placed, knocked_at_s=health.knocked_at_s)
    if health.status is Status.UP:
        sensor = replace(sensor, warnings=health.warnings)
    if sensor.paused_until_s is not None and sensor.paused_until_s <= time.time():
        sensor = replace(sensor, paused=False, paused_until_s=None)
    return sensor
