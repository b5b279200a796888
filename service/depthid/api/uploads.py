"""Uploaded recordings, as files in a scratch folder that the readers can open."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Container, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from fastapi import UploadFile

from depthid.domain.errors import InputError
from depthid.sources.recordings.zipped import is_plain
from depthid.store.database import StorageError
from depthid.store.scratch import PREFIX, scratch_folder

MAX_UNPACKED_FILES = 20_000
_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|\ud800-\udfff]')  # in a file's name, on any system
_FLAG = re.compile(r"(?<![\w-])(?<!identify )--([a-z][a-z-]*)")
MAX_NAME_BYTES = 200


@contextmanager
def unpacked(uploads: Sequence[UploadFile], data: Path, max_bytes: int) -> Iterator[list[Path]]:
    """One path for each upload; a zip becomes a folder."""
    with ExitStack() as stack:
        try:
            scratch = stack.enter_context(scratch_folder(data))
        except OSError as error:
            raise StorageError(f"{data}: an upload cannot be unpacked here ({error.strerror})") from error
        room_bytes, paths = max_bytes, []
        for number, upload in enumerate(uploads):
            folder = scratch / str(number)
            paths.append(_save(upload, folder, room_bytes))
            room_bytes -= sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        yield paths


def for_uploader(message: str, data: Path, fields: Container[str]) -> str:
    """A message of the command line's, with the upload's own file names, and its `fields` in place of flags."""

    def reworded(flag: re.Match[str]) -> str:
        field = flag[1].replace("-", "_")
        return f"the option “{field.replace('_', ' ')}”" if field in fields else f"the command line's {flag[0]}"

    scratch_path = re.escape(str(data.absolute() / PREFIX)) + r"\w+.\d+."
    return _FLAG.sub(reworded, re.sub(scratch_path, "", message))


def _save(upload: UploadFile, folder: Path, room_bytes: int) -> Path:
    name = _UNSAFE.sub("_", upload.filename or "").encode()[-MAX_NAME_BYTES:].decode(errors="ignore")
    path = folder / (name.lstrip(".") or "upload")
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
            if not all(map(is_plain, members)):
                raise InputError(f"{path}: is encrypted, or compressed in an unusual way; save it as an ordinary zip")
            path.mkdir()
            archive.extractall(path, members)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InputError(f"{path}: is not a zip archive that can be read ({error})") from error
    # Zipping a folder, or a single file, wraps it.
    while path.is_dir() and len(inside := [each for each in path.iterdir() if each.name[0] != "."]) == 1:
        path = inside[0]
    return path
