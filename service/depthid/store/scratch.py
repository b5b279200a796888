"""Scratch folders for copies of people's bodies. One that a kill has left behind is found again, and removed."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

PREFIX = ".depthid-scratch-"
_LOCK_FILE = ".lock"
_NOTE_SUFFIX = ".elsewhere"


@contextmanager
def scratch_folder(data: Path, parent: Path | None = None) -> Iterator[Path]:
    """A private folder in `data`, or in `parent` with a note in `data` that leads to it. Raises OSError."""
    _sweep_in(parent or data)
    folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent or data)).absolute()
    note = data / f"{folder.name}{_NOTE_SUFFIX}"
    try:
        with FileLock(folder / _LOCK_FILE, thread_local=False):
            if parent:
                with suppress(OSError):  # a rescue from a full or read-only disk matters more than its note
                    note.write_bytes(os.fsencode(folder.parent))
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            note.unlink()


def sweep(data: Path) -> list[Path]:
    """Remove the scratch folders that no running process holds. Returns those that could not be removed."""
    left = _sweep_in(data)
    for note in data.glob(f"{PREFIX}*{_NOTE_SUFFIX}"):
        with suppress(FileNotFoundError):  # its owner has just finished
            parent = Path(os.fsdecode(note.read_bytes()))
            left += _sweep_in(parent)
            # While a removable disk is away, its note stays.
            if parent.is_dir() and not (parent / note.stem).exists():
                note.unlink()
    return left


def _sweep_in(parent: Path) -> list[Path]:
    left = []
    for folder in filter(Path.is_dir, parent.glob(f"{PREFIX}*")):
        try:
            with FileLock(folder / _LOCK_FILE, timeout=0):
                pass
            shutil.rmtree(folder)
        except (Timeout, FileNotFoundError):
            continue
        except OSError:
            left.append(folder)
    return left
