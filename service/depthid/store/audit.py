"""Who changed or took out what. An entry is written in the same transaction as its deed, and holds no person's name."""

import time
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Literal

LOCAL = "(local)"  # a command or a script on the service's own machine; no token's name has brackets

Action = Literal[
    "person.enrol",
    "person.rename",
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
    "sensor.remove",
    "zone.save",
    "zone.remove",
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


def read_audit(
    connection: Connection, limit: int = -1, before_id: int | None = None, person_id: str | None = None
) -> list[Entry]:
    """Newest first."""
    rows = connection.execute(
        "SELECT audit.*, name FROM audit LEFT JOIN people USING (person_id)"
        " WHERE audit_id < coalesce(?1, 1 << 62) AND (?2 IS NULL OR person_id = ?2) ORDER BY audit_id DESC LIMIT ?3",
        (before_id, person_id, limit),
    )
    return [Entry(*row) for row in rows]


def expire_audit(connection: Connection, before_s: float) -> None:
    connection.execute("DELETE FROM audit WHERE time_s < ?", (before_s,))
