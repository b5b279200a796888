"""Whether all that a database holds can still be read."""

import sqlite3
from pathlib import Path

from depthid.store.copying import require_sound
from depthid.store.errors import StorageError
from depthid.store.samples import read_patches


def damaged_samples(connection: sqlite3.Connection, path: Path) -> list[int]:
    """Their ids. Raises StorageError if the file itself is damaged.

    SQLite has no checksums, and names come from templates, so nothing else notices a spoiled sample in time.
    """
    require_sound(connection, path)
    damaged = []
    for (sample_id,) in connection.execute("SELECT sample_id FROM samples").fetchall():
        try:
            read_patches(connection, sample_id)
        except StorageError:
            damaged.append(sample_id)
    return damaged
