"""Progress bars. They go to stderr, so that stdout stays free for results."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn


@contextmanager
def progress_bar(label: str, total: int, done: int = 0) -> Iterator[Callable[[str], None]]:
    """Yields `advance(status)`, to call after each step. A log file gets a line for each tenth instead of a bar."""
    console = _console()
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
        TextColumn("{task.fields[status]}", markup=False),
    )
    with Progress(*columns, console=console, disable=not console.is_terminal, refresh_per_second=2) as bar:
        task = bar.add_task(label, total=total, completed=done, status="")

        def advance(status: str) -> None:
            nonlocal done
            done += 1
            bar.update(task, completed=done, status=status)
            if not console.is_terminal and done * 10 // total > (done - 1) * 10 // total:
                console.print(f"{label} {done}/{total} {status}".rstrip(), soft_wrap=True)

        yield advance


def warn(message: str) -> None:
    _console().print(f"Warning: {message}", soft_wrap=True)


def _console() -> Console:
    """Under `torchrun`, only the first process speaks."""
    return Console(stderr=True, quiet=os.environ.get("RANK", "0") != "0", markup=False, highlight=False, emoji=False)
