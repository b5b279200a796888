"""History and visits as CSV, in UTF-8 and newest first. Blind time has rows of its own, so that no filter hides it."""

import csv
import heapq
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import Any

from pydantic_core import to_jsonable_python

from depthid import schemas
from depthid.history.blind import blind_for_events
from depthid.history.labels import read_labels
from depthid.history.visits import bearing_blind, page_of_visits
from depthid.store import audit, history
from depthid.store.claim import is_served
from depthid.store.database import Database
from depthid.store.visit_search import VisitSearch

PAGE = 1000  # rows for each read, so that a slow download holds no snapshot of the database open
FORMULA_STARTS = ("=", "+", "-", "@")
VISIT_COLUMNS = (
    *("kind", "visit_id", "person", "person_id", "state", "room", "zone"),
    *("began", "ended", "seconds", "blind_seconds", "corrected", "reason"),
)

Row = Mapping[str, Any]


def export_history(database: Database, actor: str, search: history.Search) -> Iterator[bytes]:
    """It is audited before the first byte is read."""
    sensors = None if search.sensor is None else [search.sensor]
    detail = _in_words("events", sensors, search.zone_id, search.since_s, search.until_s, search.person_id)
    audit.record_reading(database, actor, "history.export", search.person_id, detail)
    # Without a filter, the outages' own events are there. With types, those are all that is wanted.
    return history_csv(database, search, with_blind=not search.types and search != history.Search())


def export_visits(database: Database, actor: str, search: VisitSearch) -> Iterator[bytes]:
    """It is audited before the first byte is read."""
    window = search.window
    detail = _in_words("visits", search.sensors, search.zone_id, window.since_s, window.until_s, search.person_id)
    audit.record_reading(database, actor, "history.export", search.person_id, detail)
    return visits_csv(database, search)


def history_csv(database: Database, search: history.Search, with_blind: bool = False) -> Iterator[bytes]:
    def events() -> Iterator[Row]:
        before = None
        while True:
            with database.read() as connection:
                page = history.search_events(connection, search, PAGE, before)
            if not page:
                return
            yield from (schemas.Event.of(each).model_dump() for each in page)
            before = page[-1].place

    with database.read() as connection:
        blind = blind_for_events(connection, search, is_served(database.path.parent)) if with_blind else []
    now = schemas.now()
    rows = [
        {"id": 0, "type": "blind", "time": each.ended or now, "since": each.began, "sensor": each.sensor}
        | {"reason": each.reason, "mistaken": False}
        for each in blind
    ]
    rows.sort(key=_time, reverse=True)
    return _csv(tuple(schemas.Event.model_fields), heapq.merge(events(), rows, key=_time, reverse=True))


def visits_csv(database: Database, search: VisitSearch) -> Iterator[bytes]:
    """A row for each visit, followed by one for its time in each room and zone."""

    def visits() -> Iterator[list[Row]]:
        before = None
        while True:
            with database.read() as connection:
                page, before = page_of_visits(connection, search, read_labels(connection), PAGE, before)
            yield from (_visit_rows(schemas.Visit.model_validate(each)) for each in page)
            if before is None:
                return

    with database.read() as connection:
        blind = bearing_blind(connection, search, read_labels(connection), is_served(database.path.parent))
    groups = heapq.merge(visits(), map(_blind_rows, blind), key=lambda rows: rows[0]["began"], reverse=True)
    return _csv(VISIT_COLUMNS, (row for rows in groups for row in rows))


def _visit_rows(visit: schemas.Visit) -> list[Row]:
    whose = visit.model_dump(include={"visit_id", "person", "person_id", "state", "began", "ended", "corrected"})
    return [
        whose | {"kind": "visit", "seconds": visit.seconds, "blind_seconds": visit.blind_seconds},
        *(whose | {"kind": "room", "room": each.room, "seconds": each.seconds} for each in visit.rooms),
        *(whose | {"kind": "zone", "zone": each.zone, "seconds": each.seconds} for each in visit.zones),
    ]


def _blind_rows(blind: schemas.Blind) -> list[Row]:
    seconds = round(((blind.ended or schemas.now()) - blind.began).total_seconds(), 3)
    return [{"kind": "blind", "blind_seconds": seconds, **blind.model_dump(exclude={"sensor"})}]


def _time(row: Row) -> datetime:
    time: datetime = row["time"]
    return time


def _in_words(
    what: str,
    sensors: Iterable[str] | None,
    zone_id: int | None,
    since_s: float | None,
    until_s: float | None,
    person_id: str | None,
) -> str:
    """For the audit trail, which names the person and the zone when it is read."""
    words = [what if person_id else f"everyone's {what}"]
    words += [] if sensors is None else ["from some of the sensors"]  # a filter is any text, even a name
    words += [] if zone_id is None else [f"in the zone {zone_id}"]
    edges = {"since": since_s, "until": until_s}
    words += [f"{edge} {schemas.utc(at_s):%Y-%m-%d %H:%M} UTC" for edge, at_s in edges.items() if at_s is not None]
    return ", ".join(words)


def _csv(columns: Sequence[str], rows: Iterator[Row]) -> Iterator[bytes]:
    yield _lines([columns]).encode("utf-8-sig")  # without the mark, Excel garbles accents
    while page := list(islice(rows, PAGE)):
        yield _lines(map(to_jsonable_python(row).get, columns) for row in page).encode()


def _lines(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_as_text, row) for row in rows)
    return text.getvalue()


def _as_text(cell: object) -> object:
    """A spreadsheet would run a cell that looks like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell
