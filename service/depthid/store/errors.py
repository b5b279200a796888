"""What SQLite's failures mean to an operator."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from depthid.domain.errors import InputError

_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full; free some space and try again",
    sqlite3.SQLITE_IOERR: "the disk failed or is full; check it and try again",
    sqlite3.SQLITE_CORRUPT: "the database is damaged; restore a backup",
    sqlite3.SQLITE_NOTADB: "not a depthid database, or a damaged one; restore a backup",
    sqlite3.SQLITE_READONLY: "cannot be written; check the permissions of the file and its folder",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check the permissions of the file and its folder",
    sqlite3.SQLITE_BUSY: "another process has kept it locked for too long; try again",
}


class StorageError(InputError):
    """The database cannot be used just now. Whatever was being written is rolled back."""


@contextmanager
def explained(path: Path, if_damaged: str = "restore a backup") -> Iterator[None]:
    """Failures of the file or its disk become a StorageError. A mistake in a statement stays what it is."""
    try:
        yield
    except sqlite3.Error as error:
        cause = _CAUSES.get(primary_code(error))
        if cause is None:
            raise
        raise StorageError(f"{path}: {cause.replace('restore a backup', if_damaged)}") from error


def primary_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
