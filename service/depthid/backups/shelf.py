"""The backups that depthid made by itself: on its schedule, and before an upgrade."""

import sqlite3
import time
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import tomli_w
from filelock import FileLock

from depthid.backups.making import write_verified
from depthid.config import Settings
from depthid.store import audit
from depthid.store.copying import BACKUP_FOLDER
from depthid.store.database import Database, newest_format
from depthid.store.erasures import begin_erasure
from depthid.store.errors import StorageError, explained
from depthid.store.marks import read_mark, set_mark
from depthid.store.scratch import sweep

SCHEDULED = "scheduled-*.backup"
BEFORE_UPGRADE = "before-upgrade-*.backup"
_LOCK_FILE = "backups.lock"
_SECRET = "**********"  # as pydantic writes one


def backup_folder(settings: Settings) -> Path:
    return settings.backups.folder or settings.data / BACKUP_FOLDER


def newest_backup_s(folder: Path) -> float | None:
    """When the newest scheduled backup was made. Erasing someone rewrites a backup, but not the settings beside it."""
    made_s = [each.stat().st_mtime for each in folder.glob("scheduled-*.toml") if each.with_suffix(".backup").exists()]
    return max(made_s, default=None)


def add_backup(database: Database, settings: Settings) -> list[str]:
    """Make the next one, and only then drop the oldest. Returns warnings."""
    folder = backup_folder(settings)
    target = folder / time.strftime("scheduled-%Y%m%dT%H%M%SZ.backup", time.gmtime())
    with _changing(settings.data, folder):
        folder.mkdir(mode=0o700, exist_ok=True)  # not its parents: they are missing while their disk is away
        if _noted_folder(database) != folder.resolve():
            with database.write() as connection:
                set_mark(connection, "backups", str(folder.resolve()))
        warnings = write_verified(settings.data, target)
        target.with_suffix(".toml").write_text(_as_toml(settings), "utf-8")
        # By the file's name, unless the clock has been set back.
        others = sorted((each for each in folder.glob(SCHEDULED) if each != target), reverse=True)
        for old in others[settings.backups.keep - 1 :]:
            old.unlink()
            old.with_suffix(".toml").unlink(missing_ok=True)
    return warnings


def expire_upgrade_backups(settings: Settings) -> None:
    """They hold history, so they last no longer than it does."""
    for backup in (settings.data / BACKUP_FOLDER).glob(BEFORE_UPGRADE):
        if time.time() - backup.stat().st_mtime > settings.history.retention_days * 86_400:
            backup.unlink(missing_ok=True)


def erase_from_backups(database: Database, person_ids: Collection[str]) -> None:
    """And remove what killed jobs have left. Raises StorageError unless no such copy of these people remains."""
    data = database.path.parent
    with database.read() as connection:
        # A restore also erases whoever its backup lacks, but a newer backup is the only way to undo that.
        forgotten = audit.erased_people(connection).intersection(person_ids)
    with _changing(data, data):
        if left := sweep(data):
            raise StorageError(f"{left[0]}: was left by a job that was killed, and cannot be removed")
        noted = _noted_folder(database)
        for folder in {data / BACKUP_FOLDER, noted or data / BACKUP_FOLDER} if forgotten else ():
            for backup in (*folder.glob(SCHEDULED), *folder.glob(BEFORE_UPGRADE)):
                _erase_from(backup, forgotten)
        if forgotten and noted and not noted.is_relative_to(data.resolve()) and not noted.is_dir():
            raise StorageError(f"{noted}: the folder of backups is away; attach its disk, or make the folder anew")


def _erase_from(backup: Path, person_ids: Collection[str]) -> None:
    with explained(backup, if_damaged="delete this backup"), closing(sqlite3.connect(backup)) as connection:
        connection.row_factory = sqlite3.Row
        connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
        is_todays = connection.execute("PRAGMA user_version").fetchone()[0] == newest_format()
        with connection:
            for person_id in person_ids:
                if (
                    is_todays
                    and connection.execute("SELECT 1 FROM people WHERE person_id = ?", (person_id,)).fetchall()
                ):
                    begin_erasure(connection, person_id)
                connection.execute("DELETE FROM people WHERE person_id = ?", (person_id,))  # cascades in every format
        # Free pages also tell of an earlier attempt that was killed before this point.
        if connection.total_changes or connection.execute("PRAGMA freelist_count").fetchone()[0]:
            connection.execute("VACUUM")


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
    return f"# The settings in use. The token, passwords and the Redis URL are left out.\n{tomli_w.dumps(chosen)}"
