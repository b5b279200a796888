"""History as CSV."""

import csv
import io
from collections.abc import Iterable, Iterator

from depthid import schemas
from depthid.store import audit, history
from depthid.store.database import Database

PAGE = 1000  # events for each read, so that a slow download holds no snapshot of the database open
FORMULA_STARTS = ("=", "+", "-", "@")


def export_history(database: Database, actor: str, search: history.Search) -> Iterator[bytes]:
    """CSV in UTF-8, newest first. It is audited before the first byte is read."""
    with database.write() as connection:
        audit.record(connection, actor, "history.export", search.person_id)
    return history_csv(database, search)


def history_csv(database: Database, search: history.Search) -> Iterator[bytes]:
    yield _csv([schemas.Event.model_fields]).encode("utf-8-sig")  # without the mark, Excel garbles accents
    before = None
    while True:
        with database.read() as connection:
            page = history.search_events(connection, search, PAGE, before)
        if not page:
            return
        yield _csv(schemas.Event.of(each).model_dump(mode="json").values() for each in page).encode()
        before = page[-1].place


def _csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_as_text, row) for row in rows)
    return text.getvalue()


def _as_text(cell: object) -> object:
    """A spreadsheet would run a cell that looks like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell
