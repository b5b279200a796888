"""A zip, read in place, so that no copy of anyone's body is left in a temporary folder."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Self, TypeAlias

from depthid.domain.errors import InputError

MAX_MEMBER_BYTES = 128 << 20  # each is read whole
_MAX_NESTING = 32


@dataclass(frozen=True, slots=True, order=True)
class Member:
    """A file or a folder in a zip, with those of `Path`'s methods that the readers use."""

    inside: PurePosixPath
    archive: zipfile.ZipFile = field(compare=False)
    files: dict[PurePosixPath, zipfile.ZipInfo] = field(compare=False)
    folders: dict[PurePosixPath, set[PurePosixPath]] = field(compare=False)

    def __str__(self) -> str:
        return str(Path(self.archive.filename or "", self.inside))

    def __truediv__(self, name: str) -> Self:
        return replace(self, inside=self.inside / name)

    @property
    def parent(self) -> Self:
        return replace(self, inside=self.inside.parent)

    @property
    def name(self) -> str:
        return self.inside.name

    @property
    def stem(self) -> str:
        return self.inside.stem

    @property
    def suffix(self) -> str:
        return self.inside.suffix

    def is_dir(self) -> bool:
        return self.inside in self.folders

    def is_file(self) -> bool:
        return self.inside in self.files

    def iterdir(self) -> Iterator[Self]:
        return (replace(self, inside=child) for child in self.folders[self.inside])

    def read_bytes(self) -> bytes:
        entry = self.files[self.inside]
        if entry.file_size > MAX_MEMBER_BYTES:
            raise InputError(f"{self}: is over {MAX_MEMBER_BYTES >> 20} MB, too large to read in a zip; unzip it first")
        if not is_plain(entry):
            raise InputError(f"{self}: is encrypted, or compressed in an unusual way; unzip it first")
        with self.archive.open(entry) as file:
            return file.read(entry.file_size)

    def open(self, _mode: str) -> io.BytesIO:
        return io.BytesIO(self.read_bytes())


File: TypeAlias = Path | Member


def is_plain(entry: zipfile.ZipInfo) -> bool:
    """Not encrypted, and stored or deflated. zipfile unpacks other methods without regard to their declared size."""
    return not entry.flag_bits & 1 and entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def size_of(file: File) -> int:
    return file.files[file.inside].file_size if isinstance(file, Member) else file.stat().st_size


def for_library(file: File) -> Path | io.BytesIO:
    """What another library can open."""
    return file.open("rb") if isinstance(file, Member) else file


def zip_root(path: Path) -> Member:
    """Less hidden files, and the twins that macOS adds."""
    archive = zipfile.ZipFile(path)  # closed with the last member that refers to it
    files = {}
    folders: defaultdict[PurePosixPath, set[PurePosixPath]] = defaultdict(set, {PurePosixPath(): set()})
    for entry in archive.infolist():
        parts = [part for part in entry.filename.replace("\\", "/").split("/") if part not in ("", ".")]
        if entry.is_dir() or not 0 < len(parts) <= _MAX_NESTING:
            continue
        if not any(part[0] == "." or part == "__MACOSX" for part in parts):
            inside = PurePosixPath(*parts)
            files[inside] = entry
            for child in (inside, *inside.parents[:-1]):
                folders[child.parent].add(child)
    return Member(PurePosixPath(), archive, files, dict(folders))
