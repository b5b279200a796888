"""One run of `depthid train` or `depthid evaluate`, as the code behind a recipe's `kind` receives it."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from depthid.domain.errors import InputError
from depthid.sources.options import RecordingOptions
from depthid_train.recipes.loading import Table

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Job:
    name: str  # of the recipe, as typed
    table: Table  # the recipe, `kind` included
    work: Path  # caches and checkpoints; a run that finds them carries on from there
    dataset: Path | None = None
    model: Path | None = None  # the bundle to evaluate or start from; None is the built-in one
    out: Path | None = None  # where training puts its result
    report: Path | None = None  # where plots go, if they are wanted
    options: RecordingOptions = RecordingOptions()  # noqa: RUF009 (frozen)
    threads: int = 1  # of ONNX Runtime

    def destination(self) -> Path:
        if self.out is None:
            raise InputError(f"recipe {self.name} needs --out")
        return self.out

    def refuse_model(self) -> None:
        """For training that starts from no bundle: to ignore the flag would pass for fine-tuning."""
        if self.model is not None:
            raise InputError(f"recipe {self.name} does not start from a bundle; --model is for `finetune`")

    def recipe(self, schema: type[T]) -> T:
        """The table, checked against a msgspec struct or a dataclass."""
        try:
            recipe = msgspec.convert(self.table, schema)
        except msgspec.ValidationError as error:
            raise InputError(f"recipe {self.name}: {str(error).replace('`$.', '`')}") from error
        if unknown := next(_unknown_keys(self.table, recipe), None):
            raise InputError(f"recipe {self.name}: there is no key `{unknown}`")
        return recipe


def _unknown_keys(table: Table, section: object) -> Iterator[str]:
    """Sections that a recipe shares with the manifest pass over them, as a bundle from a later release needs."""
    for key, value in table.items():
        if not hasattr(section, key):
            yield key
        elif isinstance(value, dict) and not isinstance(inner := getattr(section, key), dict):
            yield from (f"{key}.{each}" for each in _unknown_keys(value, inner))


def fingerprint(*parts: object) -> str:
    """Names a cache or checkpoint after all that it depends on, so that a changed run never resumes an old one."""
    return hashlib.sha256(msgspec.json.encode(parts, enc_hook=str, order="deterministic")).hexdigest()[:16]
