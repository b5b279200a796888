"""Putting a backup back, even while the service runs."""

import errno
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from depthid.domain.errors import InputError
from depthid.domain.events import Event, EventType
from depthid.store import audit
from depthid.store.alerting import settle_restored
from depthid.store.database import APPLICATION_ID, DATABASE_FILE, Database
from depthid.store.errors import StorageError
from depthid.store.events import append_events, last_event_time_s
from depthid.store.integrity import damaged_samples
from depthid.store.people import Person, list_people
from depthid.store.rules import read_rules
from depthid.store.scratch import scratch_folder

# Every other table is replaced. A restore must not undo a refusal, nor what the running service has in hand.
_KEPT = {"tokens", "sessions", "audit", "erasures", "marks", "gallery_revision", "standing", "corrections", "arming"}
_AUDIT = "time_s, actor, action, person_id, detail"


@dataclass(frozen=True, slots=True)
class Restored:
    revived: list[Person]  # they had been erased, and are back
    tokens_brought: list[str]
    tokens_left: list[str]  # the backup has them, and this site does not


class Restore:
    """A sound backup in today's format, and the database that it is about to replace."""

    def __init__(self, database: Database, backup: Database) -> None:
        self._database, self._backup = database, backup

    def people_lost(self) -> list[Person]:
        """Those who are enrolled now, and whom the backup lacks."""
        with self._database.read() as now, self._backup.read() as then:
            kept = {person.person_id for person in list_people(then)}
            return [person for person in list_people(now) if person.person_id not in kept]

    def rules_lost(self) -> list[str]:
        """The names of those that are on now, and that the backup lacks or has turned off."""
        with self._database.read() as now, self._backup.read() as then:
            kept = {(rule_id, each.rule.when) for rule_id, each in read_rules(then).items() if each.enabled}
            working = {
                (rule_id, each.rule.when): each.name for rule_id, each in read_rules(now).items() if each.enabled
            }
        return [name for key, name in working.items() if key not in kept]

    def samples_damaged(self) -> list[int]:
        """The backup's own. It may have lain on a memory stick for a year."""
        with self._backup.read() as then:
            return damaged_samples(then, self._backup.path)

    def run(self, actor: str) -> Restored:
        """Replace people, zones, rules and history in one transaction."""
        with self._database.connection() as connection:
            connection.execute("ATTACH ? AS backup", (str(self._backup.path),))
            try:
                connection.execute("BEGIN IMMEDIATE")
                before = {person.person_id for person in list_people(connection)}
                brought, left = _bring_tokens(connection, is_unused=not before)
                _replace_contents(connection)
                erased = audit.erased_people(connection) - before
                after = list_people(connection)
                revived = [person for person in after if person.person_id in erased]
                lost = before - {person.person_id for person in after}
                detail = f"people: {len(after)} in the backup, {len(lost)} erased, {len(revived)} back from erasure"
                audit.record(connection, actor, "database.restore", detail=detail)
                connection.commit()
            finally:
                connection.rollback()
                connection.execute("DETACH backup")
        return Restored(revived, brought, left)


@contextmanager
def prepare_restore(data: Path, source: Path) -> Iterator[Restore]:
    """Changes nothing yet. The backup itself is never opened for writing."""
    with ExitStack() as stack:
        try:
            data.mkdir(mode=0o700, parents=True, exist_ok=True)
            scratch = stack.enter_context(scratch_folder(data))
        except OSError as error:
            raise StorageError(f"{data}: cannot be used as the data folder ({error.strerror})") from error
        backup = stack.enter_context(_checked_copy(source, scratch))
        try:
            yield Restore(stack.enter_context(Database(data)), backup)
        except StorageError as error:
            advice = f"stop the service, move {DATABASE_FILE}* out of the folder, and restore again"
            raise StorageError(str(error).replace("restore a backup", advice)) from error


def _checked_copy(source: Path, folder: Path) -> Database:
    copy = folder / DATABASE_FILE
    try:
        shutil.copyfile(source, copy)
        with closing(sqlite3.connect(copy)) as connection:
            if connection.execute("PRAGMA application_id").fetchall()[0][0] != APPLICATION_ID:
                raise InputError(f"{source}: not a depthid backup")
            if connection.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
                raise InputError(f"{source}: the backup is damaged")
        return Database(folder, back_up_first=False)
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise StorageError(f"{folder.parent}: the disk is full; a restore needs room for two copies") from error
        raise InputError(f"{source}: {error.strerror}") from error
    except sqlite3.DatabaseError as error:
        raise InputError(f"{source}: not a depthid backup, or a damaged one ({error})") from error
    except StorageError as error:
        raise InputError(str(error).replace(str(copy), str(source))) from error


def _bring_tokens(connection: sqlite3.Connection, is_unused: bool) -> tuple[list[str], list[str]]:
    """Only a folder that has merely been started takes them. Elsewhere, a missing token is a revoked one."""
    deeds = "SELECT 1 FROM main.audit WHERE action NOT IN ('token.create', 'database.backup')"
    missing = connection.execute("SELECT * FROM backup.tokens WHERE digest NOT IN (SELECT digest FROM main.tokens)")
    rows = missing.fetchall()
    if not is_unused or connection.execute(deeds).fetchall():
        return [], [row["name"] for row in rows]
    taken, brought = {name for (name,) in connection.execute("SELECT name FROM main.tokens")}, []
    for name, *rest in rows:
        brought.append(f"{name[:31]}.restored" if name in taken else name)
        connection.execute(f"INSERT INTO main.tokens VALUES (?{', ?' * len(rest)})", (brought[-1], *rest))
    return brought, []


def _replace_contents(connection: sqlite3.Connection) -> None:
    listed = connection.execute("SELECT name FROM main.sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
    tables = [name for (name,) in listed.fetchall() if name not in _KEPT]
    # A sensor that the backup lacks is still waited for: forgetting a dead one would make its room look empty.
    sensors = connection.execute("SELECT name, paused, paused_until_s FROM main.sensors").fetchall()
    # Whoever the backup lacks could never be forgotten by name, so the service erases them now.
    connection.execute("INSERT OR IGNORE INTO main.erasures (person_id) SELECT person_id FROM main.people")
    connection.execute("PRAGMA defer_foreign_keys = ON")
    for table in reversed(tables):
        connection.execute(f"DELETE FROM main.{table}")
    for table in tables:
        connection.execute(f"INSERT INTO main.{table} SELECT * FROM backup.{table}")
    connection.executemany(
        "INSERT INTO main.sensors (name, paused, paused_until_s) VALUES (?1, ?2, ?3)"
        " ON CONFLICT DO UPDATE SET paused = 1, paused_until_s = ?3 WHERE ?2",
        sensors,
    )
    connection.execute(
        f"INSERT INTO main.audit ({_AUDIT}) SELECT {_AUDIT} FROM backup.audit EXCEPT SELECT {_AUDIT} FROM main.audit"
    )
    connection.execute("DELETE FROM main.erasures WHERE person_id IN (SELECT person_id FROM main.people)")
    gap = Event(EventType.GAP, time.time(), since_s=last_event_time_s(connection), reason="restore")
    append_events(connection, [gap])
    settle_restored(connection, time.time())
