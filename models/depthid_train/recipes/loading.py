"""A recipe's name or file to one table, with its `base` and the command line's changes merged in."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

from depthid.domain.errors import InputError

Table: TypeAlias = dict[str, Any]
BUILT_IN = Path(__file__).parent
MAX_BYTES = 100_000
MAX_BASES = 8


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


def load_recipe(name: str, changes: Sequence[str] = ()) -> Table:
    """`name` is a built-in recipe or a TOML file. Each change is `section.key=value`."""
    table = _with_bases(name, Path(), MAX_BASES)
    for change in changes:
        table = _merge(table, _parse_change(change))
    return table


def _with_bases(name: str, folder: Path, bases_left: int) -> Table:
    path = BUILT_IN / f"{name}.toml" if name in built_in_names() else folder / name
    if not path.is_file():
        raise InputError(f"{name}: neither a file nor a built-in recipe ({', '.join(built_in_names())})")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: too large for a recipe (over {MAX_BYTES} bytes)")
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: not a TOML file in UTF-8: {error}") from error
    if "base" not in table:
        return table
    if not bases_left:
        raise InputError(f"{path}: `base` leads in a circle, or through more than {MAX_BASES} recipes")
    return _merge(_with_bases(str(table.pop("base")), path.parent, bases_left - 1), table)


def _parse_change(change: str) -> Table:
    key, equals, text = change.partition("=")
    if not equals or not key.strip():
        raise InputError(f"--set wants KEY=VALUE, such as frames.epochs=5, not {change!r}")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        value = text.strip()  # the shell has usually taken a string's quotes
    for part in reversed(key.split(".")):
        value = {part.strip(): value}
    table: Table = value
    return table


def _merge(base: Table, changes: Table) -> Table:
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_tables else value
    return merged
