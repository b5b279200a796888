"""What a user says about a source. The command line imports this, so it avoids numpy."""

from __future__ import annotations

import math
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING, Literal

from depthid.domain.errors import InputError

if TYPE_CHECKING:
    from depthid.domain.geometry import Floor, Intrinsics

Driver = Literal["auto", "libfreenect2", "sdk"]
Decoder = Literal["auto", "cuda", "opencl", "cpu"]


@dataclass(frozen=True, slots=True)
class RecordingOptions:
    """What a recording's files cannot say about themselves."""

    intrinsics: Intrinsics | None = None  # None: the recording's own, or those of the Kinect of that size
    depth_scale: float | None = None  # millimetres per stored unit; None: 1
    fps: float | None = None  # None: the recording's own times, or 30
    segmented: bool = False  # the background is already zero
    mirrored: bool = False  # left and right are swapped in the files, and are swapped back on reading
    floor: Floor | None = None  # for when none is in view

    def __post_init__(self) -> None:
        if self.depth_scale is not None and not 0 < self.depth_scale < math.inf:
            raise InputError(f"--depth-scale must be above 0, not {self.depth_scale:g}")
        if self.fps is not None and not 0.01 <= self.fps <= 1000:
            raise InputError(f"--fps must be from 0.01 to 1000, not {self.fps:g}")
        camera = self.intrinsics
        if camera and not (min(camera.fx, camera.fy) >= 10 and all(abs(value) < 1e5 for value in astuple(camera))):
            raise InputError("--intrinsics are in pixels, such as 365.5,365.5,254.9,205.4; fx and fy are at least 10")


def parse_recording_options(
    *,
    intrinsics: str | None,
    depth_scale: float | None,
    fps: float | None,
    segmented: bool,
    mirrored: bool,
    sensor_height: float | None,
    tilt: float | None,
) -> RecordingOptions:
    """From the flags of a command, or the fields of an upload."""
    from depthid.domain.geometry import Floor, Intrinsics

    camera = floor = None
    if intrinsics is not None:
        try:
            fx, fy, cx, cy = map(float, intrinsics.split(","))
        except ValueError:
            raise InputError(f"--intrinsics wants four numbers, fx,fy,cx,cy, not {intrinsics!r}") from None
        camera = Intrinsics(fx, fy, cx, cy)
    if tilt is not None and sensor_height is None:
        raise InputError("--tilt needs --sensor-height too")
    if sensor_height is not None:
        if not 0 < sensor_height <= 10:
            raise InputError(f"--sensor-height is in metres, above 0 and at most 10, not {sensor_height:g}")
        if not -90 <= (tilt or 0) <= 90:
            raise InputError(f"--tilt is in degrees down from level, from -90 to 90, not {tilt:g}")
        floor = Floor.from_mounting(sensor_height, tilt or 0)
    return RecordingOptions(camera, depth_scale, fps, segmented, mirrored, floor)


@dataclass(frozen=True, slots=True)
class KinectOptions:
    serial: str | None = None  # needed once more than one Kinect is connected
    driver: Driver = "auto"  # the Windows SDK where its package is installed, else libfreenect2
    pipeline: Decoder = "auto"  # where libfreenect2 decodes depth: the first of these three that works
