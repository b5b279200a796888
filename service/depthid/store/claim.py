"""The lock that a service holds on its data folder. The operating system frees it when the holder dies."""

from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from depthid.store.database import StorageError

LOCK_FILE = "service.lock"


def claim(data: Path, patience_s: float = 0) -> BaseFileLock | None:
    """The lock, for the caller to release, or None if another has it."""
    lock = FileLock(data / LOCK_FILE, thread_local=False)
    try:
        lock.acquire(patience_s)
    except Timeout:
        return None
    except OSError as error:
        raise StorageError(f"{data / LOCK_FILE}: {error.strerror}") from error
    return lock


def is_served(data: Path) -> bool:
    if lock := claim(data):
        lock.release()
    return lock is None
