"""`depthid identify`."""

import sys
from collections import deque
from collections.abc import Iterator
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from depthid.cli.options import ConfigOption, DataOption, JsonOption, ModelOption, ThreadsOption, with_recording_options
from depthid.cli.progress import show_progress
from depthid.domain.errors import InputError
from depthid.sources.options import RecordingOptions

if TYPE_CHECKING:
    from depthid.pipeline.identifying import Identification
    from depthid.pipeline.results import FrameResult
    from depthid.pipeline.video import Video
    from depthid.sources.recordings.recording import Recording


@with_recording_options
def identify(
    # Strings, because the output repeats each as it was given, and a Path would tidy it.
    recordings: Annotated[list[str], typer.Argument(metavar="RECORDING...", help="Each is processed on its own.")],
    options: RecordingOptions,
    summary: Annotated[
        bool, typer.Option("--summary", help="One line for each track, as it stood at its end.")
    ] = False,
    as_json: JsonOption = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_mot: Annotated[bool, typer.Option("--mot", help="Print one recording's tracks in the MOT format.")] = False,
    video_path: Annotated[
        Path | None, typer.Option("--video", metavar="OUT.mp4", help="Also draw what was seen, as a video.")
    ] = None,
    data: DataOption = None,
    model: ModelOption = None,
    threads: ThreadsOption = None,
    config: ConfigOption = None,
) -> None:
    """Say who is in recordings."""
    from depthid.bundle.model import Bundle
    from depthid.config import load_settings
    from depthid.people.gallery import load_named_gallery
    from depthid.pipeline import tables, text
    from depthid.pipeline.identifying import Identification
    from depthid.pipeline.stages import nobody_found, observer_options
    from depthid.pipeline.video import Video
    from depthid.sources.recordings.recording import open_recording

    form = _form({"--json": as_json, "--csv": as_csv, "--mot": as_mot}, summary, len(recordings))
    settings = load_settings(config, {"data": data, "model": model, "threads": threads})
    bundle = Bundle(settings.model, provider=settings.provider, threads=settings.threads)
    gallery, names = load_named_gallery(settings.data, bundle, show_progress)
    if not gallery.people and form is None:
        typer.echo(f"Nobody is enrolled in {settings.data}, so everyone will be unknown.", err=True)
    nobody = nobody_found(observer_options(options))
    noted: set[str] = set()

    def report(given: str, video: Video | None) -> Iterator[str]:
        recording = open_recording(given, options)
        if recording.assumption and recording.assumption not in noted:
            noted.add(recording.assumption)
            typer.echo(f"Note: {recording.assumption}", err=True)
        identification = Identification(bundle, gallery, names, recording, summarise=summary)
        # Lines that stream to the terminal show progress themselves, and a bar would break them up.
        frames = _play(recording, identification, video, watched=summary or not sys.stdout.isatty())
        if summary:
            deque(frames, maxlen=0)
        results, shown = identification.summaries() if summary else frames, typer.format_filename(given)
        if as_json:
            yield from text.json_lines(given, results)
        elif as_csv:
            yield from (tables.csv_line((shown, *row)) for row in tables.csv_rows(results))
        elif as_mot:
            yield from tables.mot_lines(frames)
        else:
            yield shown
            yield from text.table(identification.summaries(), nobody) if summary else text.changes(frames, nobody)
        for warning in identification.warnings:
            typer.echo(f"Warning: {shown}: {warning}", err=True)

    failed = False
    with closing(Video(video_path)) if video_path else nullcontext() as video:
        if as_csv:
            typer.echo(tables.csv_line(("recording", *(tables.SUMMARY_COLUMNS if summary else tables.FRAME_COLUMNS))))
        for given in recordings:
            try:
                for line in report(given, video):
                    typer.echo(line)
            except InputError as error:
                typer.echo(f"Error: {error}", err=True)
                failed = True
    if failed:
        raise typer.Exit(2)


def _form(flags: dict[str, bool], summary: bool, recordings: int) -> str | None:
    """The flag that says how to print, or None for a person to read."""
    given = [flag for flag, is_given in flags.items() if is_given]
    if len(given) > 1:
        raise InputError(f"give only one of {' and '.join(given)}")
    if given == ["--mot"] and (summary or recordings > 1):
        raise InputError("--mot describes each frame of one recording; give only one, and no --summary")
    return given[0] if given else None


def _play(
    recording: "Recording", identification: "Identification", video: "Video | None", watched: bool
) -> Iterator["FrameResult"]:
    for frame in show_progress(recording, recording.path.name) if watched else recording:
        result = identification.step(frame)
        if result.error:
            typer.echo(f"Skipped: {result.error}", err=True)
        if video and (picture := identification.draw()) is not None:
            video.write(picture, recording.fps)
        yield result
