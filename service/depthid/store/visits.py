"""Visits, with their stays and tracks. Their times are Unix seconds."""

import json
import time
from collections.abc import Collection, Iterable
from sqlite3 import Connection

from depthid.domain.identity import State
from depthid.domain.visits import Stay, Visit
from depthid.store.events import recorded_through_s
from depthid.store.times import to_ms, to_s

FIRST_SITE_ID = 10**12  # lower ids are for visits that an upgrade or a correction has made
EXPIRY_BATCH = 500  # visits for each transaction, so that new events never wait long


def save_visits(
    connection: Connection, visits: Iterable[Visit], dropped_ids: Iterable[int] = (), expired_before_s: float = 0
) -> None:
    """Each replaces the one with its id. That of someone who has been erased meanwhile is dropped."""
    enrolled = {None, *(person_id for (person_id,) in connection.execute("SELECT person_id FROM people"))}
    dropped = list(dropped_ids)
    for visit in visits:
        if visit.person_id in enrolled:
            _save(connection, visit, expired_before_s)
        else:
            dropped.append(visit.visit_id)
    connection.executemany("DELETE FROM visits WHERE visit_id = ?", ((visit_id,) for visit_id in dropped))


def close_visits(connection: Connection, but: Collection[int]) -> None:
    """End at their last sighting the open visits that the site does not know of, such as those of a backup."""
    closed = connection.execute(
        "UPDATE visits INDEXED BY open_visits SET is_open = 0"
        " WHERE is_open AND visit_id NOT IN (SELECT value FROM json_each(?)) RETURNING seen_ms, visit_id",
        (json.dumps(list(but)),),
    ).fetchall()
    connection.executemany(
        "UPDATE stays SET ended_ms = max(began_ms, ?) WHERE visit_id = ? AND ended_ms IS NULL", closed
    )


def first_free_id(connection: Connection) -> int:
    """For the site's subjects and visits. Counting from the clock keeps them clear of those in any backup."""
    highest = connection.execute("SELECT max(visit_id) FROM visits").fetchall()[0][0] or 0
    return 1 + max(FIRST_SITE_ID, highest, to_ms(max(time.time(), recorded_through_s(connection) or 0)))


def spare_id(connection: Connection) -> int:
    """For a visit that the site has not made."""
    query = "SELECT max(visit_id) FROM visits WHERE visit_id < ?"
    return 1 + int(connection.execute(query, (FIRST_SITE_ID,)).fetchall()[0][0] or 0)


def read_visit(connection: Connection, visit_id: int | None) -> Visit | None:
    rows = connection.execute("SELECT * FROM visits WHERE visit_id = ?", (visit_id,)).fetchall()
    if not rows:
        return None
    visit_id, person_id, state, began_ms, seen_ms, is_open, corrected = rows[0]
    stays = connection.execute("SELECT * FROM stays WHERE visit_id = ? ORDER BY number", (visit_id,))
    tracks = connection.execute("SELECT sensor, track FROM visit_tracks WHERE visit_id = ?", (visit_id,))
    return Visit(
        visit_id=rows[0]["visit_id"],
        state=State(state),
        person_id=person_id,
        began_s=began_ms / 1000,
        ended_s=None if is_open else seen_ms / 1000,
        seen_s=seen_ms / 1000,
        stays=tuple(Stay(sensor, zone, from_ms / 1000, to_s(end_ms)) for _, _, sensor, zone, from_ms, end_ms in stays),
        tracks=tuple((sensor, track) for sensor, track in tracks),
        corrected=bool(corrected),
    )


def latest_visit(connection: Connection, person_id: str) -> Visit | None:
    """The one in which they were last seen. A correction can put a visit inside another, so a few are compared."""
    latest = "SELECT visit_id, seen_ms FROM visits WHERE person_id = ? ORDER BY began_ms DESC LIMIT 8"
    rows = connection.execute(f"SELECT visit_id FROM ({latest}) ORDER BY seen_ms DESC", (person_id,)).fetchall()
    return read_visit(connection, rows[0][0]) if rows else None


def expire_visits(connection: Connection, before_s: float) -> int:
    """Delete one batch of old visits, and say how many that was. One that goes on for longer loses its old stays."""
    before = {"before_ms": to_ms(before_s), "batch": EXPIRY_BATCH}
    begun = "SELECT visit_id FROM visits WHERE began_ms < :before_ms"
    deleted = connection.execute(
        f"DELETE FROM visits WHERE visit_id IN ({begun} AND seen_ms < :before_ms LIMIT :batch)", before
    ).rowcount
    if deleted < EXPIRY_BATCH:
        connection.execute(f"DELETE FROM stays WHERE visit_id IN ({begun}) AND ended_ms < :before_ms", before)
    return deleted


def _save(connection: Connection, visit: Visit, expired_before_s: float) -> None:
    visit_id, is_open = visit.visit_id, visit.ended_s is None
    seen_s = visit.seen_s if visit.ended_s is None else visit.ended_s
    connection.execute(
        "INSERT INTO visits VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE"
        " SET person_id = ?2, state = ?3, began_ms = ?4, seen_ms = ?5, is_open = ?6, corrected = ?7",
        (visit_id, visit.person_id, visit.state, to_ms(visit.began_s), to_ms(seen_s), is_open, visit.corrected),
    )
    # A day's visit is saved every few seconds, so only the stays that differ are written.
    connection.executemany(
        "INSERT INTO stays VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE"
        " SET sensor = ?3, zone_id = ?4, began_ms = ?5, ended_ms = ?6"
        " WHERE (sensor, zone_id, began_ms, ended_ms) IS NOT (?3, ?4, ?5, ?6)",
        (
            (visit_id, number, stay.sensor, stay.zone_id, to_ms(stay.began_s), stay.ended_s and to_ms(stay.ended_s))
            for number, stay in enumerate(visit.stays)
            if stay.ended_s is None or stay.ended_s >= expired_before_s
        ),
    )
    connection.execute("DELETE FROM stays WHERE visit_id = ? AND number >= ?", (visit_id, len(visit.stays)))
    saved = connection.execute("SELECT sensor, track FROM visit_tracks WHERE visit_id = ?", (visit_id,))
    before, now = {(visit_id, *row) for row in saved}, {(visit_id, *track) for track in visit.tracks}
    connection.executemany("DELETE FROM visit_tracks WHERE (visit_id, sensor, track) = (?, ?, ?)", before - now)
    connection.executemany("INSERT INTO visit_tracks VALUES (?, ?, ?)", now - before)
