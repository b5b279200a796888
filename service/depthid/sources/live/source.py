"""What a capture worker reads from."""

from pathlib import Path
from typing import Protocol

from depthid.domain.frame import Frame
from depthid.sources.live.playback import Playback, SourceEnded
from depthid.sources.live.watchdog import Kinect
from depthid.sources.options import KinectOptions, RecordingOptions
from depthid.sources.recordings.recording import open_recording

__all__ = ["KINECT", "LiveSource", "SourceEnded", "open_source"]

KINECT = "kinect"


class LiveSource(Protocol):
    """A fault never raises: the source says what is wrong, and recovers by itself when it can."""

    fault: str | None  # why no frames are coming; None while they are
    dropped: int  # frames lost so far
    restarts: int  # times that the sensor has been opened again
    waited_s: float  # how long the frame that was read last had been waiting for its reader

    def read(self, timeout_s: float) -> Frame | None:
        """The next frame, or None if none comes in time. Its time is later than that of every frame before it."""

    def close(self) -> None: ...


def open_source(
    source: str | Path,
    options: RecordingOptions | None = None,
    *,
    loop: bool = False,
    kinect: KinectOptions | None = None,
) -> LiveSource:
    """`kinect`, or a recording. Raises `InputError` for what waiting cannot mend: a bad file, or no driver."""
    if source == KINECT:
        return Kinect(kinect or KinectOptions())
    return Playback(open_recording(source, options), loop=loop)
