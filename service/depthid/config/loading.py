"""Reads the settings from a TOML file, the environment and flags, and says which of them is wrong."""

import difflib
import logging
import os
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from depthid.config.section import is_blank
from depthid.config.settings import SENSOR_NAME_RULE, Settings
from depthid.domain.errors import InputError
from depthid.sources.options import SENSOR_KINDS

PREFIX = "DEPTHID_"
FILE_VARIABLE = "DEPTHID_CONFIG"
MAX_FILE_BYTES = 1 << 20
MAX_DEPTH = 3  # sensors.NAME.key
PATH_KEYS = {"data", "folder", "model", "ca_certificate", "tls_certificate", "tls_key", "source"}

Key = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Entry:
    key: Key
    value: Any
    origin: str


def load_settings(file: Path | None = None, flags: Mapping[str, Any] | None = None) -> Settings:
    """`flags` has dotted keys, such as "api.port"; a value of None means that the flag was not given."""
    if file is None and os.environ.get(FILE_VARIABLE):
        file = Path(os.environ[FILE_VARIABLE])
    entries = [*(_from_file(file) if file else ()), *_from_environment(), *_from_flags(flags or {})]
    try:
        return Settings.model_validate(_nest(entries))
    except ValidationError as error:
        raise InputError("\n".join(_explain(problem, entries) for problem in error.errors())) from None


def _from_file(file: Path) -> Iterator[_Entry]:
    try:
        with file.open(encoding="utf-8-sig") as stream:
            text = stream.read(MAX_FILE_BYTES + 1)
        if len(text) > MAX_FILE_BYTES:
            raise InputError(f"{file}: a configuration file may have at most 1 MB")
        table = tomllib.loads(text)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{file}: not UTF-8; save it again with that encoding") from error
    except RecursionError as error:
        raise InputError(f"{file}: nested too deeply") from error
    except tomllib.TOMLDecodeError as error:
        hint = "; put a Windows path in 'single quotes'" if "\\" in text else ""
        if "\N{NO-BREAK SPACE}" in text:
            hint += "; the file has no-break spaces, as pasting brings, and TOML needs plain ones"
        raise InputError(f"{file}: {error}{hint}") from error
    for key, value in _flatten(table):
        yield _Entry(key, _beside(file, key, value), str(file))


def _flatten(table: dict[str, Any], parents: Key = ()) -> Iterator[tuple[Key, Any]]:
    for name, value in table.items():
        key = (*parents, name)
        if isinstance(value, dict) and value and len(key) < MAX_DEPTH:
            yield from _flatten(value, key)
        else:
            yield key, value


def _beside(file: Path, key: Key, value: Any) -> Any:
    """A relative path starts at the file, so that it means the same wherever depthid is started."""
    if (
        key[-1] not in PATH_KEYS
        or not isinstance(value, str)
        or is_blank(value)
        or (key[-1] == "source" and value in SENSOR_KINDS)
    ):
        return value
    if any(char < " " for char in value):  # "C:\temp" is valid TOML, with a tab in it
        raise InputError(f"{file}: {'.'.join(key)}: put a Windows path in 'single quotes'")
    return str(file.parent / os.path.expanduser(value))  # noqa: PTH111 (Path.expanduser raises for an unknown user)


def _from_environment() -> Iterator[_Entry]:
    for name, value in sorted(os.environ.items()):
        # Compose passes a variable that is not set as an empty one.
        if not name.startswith(PREFIX) or name == FILE_VARIABLE or is_blank(value):
            continue
        key = tuple(name.removeprefix(PREFIX).lower().split("__"))
        if key[0] in Settings.model_fields or _closest_variable(key):
            yield _Entry(key, value.strip(), name)
        elif not name.startswith(f"{PREFIX}TEST_"):
            logging.getLogger(__name__).warning("%s is not a setting of depthid, and is ignored", name)


def _closest_variable(key: Key) -> str | None:
    """Other tools share the environment, so only a name that resembles a setting counts as a mistake."""
    names = [
        f"{name}__{inner}" if inner else name
        for name in Settings.model_fields
        for inner in _names_under((name,)) or [""]
    ]
    typed = "__".join(key)
    matches = difflib.get_close_matches(typed, names, 1, 0.8) or [name for name in names if name.endswith(f"__{typed}")]
    return PREFIX + matches[0].upper() if matches else None


def _from_flags(flags: Mapping[str, Any]) -> Iterator[_Entry]:
    for name, value in flags.items():
        if value is not None and not is_blank(value):
            yield _Entry(tuple(name.split(".")), value, "command line")


def _nest(entries: list[_Entry]) -> dict[str, Any]:
    root: dict[str, Any] = {}
    for entry in entries:
        table = root
        for name in entry.key[:-1]:
            table = table.setdefault(name, {})
            if not isinstance(table, dict):
                raise InputError(f"{entry.origin}: {'.'.join(entry.key)}: `{name}` was already given a single value")
        table[entry.key[-1]] = entry.value
    return root


def _names_under(key: Key) -> list[str]:
    section: Any = Settings
    for name in key:
        is_table_of_sensors = bool(get_args(section))
        section = get_args(section)[1] if is_table_of_sensors else section.model_fields[name].annotation
    return list(section.model_fields) if isinstance(section, type) and issubclass(section, BaseModel) else []


def _explain(problem: ErrorDetails, entries: list[_Entry]) -> str:
    """Never quotes the value, which may be a password."""
    key = tuple(part for part in problem["loc"] if isinstance(part, str) and part != "[key]")
    entry = next((entry for entry in reversed(entries) if entry.key[: len(key)] == key), None)
    origin = entry.origin if entry else "settings"
    cause = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        known = _names_under(key[:-1])
        closest = next(iter(difflib.get_close_matches(key[-1].lower(), known, 1)), None)
        if entry and origin.startswith(PREFIX):
            closest = _closest_variable(entry.key) or closest
        cause = f"unknown key; did you mean {closest}?" if closest else f"unknown key; the keys are {', '.join(known)}"
    elif problem["type"] == "model_type":
        cause = f"this is a section, with the keys {', '.join(_names_under(key))}"
    elif "[key]" in problem["loc"]:
        cause = SENSOR_NAME_RULE
    return f"{origin}: {'.'.join(key)}: {cause}"
