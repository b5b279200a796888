"""What the operator's commands share."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated

import typer

from depthid.domain.errors import InputError

if TYPE_CHECKING:
    from pydantic import BaseModel

    from depthid.config import Settings
    from depthid.domain.messages import Points
    from depthid.store.database import Database

NameArgument = Annotated[str, typer.Argument(metavar="NAME")]
YesOption = Annotated[bool, typer.Option("--yes", help="Do not ask.")]


@contextmanager
def opened(config: Path | None, data: Path | None) -> Iterator["Database"]:
    from depthid.config import load_settings

    with existing_database(load_settings(config, {"data": data})) as database:
        yield database


def existing_database(settings: "Settings") -> "Database":
    from depthid.store.database import Database

    require_database(settings)
    return Database(settings.data)


def require_database(settings: "Settings") -> None:
    from depthid.store.database import Database

    if not Database.exists(settings.data):
        raise InputError(f"{settings.data}: holds no database; check --data, or start the service or enrol someone")


def goes_on(context: typer.Context, config: Path | None, data: Path | None) -> bool:
    """Whether a subcommand follows. It gets the options that were typed before it."""
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"config": config, "data": data}}
    return context.invoked_subcommand is not None


def confirm(question: str, yes: bool) -> None:
    if not yes:
        if not sys.stdin.isatty():
            raise InputError("this cannot be undone; add --yes")
        typer.confirm(question, abort=True)


@contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    """Readable by its owner alone, and removed unless it is finished."""
    try:
        path.touch(mode=0o600, exist_ok=False)
        try:
            with path.open("wb") as file:
                yield file
        except BaseException:
            path.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def parse_polygon(text: str) -> "Points":
    try:
        pairs = (corner.split(",") for corner in re.split(r"[\s;]+", re.sub(r"\s*,\s*", ",", text.strip())))
        return tuple((float(x), float(y)) for x, y in pairs)
    except ValueError:
        raise InputError(
            f'corners are x,y pairs with spaces between, such as "0,1 1.5,1 1.5,3", not {text!r}'
        ) from None


def show(records: Sequence["BaseModel"], columns: str, as_json: bool, if_none: str) -> None:
    """A JSON line for each record, or a table of some of their fields."""
    if as_json:
        for record in records:
            typer.echo(json.dumps(record.model_dump(mode="json")))
    elif records:
        show_table(columns.split(), ([getattr(record, name) for name in columns.split()] for record in records))
    else:
        typer.echo(if_none)


def show_table(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(*(heading.replace("_", " ") for heading in headings), box=None, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row))  # Text, or a name in brackets would be markup
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)


def _cell(value: object) -> str:
    match value:
        case None:
            return "-"
        case bool():
            return "yes" if value else "no"
        case datetime():
            return f"{value.astimezone():%Y-%m-%d %H:%M:%S}"
        case tuple() if all(isinstance(each, str) for each in value):
            return ", ".join(value) or "-"
        case tuple():
            return " ".join(f"{x:g},{y:g}" for x, y in value)
    return str(value)
