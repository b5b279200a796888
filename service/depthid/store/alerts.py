"""Alerts. They are read with today's names."""

import json
import math
from collections.abc import Collection, Sequence
from dataclasses import astuple, dataclass
from sqlite3 import Connection, Row

from depthid.domain.alert import Alert, AlertConcern
from depthid.domain.errors import NotFoundError
from depthid.domain.rule import When

EXPIRY_BATCH = 200

_SELECT = (
    "SELECT alerts.*, rules.name AS rule, EXISTS (SELECT 1 FROM clips WHERE alert_id = alerts.alert_id) AS has_clip,"
    " (SELECT visits.person_id FROM visit_tracks JOIN visits USING (visit_id)"
    "  WHERE track = alerts.track AND sensor = alerts.sensor AND began_ms <= 1000 * alerts.time_s + 1"
    "  ORDER BY began_ms DESC LIMIT 1) AS visit_person_id"
    " FROM alerts LEFT JOIN rules USING (rule_id)"
)
# Alerts that share this are about the same thing, and one reminder does for them all. Two rooms' falls never are.
_MATTER = f"rule_id, alerts.person_id, iif(kind IN ('{When.SENSOR_DOWN}', '{When.ON_FLOOR}'), sensor, NULL)"
_LIKE_THIS = f"acknowledged_s IS NULL AND ({_MATTER}) IS (SELECT {_MATTER} FROM alerts WHERE alert_id = :alert_id)"


@dataclass(frozen=True, slots=True)
class StoredAlert:
    alert_id: int
    alert: Alert
    rule: str | None
    visit_person_id: str | None  # whom the history now takes the body for
    repeats: int
    acknowledged_s: float | None
    acknowledged_by: str | None
    has_clip: bool


@dataclass(frozen=True, slots=True)
class AlertSearch:
    is_acknowledged: bool | None = None
    rule_id: int | None = None
    person_id: str | None = None
    since_s: float | None = None
    until_s: float | None = None  # exclusive


def add_alert(connection: Connection, alert: Alert, now_s: float) -> int:
    """Ids rise with the clock, so that not even a site that is rebuilt from a backup gives one out again."""
    last = connection.execute("SELECT seq FROM sqlite_sequence WHERE name = 'alerts'").fetchall()
    alert_id = max(int(now_s), int(last[0][0]) + 1 if last else 1)
    about = (alert.rule_id, alert.when, alert.time_s, alert.began_s, *astuple(alert.concern), alert.is_unsure)
    connection.execute(
        f"INSERT INTO alerts VALUES (?{', ?' * len(about)}, 0, ?, NULL, NULL)", (alert_id, *about, now_s)
    )
    return alert_id


def get_alert(connection: Connection, alert_id: int) -> StoredAlert:
    for row in connection.execute(f"{_SELECT} WHERE alert_id = ?", (alert_id,)).fetchall():
        return _stored(row)
    raise NotFoundError(f"there is no alert {alert_id}")


def search_alerts(
    connection: Connection, search: AlertSearch, limit: int = -1, before: tuple[float, int] | None = None
) -> list[StoredAlert]:
    """Newest first. The next page is `before` the last one's time and id."""
    filters = {
        "(acknowledged_s IS NOT NULL) = ?": search.is_acknowledged,
        "rule_id = ?": search.rule_id,
        "alerts.person_id = ?": search.person_id,
        "time_s >= ?": search.since_s,
        "time_s < ?": search.until_s,
    }
    given = {condition: value for condition, value in filters.items() if value is not None}
    conditions = " AND ".join([*given, "(time_s, alert_id) < (?, ?)"])
    query = f"{_SELECT} WHERE {conditions} ORDER BY time_s DESC, alert_id DESC LIMIT ?"
    return [_stored(row) for row in connection.execute(query, (*given.values(), *(before or (math.inf, 0)), limit))]


def alerts_about(connection: Connection, person_id: str) -> list[StoredAlert]:
    """Also those from when the body had no name, or a wrong one."""
    query = f"SELECT * FROM ({_SELECT}) WHERE ? IN (person_id, visit_person_id) ORDER BY alert_id"
    return [_stored(row) for row in connection.execute(query, (person_id,))]


