"""Scratch folders for copies of people's bodies. One that a kill has left behind is found again, and removed."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

PREFIX = ".depthid-scratch-"
_LOCK_SUFFIX = ".lock"
_NOTE_SUFFIX = ".elsewhere"


@contextmanager
def scratch_folder(data: Path, parent: Path | None = None) -> Iterator[Path]:
    """A private folder in `data`, or in `parent` with a note in `data` that leads to it. Raises OSError."""
    home = (parent or data).absolute()
    home.stat()  # the lock would make one that is missing
    _sweep_in(home)
    folder = home / f"{PREFIX}{secrets.token_hex(8)}"
    note = data / f"{folder.name}{_NOTE_SUFFIX}"
    with _holding(folder):  # first, or another job's sweep could take the new folder for a leftover
        try:
            folder.mkdir(mode=0o700)
            if parent:
                with suppress(OSError):  # a rescue from a full or read-only disk matters more than its note
                    note.write_bytes(os.fsencode(home))
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):
                note.unlink()


def sweep(data: Path) -> list[Path]:
    """Remove the scratch folders that no running process holds. Returns those that could not be removed."""
    left = _sweep_in(data)
    for note in data.glob(f"{PREFIX}*{_NOTE_SUFFIX}"):
        folder = note
        try:
            folder = Path(os.fsdecode(note.read_bytes()), note.stem)
            left += _sweep_in(folder.parent)
            # While a removable disk is away, its note stays.
            if folder.parent.is_dir() and not folder.exists():
                note.unlink()
        except FileNotFoundError:  # its owner has just finished
            continue
        except OSError:  # another user's
            left.append(folder)
    return left


def _sweep_in(parent: Path) -> list[Path]:
    left = []
    for folder in filter(Path.is_dir, parent.glob(f"{PREFIX}*")):
        try:
            with _holding(folder):
                shutil.rmtree(folder)
        except (Timeout, FileNotFoundError):
            continue
        except OSError:
            left.append(folder)
    return left


@contextmanager
def _holding(folder: Path) -> Iterator[None]:
    """Raises Timeout if another has it."""
    path = folder.with_name(folder.name + _LOCK_SUFFIX)
    lock = FileLock(path, timeout=0, thread_local=False)
    lock.acquire()
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            path.unlink()
