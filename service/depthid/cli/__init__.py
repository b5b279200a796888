"""The `depthid` command: its table of subcommands, and what a user's mistake looks like."""

import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from typing import Annotated

import typer
from typer.core import TyperGroup

from depthid.domain.errors import InputError

# In the order of `--help`: each one's "module:attribute" in this package, a function or a `typer.Typer`.
COMMANDS = {
    "demo": "demo:demo",
    "serve": "serve:serve",
    "enroll": "enroll:enroll",
    "identify": "identify:identify",
    "calibrate": "calibrate:calibrate",
    "people": "people:people",
    "samples": "people:samples",
    "profiles": "profiles:profiles",
    "forget": "people:forget",
    "occupancy": "places:occupancy",
    "visits": "visits:visits",
    "history": "history:history",
    "correct": "history:correct",
    "sensors": "places:sensors",
    "zones": "places:zones",
    "plan": "plan:plan",
    "align": "align:align",
    "rules": "rules:rules",
    "alerts": "alerts:alerts",
    "tokens": "administration:tokens",
    "audit": "history:audit",
    "backup": "administration:backup",
    "restore": "administration:restore",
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


class _InOrder(TyperGroup):
    """Typer would list the commands that have subcommands last."""

    def list_commands(self, ctx: object) -> list[str]:
        return [name for name in COMMANDS if name in self.commands]


def build_app(chosen: str | None) -> typer.Typer:
    """With the `chosen` command alone, or else with all of them. Their modules import what is slow only when run."""
    # Plain help and tracebacks: rich costs start-up time, and would show local variables such as tokens.
    app = typer.Typer(
        cls=_InOrder, add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
    )
    app.callback()(_root)
    for name in [chosen] if chosen in COMMANDS else COMMANDS:
        command = pkgutil.resolve_name(f"{__name__}.{COMMANDS[name]}")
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
    chosen = next((argument for argument in arguments if not argument.startswith("-")), None)
    try:
        build_app(chosen)(arguments, prog_name="depthid")
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
