"""Copying a database file, in whatever format it is, without writing to it or beside it."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from depthid.domain.errors import InputError
from depthid.store.errors import StorageError, explained, primary_code
from depthid.store.scratch import scratch_folder

BACKUP_FOLDER = "backups"  # in the data folder
_CANNOT_WRITE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)


def copy_database(source: Path, target: Path) -> None:
    """One consistent snapshot, without sessions or the bytes of deleted rows. It appears only when it is whole."""
    try:
        with scratch_folder(source.parent, target.parent) as scratch, reading(source, scratch) as connection:
            partial = scratch / "partial"
            partial.touch(mode=0o600)
            try:
                connection.execute("VACUUM INTO ?", (str(partial),))
                with closing(sqlite3.connect(partial)) as copy:
                    _drop_sessions(copy)
            except sqlite3.Error as error:
                require_sound(connection, source)  # damage can make SQLite say that the disk is full
                if primary_code(error) in _CANNOT_WRITE:
                    raise StorageError(f"{target}: cannot be written; its disk is full or failing") from error
                raise
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            partial.replace(target)
    except OSError as error:
        raise InputError(f"{target}: cannot be written ({error.strerror})") from error


def copy_to_memory(source: Path) -> bytes:
    """The same copy, for when no disk has room for it."""
    with reading(source) as connection, closing(sqlite3.connect(":memory:")) as copy:
        require_sound(connection, source)
        connection.backup(copy)
        copy.execute("PRAGMA temp_store = MEMORY")
        _drop_sessions(copy)
        copy.execute("VACUUM")
        return copy.serialize()


def require_sound(connection: sqlite3.Connection, path: Path) -> None:
    """Reads every page."""
    with explained(path):
        try:
            is_sound = connection.execute("PRAGMA integrity_check(1)").fetchall()[0][0] == "ok"
        except (sqlite3.DataError, MemoryError):  # a garbled length
            is_sound = False
    if not is_sound:
        raise StorageError(f"{path}: the database is damaged; restore a backup")


def require_content(path: Path) -> None:
    """SQLite would take an emptied file for a new database, and delete the write-ahead log beside it."""
    if not path.stat().st_size:
        raise StorageError(f"{path}: is empty, so its contents are lost; restore a backup, or delete it to start anew")


@contextmanager
def reading(source: Path, scratch: Path | None = None) -> Iterator[sqlite3.Connection]:
    """Unlike `Database`, this migrates nothing. With `scratch`, it can read a full or read-only folder."""
    require_content(source)
    with explained(source):
        try:
            connection = _open(source)
        except sqlite3.Error as error:
            # Even a reader makes an index beside the file. Where it cannot, no service has the file open either.
            if scratch is None or primary_code(error) not in _CANNOT_WRITE:
                raise
            for part in source.parent.glob(f"{source.name}*"):
                shutil.copyfile(part, scratch / part.name)
            connection = _open(scratch / source.name)
        with closing(connection):
            yield connection


def _open(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True, isolation_level=None)
    connection.row_factory = sqlite3.Row
    try:
        connection.execute("SELECT count(*) FROM sqlite_schema").fetchall()
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _drop_sessions(copy: sqlite3.Connection) -> None:
    copy.execute("PRAGMA secure_delete = ON")
    with copy:
        if copy.execute("SELECT 1 FROM sqlite_schema WHERE name = 'sessions'").fetchall():  # format 1 has none
            copy.execute("DELETE FROM sessions")
