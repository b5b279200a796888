"""`depthid inspect`."""

from pathlib import Path

import typer

from depthid.cli.options import with_recording_options
from depthid.sources.options import RecordingOptions


@with_recording_options
def inspect(recording: Path, options: RecordingOptions) -> None:
    """Describe a recording."""
    from depthid.sources.recording import open_recording

    typer.echo(len(list(open_recording(recording, options))))
