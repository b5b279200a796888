"""`depthid doctor`'s checks of the data folder: its disk, its database, its sensors' warnings and its backups."""

import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from depthid.backups.shelf import backup_folder, newest_backup_s
from depthid.config import Settings
from depthid.domain.errors import InputError
from depthid.sources.live.check_result import CheckResult
from depthid.store.copying import reading
from depthid.store.database import DATABASE_FILE, Database, newest_format
from depthid.store.integrity import damaged_samples
from depthid.store.sensors import read_sensors

LOW_DISK_BYTES = 1 << 30


def check_data(settings: Settings) -> Iterator[CheckResult]:
    yield (folder := _check_folder(settings.data))
    if folder.status != "failed" and Database.exists(settings.data):
        yield (database := _check_database(settings.data / DATABASE_FILE))
        if database.status == "ok":
            yield from _check_mountings(settings.data / DATABASE_FILE)
        yield _check_backups(settings)


def _check_folder(folder: Path) -> CheckResult:
    existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if os.access(path, os.F_OK))
    if not (existing.is_dir() and os.access(existing, os.W_OK | os.X_OK)):
        return CheckResult("data", "failed", f"cannot write in {existing}", "set `data` to a folder of this user's")
    free_bytes = shutil.disk_usage(existing).free
    detail = f"{folder}, {free_bytes / 1e9:,.1f} GB free"
    if free_bytes < LOW_DISK_BYTES:
        return CheckResult("data", "warning", detail, "free some space, or shorten history.retention_days")
    return CheckResult("data", "ok", detail)


def _check_database(path: Path) -> CheckResult:
    try:
        with reading(path) as connection:
            damaged = damaged_samples(connection, path)
    except InputError as error:
        detail, _, remedy = str(error).rpartition("; ")
        return CheckResult("database", "failed", detail or remedy, remedy if detail else "restore a backup")
    if damaged:
        detail = f"these samples are damaged: {', '.join(map(str, damaged))}"
        return CheckResult("database", "failed", detail, "`depthid samples remove` them, or restore a backup")
    return CheckResult("database", "ok", "every page and every sample can be read")


def _check_mountings(path: Path) -> Iterator[CheckResult]:
    """As each sensor last reported them to the service."""
    with reading(path) as connection:
        is_todays = connection.execute("PRAGMA user_version").fetchone()[0] == newest_format()
        sensors = read_sensors(connection) if is_todays else {}
    for sensor in sensors.values():
        for warning in sensor.warnings:
            detail, _, remedy = warning.message.partition(": ")
            yield CheckResult("mounting", "warning", f"{sensor.name}: {detail}", remedy or None)
        if sensor.needs_review:
            remedy = (
                f"check its placement, zones and ignored regions, then run `depthid sensors reviewed {sensor.name}`"
            )
            yield CheckResult("mounting", "warning", f"{sensor.name}: the sensor was knocked", remedy)


def _check_backups(settings: Settings) -> CheckResult:
    every_hours, folder = settings.backups.every_hours, backup_folder(settings)
    if not every_hours:
        return CheckResult("backups", "ok", "none are scheduled, because backups.every_hours is 0")
    remedy = "keep the service running, and look for `backups` in its log"
    made_s = newest_backup_s(folder)
    if made_s is None:
        return CheckResult(
            "backups", "warning", f"none in {folder}; the first is due ten minutes after the start", remedy
        )
    age_hours = (time.time() - made_s) / 3600
    detail = f"the newest in {folder} is {age_hours:,.1f} hours old"
    if age_hours > 2 * every_hours:
        return CheckResult("backups", "warning", detail, remedy)
    return CheckResult("backups", "ok", detail)