def count_open(connection: Connection) -> int:
    return int(connection.execute("SELECT count(*) FROM alerts WHERE acknowledged_s IS NULL").fetchall()[0][0])


def count_open_before(connection: Connection, alert_id: int) -> int:
    """About the same thing."""
    query = f"SELECT count(*) FROM alerts WHERE {_LIKE_THIS} AND alert_id < :alert_id"
    return int(connection.execute(query, {"alert_id": alert_id}).fetchall()[0][0])


def acknowledge(connection: Connection, alert_id: int, actor: str, now_s: float) -> None:
    """Whoever works through a list is not reminded of the next in it at once."""
    values = {"alert_id": alert_id, "actor": actor, "now_s": now_s}
    connection.execute(
        f"UPDATE alerts SET told_s = :now_s WHERE alert_id = (SELECT max(alert_id) FROM alerts WHERE {_LIKE_THIS}"
        " AND alert_id < :alert_id) AND told_s IS NOT NULL",
        values,
    )
    connection.execute(
        "UPDATE alerts SET acknowledged_s = :now_s, acknowledged_by = :actor WHERE alert_id = :alert_id", values
    )


def due_repeats(connection: Connection, now_s: float) -> list[tuple[int, int]]:
    """Alerts, each with its rule. Of those about the same thing, it is the newest that is repeated."""
    rows = connection.execute(
        "SELECT max(alert_id), rule_id FROM alerts JOIN rules USING (rule_id)"
        " WHERE acknowledged_s IS NULL AND told_s IS NOT NULL AND enabled AND repeat_s > 0"
        f" GROUP BY {_MATTER} HAVING abs(? - told_s) >= repeat_s",  # abs, for a clock that was set back
        (now_s,),
    )
    return [(alert_id, rule_id) for alert_id, rule_id in rows]


def note_repeat(connection: Connection, alert_id: int, now_s: float) -> None:
    connection.execute("UPDATE alerts SET repeats = repeats + 1, told_s = ? WHERE alert_id = ?", (now_s, alert_id))


def expire_alerts(connection: Connection, before_s: float) -> int:
    """Delete one batch of old alerts, and say how many that was."""
    old = "SELECT alert_id FROM alerts WHERE time_s < ? LIMIT ?"
    return connection.execute(f"DELETE FROM alerts WHERE alert_id IN ({old})", (before_s, EXPIRY_BATCH)).rowcount


def erase_tracks(connection: Connection, tracks: Collection[Sequence[int | str]]) -> None:
    """These, each a number and its sensor, are of someone who is being erased. What has their name goes with them."""
    theirs = "SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?)"
    values = (json.dumps([list(track) for track in tracks]),)
    # A track may have passed from one body to another. An alert stays if the history agrees that it is the other's.
    doubtful = f"SELECT alert_id FROM ({_SELECT}) WHERE (track, sensor) IN ({theirs})"
    doubtful += " AND (person_id IS NULL OR person_id IS NOT visit_person_id)"
    connection.execute(f"DELETE FROM alerts WHERE alert_id IN ({doubtful})", values)
    connection.execute(
        "DELETE FROM clip_bodies WHERE rowid IN"
        f" (SELECT clip_bodies.rowid FROM clip_bodies JOIN clips USING (alert_id) WHERE (track, sensor) IN ({theirs}))",
        values,
    )


def _stored(row: Row) -> StoredAlert:
    concern = AlertConcern(*(row[column] for column in ("person_id", "subject", "sensor", "track", "zone_id", "count")))
    alert = Alert(row["rule_id"], When(row["kind"]), row["time_s"], row["began_s"], concern, bool(row["is_unsure"]))
    answer = (row["repeats"], row["acknowledged_s"], row["acknowledged_by"])
    return StoredAlert(row["alert_id"], alert, row["rule"], row["visit_person_id"], *answer, bool(row["has_clip"]))
