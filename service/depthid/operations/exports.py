"""Taking data out: history as CSV, and all that is kept of one person."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

import cv2
import msgspec
import numpy as np

from depthid.domain.observation import Patch
from depthid.operations import views
from depthid.operations.people import require_person
from depthid.store import audit, history, samples
from depthid.store.database import Database

EXPORT_FORMAT = 1
PAGE = 1000  # events for each read, so that a slow download holds no snapshot of the database open
FORMULA_STARTS = ("=", "+", "-", "@")


def export_history(database: Database, actor: str, search: history.Search) -> Iterator[bytes]:
    """CSV in UTF-8, newest first. It is audited before the first byte is read."""
    with database.write() as connection:
        audit.record(connection, actor, "history.export", search.person_id)
    return _history_csv(database, search)


def export_person(database: Database, actor: str, person_id: str, target: IO[bytes]) -> None:
    """Write a zip archive. No path in it holds the name."""
    with database.write() as connection:
        person = require_person(connection, person_id)
        audit.record(connection, actor, "person.export", person_id)
        stored = samples.list_samples(connection, person_id)
        entries = audit.read_audit(connection, person_id=person_id)
    about = {
        "format": EXPORT_FORMAT,
        "person_id": person_id,
        "name": person.name,
        "created_at": views.utc(person.created_at_s),
        "samples": [views.Sample.of(sample).model_dump() for sample in stored],
        "audit": [views.AuditEntry.of(entry).model_dump() for entry in entries],
    }
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("person.json", _json(about))
        with archive.open("history.csv", "w") as file:
            file.writelines(_history_csv(database, history.Search(person_id=person_id)))
        for sample in stored:
            with database.read() as connection:
                patches = samples.read_patches(connection, sample.sample_id)
            _add_sample(archive, f"samples/{sample.sample_id}", patches)


def _add_sample(archive: zipfile.ZipFile, folder: str, patches: Sequence[Patch]) -> None:
    frames = []
    for number, patch in enumerate(patches):
        archive.writestr(f"{folder}/{number:03}.png", cv2.imencode(".png", patch.depth_mm)[1].tobytes())
        fields = ("captured_at_s", "origin_xy_px", "intrinsics", "floor")
        frames.append({field: getattr(patch, field) for field in fields})
    archive.writestr(f"{folder}/frames.json", _json(frames))


def _json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value, enc_hook=np.generic.item))


def _history_csv(database: Database, search: history.Search) -> Iterator[bytes]:
    yield _csv([views.Event.model_fields]).encode("utf-8-sig")  # without the mark, Excel garbles accents
    before = None
    while True:
        with database.read() as connection:
            page = history.search_events(connection, search, PAGE, before)
        if not page:
            return
        yield _csv(views.Event.of(each).model_dump(mode="json").values() for each in page).encode()
        before = page[-1].place


def _csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_as_text, row) for row in rows)
    return text.getvalue()


def _as_text(cell: object) -> object:
    """A spreadsheet would run a cell that looks like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell
