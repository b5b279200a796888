"""What a user says about a source. The command line imports this, so it avoids numpy."""

from __future__ import annotations

import math
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING, Literal

from depthid.domain.errors import InputError

if TYPE_CHECKING:
    from depthid.domain.geometry import Floor, Intrinsics

Driver = Literal["auto", "libfreenect2", "sdk"]
Pipeline = Literal["auto", "cuda", "opencl", "cpu"]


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


@dataclass(frozen=True, slots=True)
class KinectOptions:
    serial: str | None = None  # needed once more than one Kinect is connected
    driver: Driver = "auto"  # the Windows SDK where its package is installed, else libfreenect2
    pipeline: Pipeline = "auto"  # where libfreenect2 decodes depth: the first of these three that works
