"""What a user says about a source. The command line imports this, so it avoids numpy."""

from __future__ import annotations

import math
import re
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING, Literal

from depthid.domain.errors import InputError

if TYPE_CHECKING:
    from depthid.domain.geometry import Floor, Intrinsics

KINECT = "kinect"
SENSOR_KINDS = (KINECT, "realsense", "orbbec")  # any other source is a path
KinectDriver = Literal["auto", "libfreenect2", "sdk"]
Decoder = Literal["auto", "cuda", "opencl", "cpu"]
ROTATIONS_DEG = (0, 90, 180, 270)
MAX_SIDE_PX = 4096


@dataclass(frozen=True, slots=True)
class RecordingOptions:
    """What a recording's files cannot say about themselves."""

    intrinsics: Intrinsics | None = None  # of the frames as stored. None: their own, or the Kinect's of that size
    depth_scale: float | None = None  # millimetres per stored unit; None: the recording's own, or 1
    fps: float | None = None  # None: the recording's own times, or 30
    segmented: bool = False  # the background is already zero
    mirrored: bool = False  # left and right are swapped in the files, and are swapped back on reading
    floor: Floor | None = None  # for when none is in view
    rotate_deg: int = 0  # each frame is turned clockwise by this much on reading
    roll_deg: float | None = None  # that remains after turning; `floor`, if given, includes it. None: it is found
    size_wh_px: tuple[int, int] | None = None  # of frames that have no header
    topic: str | None = None  # which stream, where a bag has several
    # For a file from someone else: the most that its frames may unpack to. It may then refer to no other file.
    max_bytes: int | None = None

    def __post_init__(self) -> None:
        if self.depth_scale is not None and not 0 < self.depth_scale < math.inf:
            raise InputError(f"--depth-scale must be above 0, not {self.depth_scale:g}")
        if self.fps is not None and not 0.01 <= self.fps <= 1000:
            raise InputError(f"--fps must be from 0.01 to 1000, not {self.fps:g}")
        camera = self.intrinsics
        if camera and not (min(camera.fx, camera.fy) >= 10 and all(abs(value) < 1e5 for value in astuple(camera))):
            raise InputError("--intrinsics are in pixels, such as 365.5,365.5,254.9,205.4; fx and fy are at least 10")
        if self.rotate_deg not in ROTATIONS_DEG:
            raise InputError(f"--rotate is 90, 180 or 270 degrees clockwise, not {self.rotate_deg}")
        if self.roll_deg is not None and not -180 <= self.roll_deg <= 180:
            raise InputError(f"--roll is in degrees, from -180 to 180, not {self.roll_deg:g}")
        if self.size_wh_px and not all(1 <= side <= MAX_SIDE_PX for side in self.size_wh_px):
            raise InputError(f"--size is in pixels, from 1 to {MAX_SIDE_PX} a side")


def parse_size(text: str) -> tuple[int, int] | None:
    """Width and height from `848x480`."""
    sides = re.fullmatch(r"\s*(\d{1,9})\s*[xX×*,]\s*(\d{1,9})\s*", text)
    return (int(sides[1]), int(sides[2])) if sides else None


def parse_recording_options(
    *,
    intrinsics: str | None = None,
    depth_scale: float | None = None,
    fps: float | None = None,
    segmented: bool = False,
    mirrored: bool = False,
    sensor_height: float | None = None,
    tilt: float | None = None,
    rotate: int | None = None,
    roll: float | None = None,
    size: str | None = None,
    topic: str | None = None,
    max_bytes: int | None = None,
) -> RecordingOptions:
    """From the flags of a command, or the fields of an upload."""
    from depthid.domain.geometry import Intrinsics

    camera = size_wh_px = None
    if intrinsics is not None:
        try:
            fx, fy, cx, cy = map(float, intrinsics.split(","))
        except ValueError:
            raise InputError(f"--intrinsics wants four numbers, fx,fy,cx,cy, not {intrinsics!r}") from None
        camera = Intrinsics(fx, fy, cx, cy)
    if size is not None and not (size_wh_px := parse_size(size)):
        raise InputError(f"--size wants a width and a height, as in 848x480, not {size!r}")
    return RecordingOptions(
        intrinsics=camera,
        depth_scale=depth_scale,
        fps=fps,
        segmented=segmented,
        mirrored=mirrored,
        floor=given_floor(sensor_height, tilt, roll),
        rotate_deg=rotate or 0,
        roll_deg=roll,
        size_wh_px=size_wh_px,
        topic=(topic or "").strip() or None,
        max_bytes=max_bytes,
    )


def given_floor(sensor_height_m: float | None, tilt_deg: float | None, roll_deg: float | None) -> Floor | None:
    from depthid.domain.geometry import Floor

    if sensor_height_m is None:
        if tilt_deg is not None:
            raise InputError("--tilt needs --sensor-height too")
        return None
    if not 0 < sensor_height_m <= 10:
        raise InputError(f"--sensor-height is in metres, above 0 and at most 10, not {sensor_height_m:g}")
    if not -90 <= (tilt_deg or 0) <= 90:
        raise InputError(f"--tilt is in degrees down from level, from -90 to 90, not {tilt_deg:g}")
    if not -180 <= (roll_deg or 0) <= 180:
        raise InputError(f"--roll is in degrees, from -180 to 180, not {roll_deg:g}")
    return Floor.from_mounting(sensor_height_m, tilt_deg or 0, roll_deg or 0)


@dataclass(frozen=True, slots=True)
class SensorOptions:
    source: str = KINECT  # one of `SENSOR_KINDS`, a Python file, or a recording
    serial: str | None = None  # needed once more than one of a kind is connected
    driver: KinectDriver = "auto"  # the Windows SDK where its package is installed, else libfreenect2
    pipeline: Decoder = "auto"  # where libfreenect2 decodes depth: the first of these three that works
    max_range_m: float = 4.5  # how far it is expected to see
    frames: RecordingOptions = RecordingOptions()

    @property
    def is_live(self) -> bool:
        return self.source in SENSOR_KINDS or self.source.endswith(".py")
