"""`depthid identify`."""

import json
import sys
from collections import deque
from collections.abc import Iterable, Iterator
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
    from depthid.pipeline.results import FrameResult, TrackResult, TrackSummary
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
    from depthid.pipeline.identifying import Identification
    from depthid.pipeline.stages import nobody_found, observer_options
    from depthid.pipeline.video import Video
    from depthid.sources.recordings.recording import open_recording

    settings = load_settings(config, {"data": data, "model": model, "threads": threads})
    bundle = Bundle(settings.model, provider=settings.provider, threads=settings.threads)
    gallery, names = load_named_gallery(settings.data, bundle, show_progress)
    if not gallery.people and not as_json:
        typer.echo(f"Nobody is enrolled in {settings.data}, so everyone will be unknown.", err=True)

    nobody = nobody_found(observer_options(options))

    def report(given: str, video: Video | None) -> Iterator[str]:
        identification = Identification(bundle, gallery, names, options, summary)
        # Lines that stream to the terminal show progress themselves, and a bar would break them up.
        results = _play(
            open_recording(given, options), identification, video, watched=summary or not sys.stdout.isatty()
        )
        if not summary:
            return _json_lines(given, results) if as_json else _changes(given, results, nobody)
        deque(results, maxlen=0)
        return (
            _json_lines(given, identification.summaries())
            if as_json
            else _table(given, identification.summaries(), nobody)
        )

    failed = False
    with closing(Video(video_path)) if video_path else nullcontext() as video:
        for given in recordings:
            try:
                for line in report(given, video):
                    typer.echo(line)
            except InputError as error:
                typer.echo(f"Error: {error}", err=True)
                failed = True
    if failed:
        raise typer.Exit(2)


def _play(
    recording: "Recording", identification: "Identification", video: "Video | None", watched: bool
) -> Iterator["FrameResult"]:
    from depthid.domain.frame import UnreadableFrame

    for frame in show_progress(recording, recording.path.name) if watched else recording:
        result = identification.step(frame)
        if isinstance(frame, UnreadableFrame):
            typer.echo(f"Skipped: {frame.error}", err=True)
        elif video:
            video.write(identification.draw(frame, result), recording.fps)
        yield result


def _json_lines(given: str, results: Iterable["FrameResult | TrackSummary"]) -> Iterator[str]:
    import msgspec

    for result in results:
        fields = {"recording": given} | msgspec.to_builtins(result)
        if fields.get("error") is None:
            fields.pop("error", None)
        yield json.dumps(fields)


def _changes(given: str, results: Iterable["FrameResult"], nobody: str) -> Iterator[str]:
    """A line whenever a track comes into view, is judged differently, or goes."""
    yield typer.format_filename(given)
    before: dict[int, TrackResult] = {}
    anyone = False
    for result in results:
        if result.error:
            continue
        now = {track.track: track for track in result.tracks}
        for number in sorted(before.keys() | now.keys()):
            old, new = before.get(number), now.get(number)
            if not (old and new and (old.state, old.person) == (new.state, new.person)):
                yield f"  frame {result.frame:<6} track {number:<4} {_verdict(new) if new else 'out of view'}"
        before, anyone = now, anyone or bool(now)
    if not anyone:
        yield f"  {nobody}"


def _table(given: str, summaries: list["TrackSummary"], nobody: str) -> Iterator[str]:
    yield typer.format_filename(given)
    for track in summaries:
        frames = f"{track.first_frame}-{track.last_frame}"
        ranked = sorted(((score, name) for name, score in track.scores.items() if score is not None), reverse=True)
        label = "next" if track.person else "nearest"
        nearest = next((f"; {label}: {name} ({score:.2f})" for score, name in ranked if name != track.person), "")
        yield f"  track {track.track:<4} frames {frames:<12} {_verdict(track)}{nearest}"
    if not summaries:
        yield f"  {nobody}"


def _verdict(track: "TrackResult | TrackSummary") -> str:
    return f"{track.person} ({track.score:.2f})" if track.person else track.state
