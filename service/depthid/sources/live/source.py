"""What a capture worker reads from."""

import difflib
from pathlib import Path
from typing import Protocol

import structlog

from depthid.domain.errors import InputError
from depthid.domain.frame import Frame
from depthid.sources.live.playback import Playback, SourceEnded
from depthid.sources.live.watchdog import Watchdog
from depthid.sources.options import SENSOR_KINDS, SensorOptions
from depthid.sources.recordings.recording import Recording, open_recording

__all__ = ["LiveSource", "SourceEnded", "open_played", "open_source"]

log = structlog.get_logger()


class LiveSource(Protocol):
    """A fault never raises: the source says what is wrong, and recovers by itself when it can."""

    fault: str | None  # why no frames are coming; None while they are
    dropped: int  # frames lost so far
    restarts: int  # times that the sensor has been opened again
    waited_s: float  # how long the frame that was read last had been waiting for its reader

    def read(self, timeout_s: float) -> Frame | None:
        """The next frame, or None if none comes in time. Its time is later than that of every frame before it."""

    def close(self) -> None: ...


def open_played(options: SensorOptions) -> Recording:
    """The recording that stands in for a sensor. A sensor's kind that was mistyped ends up here too."""
    path = Path(options.source)
    if not path.exists() and difflib.get_close_matches(path.name.lower(), SENSOR_KINDS):
        raise InputError(f"{options.source}: no such file or folder; a sensor is one of {', '.join(SENSOR_KINDS)}")
    return open_recording(options.source, options.frames)


def open_source(options: SensorOptions, *, loop: bool = False) -> LiveSource:
    """Raises `InputError` for what waiting cannot mend: a bad file, or no driver."""
    if options.is_live:
        return Watchdog(options)
    recording = open_played(options)
    if recording.assumption:
        log.warning(recording.assumption, source=options.source)
    return Playback(recording, loop=loop)
