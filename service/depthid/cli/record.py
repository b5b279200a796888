"""`depthid record`."""

from __future__ import annotations

import contextlib
import signal
import threading
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from depthid.cli.options import ConfigOption, with_recording_options
from depthid.cli.progress import show_progress
from depthid.domain.errors import InputError
from depthid.sources.options import KinectOptions, RecordingOptions

if TYPE_CHECKING:
    from depthid.domain.frame import Frame

_BACKLOG_FRAMES = 90  # rides out a slow disk
_OPENINGS = 3  # one for each pipeline


@with_recording_options
def record(
    out: Annotated[Path, typer.Argument(metavar="OUT.depthid", help="A new file.")],
    options: RecordingOptions,
    source: Annotated[
        str, typer.Option(metavar="kinect|RECORDING", help="The Kinect, or a recording to convert.")
    ] = "kinect",
    sensor: Annotated[str | None, typer.Option(metavar="NAME", help="A Kinect from the configuration.")] = None,
    serial: Annotated[str | None, typer.Option(metavar="SERIAL", help="Which Kinect, if there are several.")] = None,
    seconds: Annotated[float | None, typer.Option(metavar="N", help="Stop after this long, not at Ctrl+C.")] = None,
    config: ConfigOption = None,
) -> None:
    """Save depth losslessly, with its times and intrinsics.

    The file holds the bodies of everyone in view, enrolled or not.
    """
    from depthid.sources.live.source import KINECT
    from depthid.sources.recordings.native import RecordingWriter

    if seconds is not None and not seconds > 0:
        raise InputError(f"--seconds must be above 0, not {seconds:g}")
    stop = threading.Event()
    frames = (
        _from_kinect(_kinect_options(config, sensor, serial), stop) if source == KINECT else _from_file(source, options)
    )
    first_s = length_s = 0.0
    with _stop_on_signal(stop), RecordingWriter(out) as writer, contextlib.closing(frames):
        for frame in show_progress(frames, "Recording"):
            first_s = first_s if writer.frames else frame.captured_at_s
            if stop.is_set() or (seconds and frame.captured_at_s - first_s >= seconds):
                break
            writer.write(frame)
            length_s = frame.captured_at_s - first_s
    if not writer.frames:
        raise InputError(f"{out}: stopped before the first frame, so nothing was saved")
    rate = f", {(writer.frames - 1) / length_s:.1f} a second" if length_s > 0 else ""
    typer.echo(f"Saved {writer.frames:,} frames{rate}, in {out} ({out.stat().st_size / 1e6:,.1f} MB).")


@contextlib.contextmanager
def _stop_on_signal(stop: threading.Event) -> Generator[None]:
    previous = {number: signal.signal(number, lambda *_: stop.set()) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _kinect_options(config: Path | None, name: str | None, serial: str | None) -> KinectOptions:
    from depthid.cli.logs import configure_logs
    from depthid.config import SensorSettings, load_settings
    from depthid.sources.live.source import KINECT

    settings = load_settings(config)
    configure_logs(settings.log)
    sensors = settings.sensors or {KINECT: SensorSettings()}
    if name is not None and name not in sensors:
        raise InputError(f"no sensor named {name!r} is configured; there are: {', '.join(sensors)}")
    if name is None and len(sensors) == 1:
        (name,) = sensors
    sensor = sensors[name] if name else SensorSettings()
    return KinectOptions(serial or sensor.serial, sensor.driver, sensor.pipeline)


def _from_kinect(options: KinectOptions, stop: threading.Event) -> Generator[Frame]:
    """Gives up on a sensor that never starts, but waits for one that has worked to come back."""
    from depthid.sources.live.watchdog import Kinect

    has_worked = False
    with contextlib.closing(Kinect(options, backlog=_BACKLOG_FRAMES)) as kinect:
        try:
            while not stop.is_set():
                if frame := kinect.read(timeout_s=0.2):
                    has_worked = True
                    yield frame
                elif not has_worked and kinect.restarts >= _OPENINGS and kinect.fault:
                    raise InputError(f"kinect: {kinect.fault}")
        finally:
            if kinect.dropped:
                typer.echo(f"{kinect.dropped:,} frames were dropped.", err=True)


def _from_file(path: str, options: RecordingOptions) -> Generator[Frame]:
    from depthid.domain.frame import UnreadableFrame
    from depthid.sources.recordings.recording import open_recording

    for frame in open_recording(path, options):
        if isinstance(frame, UnreadableFrame):
            typer.echo(f"Skipped: {frame.error}", err=True)
        else:
            yield frame
