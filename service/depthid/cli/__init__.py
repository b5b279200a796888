"""The `depthid` command: its table of subcommands, and what a user's mistake looks like."""

import importlib
import io
import os
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated

import typer

from depthid.domain.errors import InputError

# Name to "module:attribute" in this package, in the order of `--help`. The attribute is a function or a `typer.Typer`.
COMMANDS = {
    "demo": "demo:demo",
    "serve": "serve:serve",
    "enroll": "enroll:enroll",
    "identify": "identify:identify",
    "calibrate": "calibrate:calibrate",
    "people": "operating.people:people",
    "samples": "operating.people:samples",
    "forget": "operating.people:forget",
    "occupancy": "operating.places:occupancy",
    "history": "operating.history:history",
    "correct": "operating.history:correct",
    "sensors": "operating.places:sensors",
    "zones": "operating.places:zones",
    "tokens": "operating.administration:tokens",
    "audit": "operating.history:audit",
    "backup": "operating.administration:backup",
    "restore": "operating.administration:restore",
    "inspect": "inspect:inspect",
    "record": "record:record",
    "doctor": "doctor:doctor",
    "capture": "serve:capture",
    "identity": "serve:identity",
    "api": "serve:api",
    "train": "train:train",
    "evaluate": "evaluate:evaluate",
}


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"depthid {version('depthid')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Tell who is in a room from a Kinect V2's depth alone."""


def build_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    # Plain help and tracebacks: rich costs start-up time, and would show local variables such as tokens.
    app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(_root)
    for name in names:
        module, attribute = COMMANDS[name].split(":")
        command = getattr(importlib.import_module(f"{__name__}.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main(argv: Sequence[str] | None = None) -> None:
    """Run one command. Always ends in `SystemExit`, with status 2 for bad input."""
    # These pools spin between small jobs. This takes effect only because numpy and OpenCV have not been imported yet.
    for pool in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(pool, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows cannot spell every name
    arguments = list(sys.argv[1:] if argv is None else argv)
    named = [name for name in arguments[:1] if name in COMMANDS]
    try:
        build_app(named or COMMANDS)(arguments, prog_name="depthid")
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
