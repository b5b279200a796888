"""Samples, which are runs of patches before any encoding, and the templates that each bundle makes of them."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from sqlite3 import Connection, Row

import msgspec
import numpy as np

from depthid.domain.arrays import Floats
from depthid.domain.geometry import Floor, Intrinsics
from depthid.domain.observation import Patch
from depthid.store.database import StorageError

FORMAT_VERSION = 1  # a packed sample's first byte; zlib-compressed MessagePack follows
_IS_LEARNT = "sample_id IN learnt_samples"
_SELECT = f"SELECT sample_id, person_id, recorded_at_s, sensor, frames, {_IS_LEARNT} FROM samples"


class DamagedSampleError(StorageError):
    """One sample cannot be read; the rest of the database may be sound."""


@dataclass(frozen=True, slots=True)
class StoredSample:
    sample_id: int
    person_id: str
    recorded_at_s: float
    sensor: str | None  # None for a recording
    frames: int
    learnt: bool = False  # from a sighting, and not by an operator


class _PackedPatch(msgspec.Struct):
    captured_at_s: float
    shape_hw: tuple[int, int]
    depth_mm: bytes  # little-endian uint16
    origin_xy_px: tuple[int, int]
    intrinsics: Intrinsics
    floor: Floor | None


def pack_patches(patches: Sequence[Patch]) -> bytes:
    packed = [
        _PackedPatch(
            patch.captured_at_s,
            (patch.depth_mm.shape[0], patch.depth_mm.shape[1]),
            patch.depth_mm.astype("<u2").tobytes(),
            patch.origin_xy_px,
            patch.intrinsics,
            patch.floor,
        )
        for patch in patches
    ]
    return bytes([FORMAT_VERSION]) + zlib.compress(msgspec.msgpack.encode(packed, enc_hook=np.generic.item))


def unpack_patches(blob: bytes) -> tuple[Patch, ...]:
    return tuple(
        Patch(
            patch.captured_at_s,
            np.frombuffer(patch.depth_mm, "<u2").reshape(patch.shape_hw).astype(np.uint16),
            patch.origin_xy_px,
            patch.intrinsics,
            patch.floor,
        )
        for patch in msgspec.msgpack.decode(zlib.decompress(blob[1:]), type=list[_PackedPatch])
    )


def add_sample(
    connection: Connection, person_id: str, packed: bytes, frames: int, recorded_at_s: float, sensor: str | None
) -> int | None:
    """The new sample's id, or None if the person already has exactly this sample."""
    twins = connection.execute("SELECT 1 FROM samples WHERE person_id = ? AND patches = ?", (person_id, packed))
    if twins.fetchall():
        return None
    return connection.execute(
        "INSERT INTO samples (person_id, recorded_at_s, sensor, frames, patches) VALUES (?, ?, ?, ?, ?)",
        (person_id, recorded_at_s, sensor, frames, packed),
    ).lastrowid


def mark_learnt(connection: Connection, sample_id: int) -> None:
    connection.execute("INSERT INTO learnt_samples VALUES (?)", (sample_id,))


def delete_learnt(connection: Connection, person_id: str, keep_newest: int = 0) -> int:
    """Returns how many went. Enrolled samples are never touched."""
    return connection.execute(
        "DELETE FROM samples WHERE sample_id IN (SELECT sample_id FROM samples"
        f" WHERE person_id = ? AND {_IS_LEARNT} ORDER BY sample_id DESC LIMIT -1 OFFSET ?)",
        (person_id, keep_newest),
    ).rowcount


def _stored(row: Row) -> StoredSample:
    sample_id, person_id, recorded_at_s, sensor, frames, learnt = row
    return StoredSample(sample_id, person_id, recorded_at_s, sensor, frames, bool(learnt))


def list_samples(connection: Connection, person_id: str | None = None) -> list[StoredSample]:
    """One person's samples or everyone's, in the order of enrolment."""
    rows = connection.execute(f"{_SELECT} WHERE ?1 IS NULL OR person_id = ?1 ORDER BY sample_id", (person_id,))
    return list(map(_stored, rows))


def get_sample(connection: Connection, sample_id: int) -> StoredSample | None:
    rows = connection.execute(f"{_SELECT} WHERE sample_id = ?", (sample_id,)).fetchall()
    return _stored(rows[0]) if rows else None


def read_patches(connection: Connection, sample_id: int) -> tuple[Patch, ...]:
    """A sample's patches; none if it has been deleted."""
    rows = connection.execute("SELECT patches FROM samples WHERE sample_id = ?", (sample_id,)).fetchall()
    if not rows:
        return ()
    blob = rows[0][0]
    if blob and blob[0] > FORMAT_VERSION:
        raise StorageError(f"sample {sample_id}: format {blob[0]} is newer than this depthid reads; upgrade depthid")
    try:
        return unpack_patches(blob)
    except (zlib.error, msgspec.DecodeError, ValueError) as error:
        raise DamagedSampleError(f"sample {sample_id} is damaged; remove it, or restore a backup") from error


def move_sample(connection: Connection, sample_id: int, person_id: str) -> bool:
    """Give a sample, with its templates, to the person whom it really shows."""
    return (
        connection.execute("UPDATE samples SET person_id = ? WHERE sample_id = ?", (person_id, sample_id)).rowcount > 0
    )


def delete_sample(connection: Connection, sample_id: int) -> None:
    connection.execute("DELETE FROM samples WHERE sample_id = ?", (sample_id,))


def save_templates(connection: Connection, sample_id: int, bundle_id: str, templates: Floats) -> None:
    """Keep a sample's (K, E) templates, unless the sample was deleted while they were being made."""
    connection.execute(
        "INSERT OR REPLACE INTO templates SELECT sample_id, ?, ?, ? FROM samples WHERE sample_id = ?",
        (bundle_id, templates.shape[1], templates.astype("<f4").tobytes(), sample_id),
    )


def samples_without_templates(connection: Connection, bundle_id: str) -> list[int]:
    rows = connection.execute(
        "SELECT sample_id FROM samples EXCEPT SELECT sample_id FROM templates WHERE bundle_id = ?", (bundle_id,)
    )
    return [sample_id for (sample_id,) in rows]


def read_templates(connection: Connection, bundle_id: str, *, learnt: bool = False) -> dict[str, Floats]:
    """Each person's (K, E) templates, oldest first, of their enrolled samples or else of their learnt ones."""
    rows = connection.execute(
        "SELECT person_id, width, vectors FROM templates JOIN samples USING (sample_id)"
        f" WHERE bundle_id = ? AND ({_IS_LEARNT}) = ? ORDER BY sample_id",
        (bundle_id, learnt),
    )
    by_person = defaultdict(list)
    for person_id, width, vectors in rows:
        by_person[person_id].append(np.frombuffer(vectors, "<f4").reshape(-1, width))
    return {person_id: np.concatenate(blocks, dtype=np.float32) for person_id, blocks in by_person.items()}
