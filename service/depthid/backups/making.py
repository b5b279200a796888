"""Making one backup, even while the service runs. A backup is an ordinary depthid database."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from depthid.domain.errors import InputError
from depthid.store import audit
from depthid.store.copying import copy_database, copy_to_memory, reading
from depthid.store.database import DATABASE_FILE, Database
from depthid.store.errors import StorageError
from depthid.store.integrity import damaged_samples
from depthid.store.scratch import scratch_folder

CHUNK_BYTES = 1 << 20


def back_up(data: Path, actor: str, target: Path) -> list[str]:
    """Copy the database and read the copy back. The data folder may be full or read-only. Returns warnings."""
    warnings = write_verified(data, target)
    try:
        with Database(data) as database, database.write() as connection:
            audit.record(connection, actor, "database.backup")
    except StorageError as error:
        warnings.append(f"the backup is whole, but the audit trail does not have it: {error}")
    return warnings


def write_verified(data: Path, target: Path) -> list[str]:
    """Returns warnings. A damaged sample is one, since it is no reason to lose the rest."""
    source = data / DATABASE_FILE
    copy_database(source, target)
    try:
        with reading(target) as copy:
            damaged = damaged_samples(copy, source)
    except StorageError:
        target.unlink()
        raise
    return [f"sample {number} is damaged, in the backup too; `depthid samples remove {number}`" for number in damaged]


def download_backup(database: Database, actor: str) -> Iterator[bytes]:
    """The backup is made before this returns, so that a failure is an error and not a short file."""
    data, stack = database.path.parent, ExitStack()
    try:
        with stack:
            path = stack.enter_context(scratch_folder(data)) / "download"
            write_verified(data, path)
            chunks = _chunks(path, stack.pop_all())
            next(chunks)  # once begun, it cleans up even if the download never starts
    except (OSError, InputError):
        whole = copy_to_memory(database.path)
        chunks = (whole[start : start + CHUNK_BYTES] for start in range(0, len(whole), CHUNK_BYTES))
    audit.record_reading(database, actor, "database.backup")
    return chunks


def _chunks(path: Path, scratch: ExitStack) -> Iterator[bytes]:
    with scratch, path.open("rb") as file:
        yield b""
        yield from iter(lambda: file.read(CHUNK_BYTES), b"")
