"""Whether all that a database holds can still be read."""

import sqlite3
from pathlib import Path

import numpy as np

from depthid.store.copying import require_sound
from depthid.store.errors import StorageError
from depthid.store.samples import read_patches

MAX_TEMPLATE_VALUE = 1e6  # far above a model's; the flip that ruins a number makes it 1e30 or so, or none at all


def damaged_samples(connection: sqlite3.Connection, path: Path) -> list[int]:
    """Their ids. Raises StorageError if the file itself is damaged.

    SQLite has no checksums, and names come from templates, so nothing else notices a spoiled sample in time.
    """
    require_sound(connection, path)
    damaged = {
        sample_id
        for sample_id, vectors in connection.execute("SELECT sample_id, vectors FROM templates")
        if not (np.abs(np.frombuffer(vectors, "<f4", len(vectors) // 4)) < MAX_TEMPLATE_VALUE).all()
    }
    for (sample_id,) in connection.execute("SELECT sample_id FROM samples").fetchall():
        try:
            read_patches(connection, sample_id)
        except StorageError:
            damaged.add(sample_id)
    return sorted(damaged)
