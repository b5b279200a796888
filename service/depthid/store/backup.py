"""Copies of the database, made and put back while the service runs. A backup is an ordinary depthid database."""

import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from depthid.domain.errors import InputError
from depthid.domain.events import Event, EventType
from depthid.store import audit
from depthid.store.database import APPLICATION_ID, DATABASE_FILE, Database, StorageError
from depthid.store.events import append_events, last_event_time_s
from depthid.store.people import Person, list_people

# Parents before children. Tokens, pauses and the audit trail are not rolled back: a restore must not undo a refusal.
_REPLACED = ("people", "samples", "templates", "calibrations", "sensors", "zones", "events")
_AUDIT = "time_s, actor, action, person_id, detail"


def write_backup(database: Database, target: Path) -> None:
    """One consistent snapshot, without the bytes of deleted rows. The file appears only when it is whole."""
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".depthid-") as scratch:
            partial = Path(scratch) / DATABASE_FILE
            partial.touch(mode=0o600)
            with database.connection() as connection:
                connection.execute("VACUUM INTO ?", (str(partial),))
            with closing(sqlite3.connect(partial)) as copy, copy:  # this commit also puts the file on the disk
                copy.execute("PRAGMA secure_delete = ON")
                copy.execute("DELETE FROM sessions")
            partial.replace(target)
    except OSError as error:
        raise InputError(f"{target}: cannot be written ({error.strerror})") from error


@contextmanager
def checked_copy(source: Path) -> Iterator[Path]:
    """A sound copy in today's format. The backup itself is never opened for writing."""
    with tempfile.TemporaryDirectory(prefix="depthid-") as scratch:
        yield _copy(source, Path(scratch))


def restore_backup(database: Database, copy: Path, actor: str) -> list[Person]:
    """Replace people, zones and history in one transaction. Returns those who had been erased and are now back."""
    with database.connection() as connection:
        connection.execute("ATTACH ? AS backup", (str(copy),))
        try:
            connection.execute("BEGIN IMMEDIATE")
            revived = _replace_contents(connection)
            audit.record(connection, actor, "database.restore")
            connection.commit()
        finally:
            connection.rollback()
            connection.execute("DETACH backup")
    return revived


def _copy(source: Path, folder: Path) -> Path:
    copy = folder / DATABASE_FILE
    try:
        shutil.copyfile(source, copy)
        with closing(sqlite3.connect(copy)) as connection:
            if connection.execute("PRAGMA application_id").fetchall()[0][0] != APPLICATION_ID:
                raise InputError(f"{source}: not a depthid backup")
            if connection.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
                raise InputError(f"{source}: the backup is damaged")
        Database(folder).close()
    except OSError as error:
        raise InputError(f"{source}: {error.strerror}") from error
    except sqlite3.DatabaseError as error:
        raise InputError(f"{source}: not a depthid backup, or a damaged one ({error})") from error
    except StorageError as error:
        raise InputError(str(error).replace(str(copy), str(source))) from error
    return copy


def _replace_contents(connection: sqlite3.Connection) -> list[Person]:
    before = set(list_people(connection))
    paused = connection.execute("SELECT name FROM main.sensors WHERE paused").fetchall()
    # Whoever the backup lacks could never be forgotten by name, so the service erases them now.
    connection.execute("INSERT OR IGNORE INTO main.erasures (person_id) SELECT person_id FROM main.people")
    for table in reversed(_REPLACED):
        connection.execute(f"DELETE FROM main.{table}")
    for table in _REPLACED:
        connection.execute(f"INSERT INTO main.{table} SELECT * FROM backup.{table}")
    connection.executemany(
        "INSERT INTO main.sensors (name, paused) VALUES (?, 1) ON CONFLICT DO UPDATE SET paused = 1", paused
    )
    connection.execute(
        "INSERT INTO main.tokens SELECT * FROM backup.tokens WHERE NOT EXISTS (SELECT 1 FROM main.audit)"
    )
    connection.execute(
        f"INSERT INTO main.audit ({_AUDIT}) SELECT {_AUDIT} FROM backup.audit EXCEPT SELECT {_AUDIT} FROM main.audit"
    )
    connection.execute("DELETE FROM main.erasures WHERE person_id IN (SELECT person_id FROM main.people)")
    gap = Event(EventType.GAP, time.time(), since_s=last_event_time_s(connection), reason="restore")
    append_events(connection, [gap])
    rows = connection.execute("SELECT person_id FROM main.audit WHERE action = 'person.forget'")
    erased = {person_id for (person_id,) in rows} - {person.person_id for person in before}
    return [person for person in list_people(connection) if person.person_id in erased]
