"""Makes the scheduled backups, and takes erased people out of them."""

import time
from collections.abc import Collection
from pathlib import Path

import structlog
from prometheus_client import CollectorRegistry, Gauge

from depthid.backups import shelf
from depthid.config import Settings
from depthid.store.database import Database
from depthid.store.people import list_people
from depthid.store.scratch import sweep
from depthid.workers.hub.outlet import Outlet

log = structlog.get_logger()

REST_S = 600.0  # after the start, so that a service in a crash loop pushes out no good backups; and after a failure
SWEEP_S = 60.0


class BackupKeeper(Outlet):
    def __init__(self, database: Database, settings: Settings, registry: CollectorRegistry) -> None:
        self._database, self._settings = database, settings
        self._interval_s = 3600 * settings.backups.every_hours
        self._rested_at_s = time.monotonic()
        with database.read() as connection:  # not just the start, or a PC that is off at night would never be overdue
            needed_s = min([time.time(), *(person.created_at_s for person in list_people(connection))])
        age = Gauge(
            "depthid_backup_age_seconds", "Of the newest scheduled backup, or since there was a need", registry=registry
        )
        age.set_function(lambda: time.time() - (self._newest_s() or needed_s))
        interval = Gauge("depthid_backup_interval_seconds", "Between scheduled backups; 0 is off", registry=registry)
        interval.set(self._interval_s)
        self._swept_s, self._stuck = 0.0, set[Path]()
        self._sweep()

    def step(self) -> None:
        if time.monotonic() - self._swept_s >= SWEEP_S:
            self._sweep()
        shelf.expire_upgrade_backups(self._settings)
        shelf.note_folder(self._database, shelf.backup_folder(self._settings))
        is_rested = time.monotonic() - self._rested_at_s >= min(REST_S, self._interval_s)
        is_due = time.time() - (self._newest_s() or 0) >= self._interval_s
        if self._interval_s and is_rested and is_due:
            self._rested_at_s = time.monotonic()
            for warning in shelf.add_backup(self._database, self._settings):
                log.warning(warning)
            log.info("backed up", folder=str(shelf.backup_folder(self._settings)))

    def erase(self, person_ids: Collection[str]) -> None:
        shelf.erase_from_backups(self._database, person_ids)

    def _sweep(self) -> None:
        """Not only at the start: a command can be killed while the service runs on for months."""
        self._swept_s, told, self._stuck = time.monotonic(), self._stuck, set(sweep(self._settings.data))
        for folder in self._stuck - told:
            log.warning("a job that was killed left biometric data that cannot be removed", folder=str(folder))

    def _newest_s(self) -> float | None:
        return shelf.newest_backup_s(shelf.backup_folder(self._settings))
