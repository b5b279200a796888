"""A progress bar that appears only on a terminal, and on stderr, so that it never mixes with results."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

import typer

Item = TypeVar("Item")


def show_progress(items: Iterable[Item], label: str) -> Iterator[Item]:
    with typer.progressbar(items, label=label, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        yield from bar
