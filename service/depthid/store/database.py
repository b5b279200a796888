"""The SQLite file: connections, transactions and migrations."""

import sqlite3
import time
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from queue import Empty, LifoQueue
from typing import Self

from filelock import FileLock

from depthid.domain.errors import InputError
from depthid.store.copying import BACKUP_FOLDER, copy_database, require_content
from depthid.store.errors import StorageError, explained, primary_code

DATABASE_FILE = "depthid.db"
APPLICATION_ID = int.from_bytes(b"dpid")
MIGRATIONS = Path(__file__).parent / "migrations"
BUSY_TIMEOUT_S = 30.0

__all__ = ["APPLICATION_ID", "DATABASE_FILE", "Database", "StorageError", "newest_format", "opened"]


def newest_format() -> int:
    return len(list(MIGRATIONS.glob("*.sql")))


class Database:
    """The database in a data folder, created and migrated on opening. Threads may share it, and processes the file."""

    def __init__(self, folder: Path | None, *, back_up_first: bool = True) -> None:
        """Without a folder it is kept in memory, until it is closed."""
        self.path = (folder or Path()) / DATABASE_FILE
        self._memory_uri = None if folder else f"file:/{uuid.uuid4()}?vfs=memdb"
        self._idle: LifoQueue[sqlite3.Connection] = LifoQueue()
        if folder is None:
            self._migrate(back_up_first=False)
            return
        try:
            # Body templates are biometric data. SQLite gives the WAL the same permissions as this file.
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                _create(self.path)
            require_content(self.path)
        except OSError as error:
            raise _unusable(folder, error) from error
        try:
            self._migrate(back_up_first)
        except InputError:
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
        with explained(self.path):
            connection = self._borrow()
            try:
                yield connection
            finally:
                connection.rollback()
                self._idle.put(connection)

    def gallery_revision(self) -> int:
        """Differs after any process changes people, names, samples or calibration. Cheap enough to poll."""
        with self.connection() as connection:
            return int(connection.execute("SELECT revision FROM gallery_revision").fetchall()[0][0])

    def _migrate(self, back_up_first: bool) -> None:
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
            version = self._checked_version(connection, len(scripts))
            if back_up_first and 0 < version < len(scripts):
                _back_up_before_upgrade(self.path, version)
            for script in scripts[version:]:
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
            target, is_uri = self._memory_uri or self.path, self._memory_uri is not None
            connection = sqlite3.connect(
                target, BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False, uri=is_uri
            )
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


def opened(data: Path | Database) -> AbstractContextManager[Database]:
    """A data folder's database for one block, or one that is open already and stays so."""
    return Database(data) if isinstance(data, Path) else nullcontext(data)


def _unusable(folder: Path, error: OSError) -> StorageError:
    return StorageError(f"{folder}: cannot be used as the data folder ({error.strerror})")


def _create(path: Path) -> None:
    """It never exists empty, so an empty one has been damaged."""
    with FileLock(path.with_name("creating.lock")), explained(path):
        if not path.exists():
            partial = path.with_name("creating.db")
            partial.touch(mode=0o600)
            with closing(sqlite3.connect(partial)) as connection:
                connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            partial.replace(path)


def _back_up_before_upgrade(path: Path, version: int) -> None:
    """The release that wrote it can restore this."""
    folder = path.parent / BACKUP_FOLDER
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise _unusable(path.parent, error) from error
    copy_database(path, folder / f"before-upgrade-format-{version}.backup")


def _use_wal(connection: sqlite3.Connection) -> None:
    # When two processes create the file at once, SQLite refuses one of them here without using the busy timeout.
    deadline_s = time.monotonic() + BUSY_TIMEOUT_S
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL").fetchall()
            return
        except sqlite3.OperationalError as error:
            if primary_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline_s:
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
