"""All that is kept of one person, as an archive."""

import zipfile
from collections.abc import Sequence
from typing import IO

import cv2
import msgspec
import numpy as np

from depthid import schemas
from depthid.alerts.export import alert_files
from depthid.domain.observation import Patch
from depthid.history.export import history_csv, visits_csv
from depthid.people.profiles import describe_profiles
from depthid.store import audit, history, samples
from depthid.store.database import Database
from depthid.store.people import require_person
from depthid.store.visit_search import VisitSearch

EXPORT_FORMAT = 1


def export_person(database: Database, actor: str, person_id: str, target: IO[bytes]) -> None:
    """Write a zip archive. No path in it holds the name."""
    with database.read() as connection:
        person = require_person(connection, person_id)
    audit.record_reading(database, actor, "person.export", person_id, "samples, events and visits")
    with database.read() as connection:
        stored = samples.list_samples(connection, person_id)
        entries = audit.read_audit(connection, person_id=person_id)
        profile, of_alerts = describe_profiles(connection)[person_id], alert_files(connection, person_id)
    about = {
        "format": EXPORT_FORMAT,
        "person_id": person_id,
        "name": person.name,
        "created_at": schemas.utc(person.created_at_s),
        "profile": profile.model_dump(include={"group", "note", "consent_date"}),
        "samples": [schemas.Sample.of(sample).model_dump() for sample in stored],
        "audit": [schemas.AuditEntry.of(entry).model_dump() for entry in entries],
    }
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("person.json", _json(about))
        for path, content in of_alerts.items():
            archive.writestr(path, _json(content))
        with archive.open("history.csv", "w") as file:
            file.writelines(history_csv(database, history.Search(person_id=person_id)))
        with archive.open("visits.csv", "w") as file:
            file.writelines(visits_csv(database, VisitSearch(person_id=person_id)))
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
