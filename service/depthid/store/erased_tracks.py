"""The tracks of people who are being erased. A backup may have been made before anyone knew whose they were."""

import json
from collections.abc import Collection
from sqlite3 import Connection

from depthid.domain.events import EventType

Track = tuple[int, str]  # its number and its sensor

_MARK = "tracks of "
_THEIRS = "(track, sensor) IN (SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?))"
# Each of these is by the table that it needs, which a database of an earlier format may lack.
_FINDING = {
    "events": "SELECT track, sensor FROM events WHERE person_id = ? AND NOT mistaken"
    f" AND type IN ('{EventType.PERSON_IDENTIFIED}', '{EventType.TRACK_ENDED}')",
    "visits": "SELECT track, sensor FROM visits JOIN visit_tracks USING (visit_id) WHERE person_id = ?",
}
_DELETING = {
    "events": f"DELETE FROM events WHERE +person_id IS NULL AND {_THEIRS}",
    "visits": "DELETE FROM visits WHERE +person_id IS NULL AND visit_id IN"
    f" (SELECT visit_id FROM visit_tracks WHERE {_THEIRS})",
    "alerts": f"DELETE FROM alerts WHERE {_THEIRS}",
    "clips": "DELETE FROM clip_bodies WHERE rowid IN"
    f" (SELECT clip_bodies.rowid FROM clip_bodies JOIN clips USING (alert_id) WHERE {_THEIRS})",
}


def note_tracks(connection: Connection, person_id: str) -> None:
    """Call this before the person's rows go."""
    tracks = json.dumps(list(_tracks_of(connection, person_id)))
    connection.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", (_MARK + person_id, tracks))


def noted_tracks(connection: Connection, person_id: str) -> set[Track]:
    rows = connection.execute("SELECT value FROM marks WHERE key = ?", (_MARK + person_id,)).fetchall()
    return {(track, sensor) for (tracks,) in rows for track, sensor in json.loads(tracks)}


def drop_finished_notes(connection: Connection) -> None:
    query = "DELETE FROM marks WHERE key GLOB ?1 || '*' AND key NOT IN (SELECT ?1 || person_id FROM erasures)"
    connection.execute(query, (_MARK,))


def erase_from_copy(copy: Connection, person_id: str, noted: Collection[Track]) -> None:
    """The person, these tracks and those that the copy itself takes for theirs. It may be of any format."""
    tracks, tables = json.dumps([*noted, *_tracks_of(copy, person_id)]), _tables(copy)
    for table in _DELETING.keys() & tables:
        copy.execute(_DELETING[table], (tracks,))
    copy.execute("DELETE FROM people WHERE person_id = ?", (person_id,))  # all that has their id goes with it


def _tracks_of(connection: Connection, person_id: str) -> set[Track]:
    queries = (_FINDING[table] for table in _FINDING.keys() & _tables(connection))
    return {(track, sensor) for query in queries for track, sensor in connection.execute(query, (person_id,))}


def _tables(connection: Connection) -> set[str]:
    return {name for (name,) in connection.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")}
