"""Uploaded recordings, as files in a scratch folder that the readers can open."""

import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from fastapi import UploadFile

from depthid.domain.errors import InputError
from depthid.store.database import StorageError

MAX_UNPACKED_FILES = 20_000


@contextmanager
def unpacked(uploads: Sequence[UploadFile], max_bytes: int) -> Iterator[list[Path]]:
    """One path for each upload; a zip becomes a folder. An InputError from the block loses the scratch path."""
    with tempfile.TemporaryDirectory(prefix="depthid-upload-") as scratch:
        try:
            room_bytes, paths = max_bytes, []
            for number, upload in enumerate(uploads):
                folder = Path(scratch, str(number))
                paths.append(_save(upload, folder, room_bytes))
                room_bytes -= sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
            yield paths
        except InputError as error:
            raise type(error)(without_scratch(str(error))) from error


def without_scratch(message: str) -> str:
    return re.sub(rf"{re.escape(tempfile.gettempdir())}.depthid-upload-\w+.\d+.", "", message)


def _save(upload: UploadFile, folder: Path, room_bytes: int) -> Path:
    path = folder / (re.sub(r"[^\w.-]", "_", upload.filename or "", flags=re.ASCII)[-100:].lstrip(".") or "upload")
    try:
        folder.mkdir()
        if path.suffix.lower() == ".zip":
            return _extract(upload, path, room_bytes)
        with path.open("wb") as file:
            shutil.copyfileobj(upload.file, file)
    except (NotADirectoryError, FileExistsError, IsADirectoryError) as error:
        raise InputError(f"{path}: two of its entries have the same path") from error
    except OSError as error:
        raise StorageError(f"{path}: cannot be unpacked ({error.strerror})") from error
    return path


def _extract(upload: UploadFile, path: Path, room_bytes: int) -> Path:
    try:
        with zipfile.ZipFile(upload.file) as archive:
            members = [each for each in archive.infolist() if not each.filename.startswith("__MACOSX/")]
            if len(members) > MAX_UNPACKED_FILES or sum(each.file_size for each in members) > room_bytes:
                raise InputError(f"{path}: unpacks to more than the upload limit, or {MAX_UNPACKED_FILES} files")
            path.mkdir()
            archive.extractall(path, members)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InputError(f"{path}: is not a zip archive that can be read ({error})") from error
    # Zipping a folder, or a single file, wraps it.
    while path.is_dir() and len(inside := [each for each in path.iterdir() if each.name[0] != "."]) == 1:
        path = inside[0]
    return path
