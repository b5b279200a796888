"""The `depthid` command: its table of subcommands, and what a user's mistake looks like."""

import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from depthid.domain.errors import InputError

# In the order of `--help`: each one's "module:attribute" in this package, a function or a `typer.Typer`, and its line.
COMMANDS = {
    "demo": ("demo:demo", "Run the whole service on a simulated room."),
    "serve": ("serve:serve", "Run the whole service in one process."),
    "enroll": ("enroll:enroll", "Enrol a person from recordings, or add samples of them."),
    "identify": ("identify:identify", "Say who is in recordings."),
    "calibrate": ("calibrate:calibrate", "Set the threshold from this site's own people."),
    "people": ("operating.people:people", "List people and their last sightings; rename or export one."),
    "samples": ("operating.people:samples", "List, look at, move and remove samples."),
    "forget": ("operating.people:forget", "Erase a person's samples, templates and history, everywhere."),
    "occupancy": ("operating.places:occupancy", "Say who is on the site and in each zone now."),
    "history": ("operating.history:history", "Show past events, newest first."),
    "correct": ("operating.history:correct", "Say that a track, live or past, is someone else."),
    "sensors": ("operating.places:sensors", "List sensors; pause one, mask its view, or remove it."),
    "zones": ("operating.places:zones", "List zones; draw or remove one."),
    "tokens": ("operating.administration:tokens", "List access tokens; create or revoke one."),
    "audit": ("operating.history:audit", "Show who changed or exported what, newest first."),
    "backup": ("operating.administration:backup", "Copy the database to a new file, even while serving."),
    "restore": ("operating.administration:restore", "Put a backup back, even while serving."),
    "inspect": ("inspect:inspect", "Describe a recording, and check every frame of it."),
    "record": ("record:record", "Save depth losslessly, with its times and intrinsics."),
    "doctor": ("doctor:doctor", "Check this PC, and say how to mend what is wrong."),
    "capture": ("serve:capture", "Run the part that follows people in this PC's sensors."),
    "identity": ("serve:identity", "Run the part that names them."),
    "api": ("serve:api", "Run the part that serves the API and the dashboard."),
    "train": ("train:train", "Train a model bundle from a recipe."),
    "evaluate": ("evaluate:evaluate", "Measure a bundle, or run one of the paper's experiments."),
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


def build_app(chosen: str | None) -> typer.Typer:
    """Only the `chosen` command is imported. The others are there to be listed."""
    # Plain help and tracebacks: rich costs start-up time, and would show local variables such as tokens.
    app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(_root)
    for name, (place, summary) in COMMANDS.items():
        if name != chosen:
            app.command(name, short_help=summary)(lambda: None)
        elif isinstance(command := pkgutil.resolve_name(f"{__name__}.{place}"), typer.Typer):
            app.add_typer(command, name=name, short_help=summary)
        else:
            app.command(name, short_help=summary)(command)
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
