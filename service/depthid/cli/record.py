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
from depthid.sources.options import RecordingOptions, SensorOptions

if TYPE_CHECKING:
    from depthid.domain.frame import Frame

_BACKLOG_FRAMES = 90  # rides out a slow disk
_OPENINGS = 3  # one for each pipeline


@with_recording_options
def record(
    out: Annotated[Path, typer.Argument(metavar="OUT.depthid", help="A new file.")],
    options: RecordingOptions,
    source: Annotated[
        str | None, typer.Option(metavar="kinect|realsense|orbbec|FILE", help="A sensor, or a recording to convert.")
    ] = None,
    sensor: Annotated[str | None, typer.Option(metavar="NAME", help="A sensor from the configuration.")] = None,
    serial: Annotated[str | None, typer.Option(metavar="SERIAL", help="Which sensor, if there are several.")] = None,
    seconds: Annotated[float | None, typer.Option(metavar="N", help="Stop after this long, not at Ctrl+C.")] = None,
    config: ConfigOption = None,
) -> None:
    """Save depth losslessly, with its times and intrinsics.

    The file holds the bodies of everyone in view, enrolled or not.
    """
    from depthid.sources.recordings.native import RecordingWriter

    if seconds is not None and not seconds > 0:
        raise InputError(f"--seconds must be above 0, not {seconds:g}")
    stop = threading.Event()
    chosen = _choose(config, sensor, source, serial, options)
    frames = _from_sensor(chosen, stop) if chosen.is_live else _from_file(chosen)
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


def _choose(
    config: Path | None, name: str | None, source: str | None, serial: str | None, options: RecordingOptions
) -> SensorOptions:
    """A configured sensor as the flags amend it, or else what the flags describe by themselves."""
    from depthid.cli.logs import configure_logs
    from depthid.cli.sensors import choose_sensors, sensor_options
    from depthid.config import SensorSettings, load_settings
    from depthid.sources.options import KINECT

    settings = load_settings(config)
    configure_logs(settings.log)
    sensors = settings.sensors or {KINECT: SensorSettings()}
    if name is not None and name not in sensors:
        raise InputError(f"no sensor named {name!r} is configured; there are: {', '.join(sensors)}")
    if name is None:
        # A recording to convert must not take on the mounting of a sensor that has nothing to do with it.
        fitting = {key: each for key, each in sensors.items() if source in (None, each.source)}
        fitting = {key: each for key, each in fitting.items() if not serial or each.serial in (None, serial)}
        if len(fitting) > 1:
            raise InputError(f"say with --sensor which of {', '.join(fitting)} to record")
        settings = settings.model_copy(update={"sensors": fitting})
    [sensor] = choose_sensors(settings, name, source, serial, False, options).sensors.values()
    return sensor_options(sensor)


def _from_sensor(options: SensorOptions, stop: threading.Event) -> Generator[Frame]:
    """Gives up on a sensor that never starts, but waits for one that has worked to come back."""
    from depthid.sources.live.watchdog import Watchdog

    has_worked = False
    with contextlib.closing(Watchdog(options, backlog=_BACKLOG_FRAMES)) as sensor:
        try:
            while not stop.is_set():
                if frame := sensor.read(timeout_s=0.2):
                    has_worked = True
                    yield frame
                elif not has_worked and sensor.failures >= _OPENINGS and sensor.fault:
                    raise InputError(f"{options.source}: {sensor.fault}")
        finally:
            if sensor.dropped:
                typer.echo(f"{sensor.dropped:,} frames were dropped.", err=True)


def _from_file(options: SensorOptions) -> Generator[Frame]:
    from depthid.domain.frame import UnreadableFrame
    from depthid.sources.live.source import open_played

    recording = open_played(options)
    if recording.assumption:
        typer.echo(f"Note: {recording.assumption}", err=True)
    for frame in recording:
        if isinstance(frame, UnreadableFrame):
            typer.echo(f"Skipped: {frame.error}", err=True)
        else:
            yield frame
