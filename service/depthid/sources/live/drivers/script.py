"""A user's own camera: a Python file whose `frames()` gives what `depthid.open_recording` takes."""

import runpy
import sys
import time
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

from depthid.domain.frame import Frame, UnreadableFrame
from depthid.sources.live.drivers.interface import Inventory, Opening, Report, SensorError, Started
from depthid.sources.options import SensorOptions
from depthid.sources.recordings.memory import open_frames


def inventory() -> Inventory:
    return Inventory()


def stream(options: SensorOptions, attempt: int) -> Generator[Report]:
    yield Opening(None)
    sys.path.insert(0, str(Path(options.source).resolve().parent))  # as for any script
    frames = runpy.run_path(options.source).get("frames")
    if not callable(frames):
        raise SensorError(f"{options.source} defines no function `frames`")
    timed = (item if isinstance(item, tuple | Frame) else (time.monotonic(), item) for item in frames())
    recording = open_frames(timed, replace(options.frames, fps=None))
    yield Started(None)
    for frame in recording:
        if isinstance(frame, UnreadableFrame):
            raise SensorError(f"{options.source}: {frame.error}")
        yield frame
    raise SensorError(f"{options.source}: its frames have ended")
