"""`depthid inspect`."""

import json
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Annotated

import typer

from depthid.cli.options import JsonOption, with_recording_options
from depthid.sources.options import RecordingOptions


@with_recording_options
def inspect(
    recording: Annotated[Path, typer.Argument(metavar="RECORDING", help="A folder of frames, or one file.")],
    options: RecordingOptions,
    as_json: JsonOption = False,
) -> None:
    """Describe a recording, and check every frame of it."""
    from depthid.sources.recordings.recording import Recording
    from depthid.sources.recordings.summary import summarise

    opened = Recording(recording, options)
    summary = summarise(opened)
    if opened.assumption:
        typer.echo(f"Note: {opened.assumption}", err=True)
    for error in summary.errors:
        typer.echo(f"Skipped: {error}", err=True)
    if as_json:
        typer.echo(json.dumps(asdict(summary)))
        return
    camera = summary.intrinsics
    lines = {
        "Frames": f"{summary.frames:,}" + (f", {summary.unreadable:,} unreadable" if summary.unreadable else ""),
        "Size": f"{summary.width}x{summary.height}",
        "Length": f"{summary.duration_s:.1f} s at {summary.fps:g} frames a second",
        "Median depth": f"{summary.median_mm} mm" if summary.median_mm else "no readings",
        "Valid pixels": f"{summary.valid_share:.1%}",
        "Intrinsics": ",".join(f"{value:g}" for value in astuple(camera)) if camera else "unknown; give --intrinsics",
        "Body index": "none" if summary.body_pixels is None else f"{summary.body_pixels:,} pixels of people",
    }
    for label, text in lines.items():
        typer.echo(f"{label:<14}{text}")
