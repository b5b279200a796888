"""The backups that depthid made by itself: on its schedule, and before an upgrade."""

import os
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import tomli_w
from filelock import FileLock

from depthid.backups.making import write_verified
from depthid.config import Settings
from depthid.store import audit
from depthid.store.copying import BACKUP_FOLDER
from depthid.store.database import Database
from depthid.store.erased_tracks import Track, erase_from_copy, noted_tracks
from depthid.store.errors import StorageError, explained
from depthid.store.marks import read_mark, set_mark
from depthid.store.people import names_by_id
from depthid.store.scratch import sweep

SCHEDULED = "scheduled-*.backup"
BEFORE_UPGRADE = "before-upgrade-*.backup"
CLOCK_SLACK_S = 3600.0
_LOCK_FILE = "backups.lock"
_SECRET = "**********"  # as pydantic writes one


def backup_folder(settings: Settings) -> Path:
    return settings.backups.folder or settings.data / BACKUP_FOLDER


def newest_backup_s(folder: Path) -> float | None:
    """When the newest scheduled backup was made. One from when the clock was far ahead does not count."""
    made_s = [each.stat().st_mtime for each in folder.glob("scheduled-*.toml") if each.with_suffix(".backup").exists()]
    return max((each for each in made_s if each < time.time() + CLOCK_SLACK_S), default=None)


def note_folder(database: Database, folder: Path) -> None:
    """For an erasure, which may have no configuration to find it by."""
    if folder.is_dir() and _noted_folder(database) != folder.resolve():
        with database.write() as connection:
            set_mark(connection, "backups", str(folder.resolve()))


def add_backup(database: Database, settings: Settings) -> list[str]:
    """Make the next one, and only then drop the oldest. Returns warnings."""
    folder = backup_folder(settings)
    target = folder / time.strftime("scheduled-%Y%m%dT%H%M%SZ.backup", time.gmtime())
    with _changing(settings.data, folder):
        # Made anew under the mount point of a disk that is away, it would hide that disk's backups from an erasure.
        if _noted_folder(database) == folder.resolve() and (trouble := _why_away(folder, settings.data)):
            raise StorageError(trouble)
        folder.mkdir(mode=0o700, exist_ok=True)
        note_folder(database, folder)
        warnings = write_verified(settings.data, target)
        target.with_suffix(".toml").write_text(_as_toml(settings), "utf-8")
        # Those that seem newer than this one are from when the clock was ahead, and so go first.
        others = sorted({*folder.glob(SCHEDULED)} - {target}, key=lambda each: (each < target, each), reverse=True)
        for old in others[settings.backups.keep - 1 :]:
            old.unlink()
            old.with_suffix(".toml").unlink(missing_ok=True)
        with database.read() as connection:
            forgotten = audit.erased_people(connection) - names_by_id(connection).keys()
        # Where two disks take turns, this one may have missed an erasure.
        return warnings + _erase_from_all(others[: settings.backups.keep - 1], dict.fromkeys(forgotten, ()))


def expire_upgrade_backups(settings: Settings) -> None:
    """They hold history, so they last no longer than it does."""
    for backup in (settings.data / BACKUP_FOLDER).glob(BEFORE_UPGRADE):
        if time.time() - backup.stat().st_mtime > settings.history.retention_days * 86_400:
            with _changing(settings.data, backup):
                backup.unlink(missing_ok=True)


def erase_from_backups(database: Database, person_ids: Collection[str]) -> None:
    """And remove what killed jobs have left. Raises StorageError unless no such copy of these people remains."""
    data = database.path.parent
    with database.read() as connection:
        # A restore also erases whoever its backup lacks, but a newer backup is the only way to undo that.
        forgotten = audit.erased_people(connection).intersection(person_ids)
        tracks = {person_id: noted_tracks(connection, person_id) for person_id in forgotten}
    with _changing(data, data):
        troubles = [f"{left}: was left by a job that was killed, and cannot be removed" for left in sweep(data)]
        own = (data / BACKUP_FOLDER).resolve()
        for folder in {own, _noted_folder(database) or own} if forgotten else ():
            troubles += filter(None, [_why_away(folder, data)])
            troubles += _erase_from_all([*folder.glob(SCHEDULED), *folder.glob(BEFORE_UPGRADE)], tracks)
    if troubles:
        raise StorageError("; ".join(troubles))


def _why_away(folder: Path, data: Path) -> str | None:
    if folder.is_dir() or folder.resolve().is_relative_to(data.resolve()):
        return None
    return f"{folder}: the folder of backups is away; attach its disk, or make the folder anew"


def _erase_from_all(backups: Iterable[Path], tracks: Mapping[str, Collection[Track]]) -> list[str]:
    """`tracks` is by person. Returns what went wrong; one bad backup does not spare the others."""
    troubles = []
    for backup in sorted(backups) if tracks else ():
        try:
            _erase_from(backup, tracks)
        except StorageError as error:
            troubles.append(str(error))
    return troubles


def _erase_from(backup: Path, tracks: Mapping[str, Collection[Track]]) -> None:
    made = backup.stat()
    if not made.st_size:  # as a power cut can leave one
        return
    with explained(backup, if_damaged="delete this backup"), closing(sqlite3.connect(backup)) as connection:
        connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
        held = {person_id for (person_id,) in connection.execute("SELECT person_id FROM people")}
        with connection:
            for person_id, theirs in tracks.items():
                if theirs or person_id in held:
                    erase_from_copy(connection, person_id, theirs)
        # Free pages also tell of an earlier attempt that was killed before this point.
        if connection.total_changes or connection.execute("PRAGMA freelist_count").fetchone()[0]:
            connection.execute("VACUUM")
    with suppress(PermissionError):
        os.utime(backup, (made.st_atime, made.st_mtime))  # by which it expires


def _noted_folder(database: Database) -> Path | None:
    with database.read() as connection:
        noted = read_mark(connection, "backups")
    return Path(noted) if noted else None


@contextmanager
def _changing(data: Path, folder: Path) -> Iterator[None]:
    """One at a time, or a backup that began before an erasure could appear after it."""
    try:
        with FileLock(data / _LOCK_FILE):
            yield
    except OSError as error:
        raise StorageError(f"{error.filename or folder}: {error.strerror}") from error


def _as_toml(settings: Settings) -> str:
    def without_secrets(table: dict[str, object]) -> dict[str, object]:
        kept = {key: value for key, value in table.items() if value != _SECRET}
        return {key: without_secrets(value) if isinstance(value, dict) else value for key, value in kept.items()}

    chosen = without_secrets(settings.model_dump(mode="json", exclude_defaults=True, exclude_none=True))
    return f"# The settings in use. The tokens, passwords and the Redis URL are left out.\n{tomli_w.dumps(chosen)}"
