"""Who changed or took out what. An entry is written in the same transaction as its deed, and holds no person's name."""

import re
import time
from dataclasses import dataclass, replace
from sqlite3 import Connection
from typing import Literal

import structlog

from depthid.store.database import Database
from depthid.store.errors import StorageError

LOCAL = "(local)"  # a command or a script on the service's own machine; no token's name has brackets

Action = Literal[
    "person.enrol",
    "person.rename",
    "person.profile",
    "person.forget",
    "person.export",
    "sample.move",
    "sample.remove",
    "track.correct",
    "history.export",
    "sensor.pause",
    "sensor.resume",
    "sensor.ignore",
    "sensor.review",
    "sensor.place",
    "sensor.room",
    "sensor.remove",
    "zone.save",
    "zone.remove",
    "plan.save",
    "plan.remove",
    "rule.save",
    "rule.remove",
    "alert.acknowledge",
    "site.arm",
    "site.disarm",
    "site.time_zone",
    "token.create",
    "token.revoke",
    "database.backup",
    "database.restore",
]


@dataclass(frozen=True, slots=True)
class Entry:
    audit_id: int
    time_s: float
    actor: str
    action: str
    person_id: str | None
    detail: str | None
    person: str | None  # today's name; None once erased


def record(
    connection: Connection, actor: str, action: Action, person_id: str | None = None, detail: str | None = None
) -> None:
    values = (time.time(), actor, action, person_id, detail)
    connection.execute("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?)", values)


def record_reading(
    database: Database, actor: str, action: Action, person_id: str | None = None, detail: str | None = None
) -> None:
    """For taking data out, which must go on working when the disk is full. The log then has the entry instead."""
    try:
        with database.write() as connection:
            record(connection, actor, action, person_id, detail)
    except StorageError as error:
        structlog.get_logger().warning("not in the audit trail", action=action, actor=actor, cause=str(error))


def erased_people(connection: Connection) -> set[str]:
    """The ids of those whom an operator has erased."""
    return {row[0] for row in connection.execute("SELECT person_id FROM audit WHERE action = 'person.forget'")}


def read_audit(
    connection: Connection, limit: int = -1, before_id: int | None = None, person_id: str | None = None
) -> list[Entry]:
    """Newest first."""
    rows = connection.execute(
        "SELECT audit.*, name FROM audit LEFT JOIN people USING (person_id)"
        " WHERE audit_id < coalesce(?1, 1 << 62) AND (?2 IS NULL OR person_id = ?2) ORDER BY audit_id DESC LIMIT ?3",
        (before_id, person_id, limit),
    )
    named = connection.execute(
        "SELECT 'zone', zone_id, name FROM zones UNION ALL SELECT 'rule', rule_id, name FROM rules"
    )
    names = {f"{kind} {id_}": f"{kind} {name}" for kind, id_, name in named}
    return [_with_names(Entry(*row), names) for row in rows]


def _with_names(entry: Entry, names: dict[str, str]) -> Entry:
    """A zone or a rule may be called after someone, so the trail keeps only its id."""
    if entry.detail is None or not entry.action.startswith(("zone.", "rule.", "alert.", "history.")):
        return entry
    detail = re.sub(r"(zone|rule) [0-9]+", lambda found: names.get(found[0], found[0]), entry.detail)
    return replace(entry, detail=detail)


def expire_audit(connection: Connection, before_s: float) -> None:
    connection.execute("DELETE FROM audit WHERE time_s < ?", (before_s,))
