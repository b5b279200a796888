"""Rules, and whom they notify. Only `recipient_url` reads a notification URL back."""

from collections import defaultdict
from dataclasses import dataclass, replace
from sqlite3 import Connection

import msgspec

from depthid.domain.errors import NotFoundError
from depthid.domain.rule import Rule


@dataclass(frozen=True, slots=True)
class StoredRule:
    rule: Rule
    name: str
    enabled: bool
    repeat_s: float  # 0 for never
    keeps_clip: bool


@dataclass(frozen=True, slots=True)
class Recipient:
    recipient_id: int
    service: str


MQTT = Recipient(0, "MQTT")


def read_rules(connection: Connection) -> dict[int, StoredRule]:
    rules = {}
    for row in connection.execute("SELECT * FROM rules WHERE NOT removed ORDER BY rule_id"):
        terms = msgspec.json.decode(row["terms"], type=Rule)
        rule = replace(terms, rule_id=row["rule_id"], person_id=row["person_id"], in_force_s=row["in_force_s"])
        stored = StoredRule(rule, row["name"], bool(row["enabled"]), row["repeat_s"], bool(row["keeps_clip"]))
        rules[rule.rule_id] = stored
    return rules


def require_rule(connection: Connection, rule_id: int) -> StoredRule:
    if stored := read_rules(connection).get(rule_id):
        return stored
    raise NotFoundError(f"there is no rule {rule_id}")


def save_rule(connection: Connection, stored: StoredRule) -> int:
    """A new one has the id 0. Returns its id."""
    rule = stored.rule
    terms = msgspec.json.encode(replace(rule, rule_id=0, person_id=None, in_force_s=0)).decode()
    handling = (stored.enabled, stored.repeat_s, stored.keeps_clip)
    rows = connection.execute(
        "INSERT INTO rules VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, 0) ON CONFLICT DO UPDATE SET name = ?2,"
        " person_id = ?3, terms = ?4, in_force_s = ?5, enabled = ?6, repeat_s = ?7, keeps_clip = ?8 RETURNING rule_id",
        (rule.rule_id or None, stored.name, rule.person_id, terms, rule.in_force_s, *handling),
    ).fetchall()
    return int(rows[0][0])


def remove_rule(connection: Connection, rule_id: int) -> None:
    connection.execute("UPDATE rules SET removed = 1, enabled = 0 WHERE rule_id = ?", (rule_id,))


def expire_rules(connection: Connection) -> None:
    """Removed ones, once their last alert has expired."""
    connection.execute(
        "DELETE FROM rules WHERE removed AND NOT EXISTS (SELECT 1 FROM alerts WHERE rule_id = rules.rule_id)"
    )


def read_recipients(connection: Connection) -> dict[int, list[Recipient]]:
    """By rule; empty for one that has none."""
    recipients = defaultdict(list)
    for rule_id, *recipient in connection.execute("SELECT rule_id, recipient_id, service FROM recipients ORDER BY 2"):
        recipients[rule_id].append(Recipient(*recipient))
    return recipients


def recipient_url(connection: Connection, recipient_id: int) -> str | None:
    rows = connection.execute("SELECT url FROM recipients WHERE recipient_id = ?", (recipient_id,)).fetchall()
    return rows[0][0] if rows else None


def add_recipient(connection: Connection, rule_id: int, service: str, url: str) -> int:
    """Returns its id, which is the old one if the rule has this URL already."""
    same = connection.execute("SELECT recipient_id FROM recipients WHERE rule_id = ? AND url = ?", (rule_id, url))
    adding = "INSERT INTO recipients VALUES (NULL, ?, ?, ?) RETURNING recipient_id"
    return int((same.fetchall() or connection.execute(adding, (rule_id, service, url)).fetchall())[0][0])


def remove_recipient(connection: Connection, recipient_id: int) -> None:
    connection.execute("DELETE FROM recipients WHERE recipient_id = ?", (recipient_id,))
