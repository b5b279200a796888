"""Walking a data set's folders."""

from collections.abc import Iterable
from pathlib import Path

from depthid.domain.errors import InputError
from depthid_train.job import fingerprint

_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}


def entries(folder: Path) -> list[Path]:
    """In order of name, without what file managers and archivers leave behind."""
    try:
        paths = [
            path for path in folder.iterdir() if not path.name.startswith(".") and path.name.lower() not in _CLUTTER
        ]
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from error
    return sorted(paths)


def subfolders(folder: Path, expected: str) -> list[Path]:
    """At least one; otherwise the error shows the `expected` layout."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder; the layout is {expected}")
    folders = [path for path in entries(folder) if path.is_dir()]
    if not folders:
        raise InputError(f"{folder}: has no folders in it; the layout is {expected}")
    return folders


def stamp_of(paths: Iterable[Path]) -> str:
    """Changes when any of these files, or a file in one of these folders or their subfolders, does."""
    files = _opened(_opened(paths))
    try:
        return fingerprint([(file.resolve(), (stat := file.stat()).st_size, stat.st_mtime_ns) for file in files])
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from error


def _opened(paths: Iterable[Path]) -> list[Path]:
    """With each folder replaced by what it holds."""
    return [entry for path in paths for entry in (entries(path) if path.is_dir() else [path])]
