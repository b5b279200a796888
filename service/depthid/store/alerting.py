"""What holds for all rules: arming, the time zone, and how far the judge has got."""

from collections import defaultdict
from dataclasses import dataclass
from sqlite3 import Connection
from zoneinfo import ZoneInfo

import msgspec

from depthid.site.alerts.notes import Note, Notes


@dataclass(frozen=True, slots=True)
class Arming:
    is_armed: bool
    changed_s: float | None
    changed_by: str | None


def read_arming(connection: Connection) -> Arming:
    is_armed, changed_s, changed_by = connection.execute("SELECT * FROM arming").fetchall()[0]
    return Arming(bool(is_armed), changed_s, changed_by)


def save_arming(connection: Connection, arming: Arming) -> None:
    values = (arming.is_armed, arming.changed_s, arming.changed_by)
    connection.execute("UPDATE arming SET is_armed = ?, changed_s = ?, changed_by = ?", values)


def read_time_zone(connection: Connection) -> ZoneInfo | None:
    """None for the machine's."""
    name = connection.execute("SELECT time_zone FROM alerting").fetchall()[0][0]
    return ZoneInfo(name) if name else None


def save_time_zone(connection: Connection, name: str | None) -> None:
    connection.execute("UPDATE alerting SET time_zone = ?", (name,))


def judged_event_id(connection: Connection) -> int:
    return int(connection.execute("SELECT judged_event_id FROM alerting").fetchall()[0][0])


def save_judged_event_id(connection: Connection, event_id: int) -> None:
    connection.execute("UPDATE alerting SET judged_event_id = ?", (event_id,))


def read_notes(connection: Connection) -> dict[int, dict[str, Note]]:
    """By rule; empty for one that has none."""
    notes: dict[int, dict[str, Note]] = defaultdict(dict)
    for rule_id, key, note in connection.execute("SELECT rule_id, key, note FROM rule_notes"):
        notes[rule_id][key] = msgspec.json.decode(note, type=Note)
    return notes


def save_notes(connection: Connection, rule_id: int, notes: Notes) -> None:
    connection.execute("DELETE FROM rule_notes WHERE rule_id = ?", (rule_id,))
    connection.executemany(
        "INSERT INTO rule_notes VALUES (?, ?, ?, ?)",
        ((rule_id, key, note.concern.person_id, msgspec.json.encode(note).decode()) for key, note in notes.items()),
    )


def settle_restored(connection: Connection, now_s: float) -> None:
    """A backup's alerts are history: none is sent or repeated, and its rules count from now."""
    connection.execute("UPDATE main.deliveries SET is_due = 0 WHERE is_due")
    connection.execute("UPDATE main.alerts SET told_s = NULL")
    connection.execute("UPDATE main.rules SET in_force_s = ?", (now_s,))
    connection.execute("DELETE FROM main.rule_notes")
    connection.execute(
        "UPDATE main.alerting SET judged_event_id = (SELECT coalesce(max(event_id), 0) FROM main.events)"
    )
