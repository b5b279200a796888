"""Audited backups and restores."""

from pathlib import Path

from depthid.store import audit, backup
from depthid.store.database import DATABASE_FILE, Database, StorageError
from depthid.store.people import Person


def back_up(database: Database, actor: str, target: Path) -> None:
    backup.write_backup(database, target)
    with database.write() as connection:
        audit.record(connection, actor, "database.backup")


def restore(data: Path, actor: str, source: Path) -> list[Person]:
    """Returns the people who had been erased and are now back."""
    with backup.checked_copy(source) as copy:
        try:
            with Database(data) as database:
                return backup.restore_backup(database, copy, actor)
        except StorageError as error:
            advice = f"stop the service, move {DATABASE_FILE}* out of the folder, and restore again"
            raise StorageError(str(error).replace("restore a backup", advice)) from error
