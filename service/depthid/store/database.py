"""The SQLite file: connections, transactions and migrations."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from queue import Empty, LifoQueue
from typing import Self

from depthid.domain.errors import InputError

DATABASE_FILE = "depthid.db"
APPLICATION_ID = int.from_bytes(b"dpid")
MIGRATIONS = Path(__file__).parent / "migrations"
BUSY_TIMEOUT_S = 30.0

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


class Database:
    """The database in a data folder, created and migrated on opening. Threads may share it, and processes the file."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / DATABASE_FILE
        self._idle: LifoQueue[sqlite3.Connection] = LifoQueue()
        try:
            # Body templates are biometric data. SQLite gives the WAL the same permissions as this file.
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)
        except OSError as error:
            raise _unusable(folder, error) from error
        try:
            self._migrate()
        except StorageError:
            self.close()
            raise

    @staticmethod
    def exists(folder: Path) -> bool:
        """For commands that only read, and so should create nothing."""
        try:
            (folder / DATABASE_FILE).stat()
        except FileNotFoundError:
            return False
        except OSError as error:
            raise _unusable(folder, error) from error
        return True

    def read(self) -> AbstractContextManager[sqlite3.Connection]:
        """One consistent snapshot. It neither waits for writers nor delays them."""
        return self._transaction("BEGIN")

    def write(self) -> AbstractContextManager[sqlite3.Connection]:
        """All or nothing, and on disk when the block ends. Writers take turns: do no slow work inside; never nest."""
        return self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        """A connection outside any transaction, for VACUUM, checkpoints and backups."""
        try:
            connection = self._borrow()
            try:
                yield connection
            finally:
                connection.rollback()
                self._idle.put(connection)
        except sqlite3.Error as error:
            cause = _CAUSES.get(_primary_code(error))
            if cause is None:
                raise
            raise StorageError(f"{self.path}: {cause}") from error

    def gallery_revision(self) -> int:
        """Differs after any process changes people, names, samples or calibration. Cheap enough to poll."""
        with self.connection() as connection:
            return int(connection.execute("SELECT revision FROM gallery_revision").fetchall()[0][0])

    def _migrate(self) -> None:
        """Bring the file to today's format in one transaction."""
        scripts = sorted(MIGRATIONS.glob("*.sql"))
        with self.read() as connection:
            version = self._checked_version(connection, len(scripts))
        with self.connection() as connection:
            _use_wal(connection)
        if version == len(scripts):
            return
        with self.write() as connection:
            # Checked again, because another process may have migrated while this one waited for the lock.
            for script in scripts[self._checked_version(connection, len(scripts)) :]:
                for statement in _statements(script.read_text("utf-8")):
                    connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {len(scripts)}")

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self.connection() as connection:
            connection.execute(begin)
            yield connection
            connection.commit()

    def _borrow(self) -> sqlite3.Connection:
        try:
            return self._idle.get_nowait()
        except Empty:
            connection = sqlite3.connect(self.path, BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False)
        connection.row_factory = sqlite3.Row
        try:
            connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _checked_version(self, connection: sqlite3.Connection, newest: int) -> int:
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
        ).fetchall()[0]
        if tables and application != APPLICATION_ID:
            raise StorageError(f"{self.path}: another program's database, not depthid's")
        if version > newest:
            raise StorageError(f"{self.path}: format {version} is newer than this depthid reads; upgrade depthid")
        return int(version)


def _unusable(folder: Path, error: OSError) -> StorageError:
    return StorageError(f"{folder}: cannot be used as the data folder ({error.strerror})")


def _primary_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _use_wal(connection: sqlite3.Connection) -> None:
    # When two processes create the file at once, SQLite refuses one of them here without using the busy timeout.
    deadline_s = time.monotonic() + BUSY_TIMEOUT_S
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL").fetchall()
            return
        except sqlite3.OperationalError as error:
            if _primary_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline_s:
                raise
            time.sleep(0.01)


def _statements(script: str) -> Iterator[str]:
    """A script's statements one by one, because `executescript` would commit the transaction around it."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement
