"""`depthid align`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from depthid.cli.options import JsonOption, ModelOption, ThreadsOption, with_recording_options
from depthid.sources.options import RecordingOptions


@with_recording_options
def align(
    recording_a: Annotated[Path, typer.Argument(metavar="RECORDING_A", help="Of the sensor whose floor counts.")],
    recording_b: Annotated[Path, typer.Argument(metavar="RECORDING_B", help="Of the other, begun at the same time.")],
    options: RecordingOptions,
    as_json: JsonOption = False,
    model: ModelOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Find where one sensor stands on another's floor.

    It takes two recordings of someone who walks about where both sensors see them.
    """
    from depthid.bundle.model import Bundle
    from depthid.config import load_settings
    from depthid.pipeline.aligning import align_recordings
    from depthid.sources.recordings.recording import open_recording

    settings = load_settings(flags={"model": model, "threads": threads})
    first, second = open_recording(recording_a, options), open_recording(recording_b, options)
    bundle = Bundle(settings.model, provider=settings.provider, threads=settings.threads)
    found = align_recordings(first, second, bundle)
    if as_json:
        fields = asdict(found.placement) | {"error_m": found.error_m, "seconds": found.seconds}
        typer.echo(json.dumps({name: round(value, 3) + 0.0 for name, value in fields.items()}))
        return
    placement = found.placement
    typer.echo(f"x        {placement.x_m:7.2f} m to the right of the first sensor")
    typer.echo(f"y        {placement.y_m:7.2f} m ahead of it")
    typer.echo(f"Heading  {placement.heading_deg:7.1f} degrees anticlockwise from above")
    typer.echo(
        f"Error    {found.error_m:7.2f} m between the two views of a person, over {found.seconds:.0f} s of walking"
    )
    typer.echo(
        f"To place it: depthid sensors place B --beside A --at={placement.x_m:.2f},{placement.y_m:.2f}"
        f" --heading={placement.heading_deg:.1f}"
    )
