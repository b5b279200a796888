"""The outbox: a row for each alert and recipient, which stays due until the recipient has taken it."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from sqlite3 import Connection

from depthid.store.rules import MQTT, Recipient


@dataclass(frozen=True, slots=True)
class StoredDelivery:
    alert_id: int
    recipient_id: int
    service: str
    is_due: bool
    failures: int
    error: str | None
    delivered_s: float | None


def make_due(connection: Connection, alert_id: int, recipients: Iterable[Recipient]) -> None:
    connection.executemany(
        "INSERT INTO deliveries (alert_id, recipient_id, service) VALUES (?, ?, ?)"
        " ON CONFLICT DO UPDATE SET is_due = 1",
        ((alert_id, each.recipient_id, each.service) for each in recipients),
    )


def waiting_recipients(connection: Connection) -> dict[int, bool]:
    """By recipient: whether it has a delivery that has not been tried yet."""
    query = "SELECT recipient_id, min(failures) = 0 FROM deliveries WHERE is_due GROUP BY recipient_id"
    return {recipient_id: bool(is_untried) for recipient_id, is_untried in connection.execute(query)}


def next_due(connection: Connection, recipient_id: int) -> StoredDelivery | None:
    """Those that have failed least come first, so that one message which is always refused holds up no other."""
    query = "SELECT * FROM deliveries WHERE is_due AND recipient_id = ? ORDER BY failures, alert_id LIMIT 1"
    return next((StoredDelivery(*row) for row in connection.execute(query, (recipient_id,)).fetchall()), None)


def note_delivered(connection: Connection, delivery: StoredDelivery, now_s: float) -> None:
    connection.execute(
        "UPDATE deliveries SET is_due = 0, failures = 0, error = NULL, delivered_s = ?"
        " WHERE alert_id = ? AND recipient_id = ?",
        (now_s, delivery.alert_id, delivery.recipient_id),
    )


def note_failure(connection: Connection, delivery: StoredDelivery, error: str) -> None:
    connection.execute(
        "UPDATE deliveries SET failures = failures + 1, error = ? WHERE alert_id = ? AND recipient_id = ?",
        (error, delivery.alert_id, delivery.recipient_id),
    )


def cancel_repeats(connection: Connection, alert_id: int) -> None:
    """Whoever has never had it still gets it."""
    connection.execute("UPDATE deliveries SET is_due = 0 WHERE alert_id = ? AND delivered_s IS NOT NULL", (alert_id,))


def cancel_all(connection: Connection, recipient_id: int) -> None:
    connection.execute("UPDATE deliveries SET is_due = 0 WHERE is_due AND recipient_id = ?", (recipient_id,))


def cancel_for_rule(connection: Connection, rule_id: int) -> None:
    query = (
        "UPDATE deliveries SET is_due = 0 WHERE is_due AND alert_id IN (SELECT alert_id FROM alerts WHERE rule_id = ?)"
    )
    connection.execute(query, (rule_id,))


def deliveries_of(connection: Connection, alert_ids: Collection[int]) -> dict[int, list[StoredDelivery]]:
    """By alert, with MQTT last; empty for one that has none."""
    query = "SELECT * FROM deliveries WHERE alert_id IN (SELECT value FROM json_each(?)) ORDER BY recipient_id = ?, 2"
    deliveries = defaultdict(list)
    for row in connection.execute(query, (json.dumps(list(alert_ids)), MQTT.recipient_id)):
        deliveries[row["alert_id"]].append(StoredDelivery(*row))
    return deliveries


def count_failing(connection: Connection) -> int:
    return int(connection.execute("SELECT count(*) FROM deliveries WHERE is_due AND failures").fetchall()[0][0])
