"""Kinect for Windows SDK 2.0, through kinect-next. Unlike libfreenect2, it supplies a body index."""

from collections.abc import Generator

import numpy as np
from kinect_next import KinectSensor, KinectTimeoutError, StreamType

from depthid.domain.frame import Frame
from depthid.domain.geometry import Intrinsics
from depthid.sources.live.drivers.interface import Inventory, Opening, Report, Started
from depthid.sources.options import SensorOptions
from depthid.sources.orientation import MIRRORED

_WAIT_MS = 250
_FPS = 30


def inventory() -> Inventory:
    KinectSensor(StreamType.DEPTH).close()  # fails without the runtime, which lets programs share the sensor
    return Inventory()


def stream(options: SensorOptions, attempt: int) -> Generator[Report]:
    """The SDK knows only one sensor."""
    yield Opening(None)
    with KinectSensor(StreamType.DEPTH | StreamType.BODY_INDEX) as sensor:
        yield Started(_FPS)
        intrinsics = Intrinsics(0, 0, 0, 0)
        while True:
            try:
                frames = sensor.wait_for_frames(timeout_ms=_WAIT_MS)
            except KinectTimeoutError:
                continue
            if not intrinsics.fx:  # zero until the runtime has read the sensor's calibration
                intrinsics = Intrinsics(*sensor.mapper.get_depth_camera_intrinsics())
            if intrinsics.fx and frames.depth is not None:
                # The SDK's background of 255 wraps round to 0.
                body_index = None if frames.body_index is None else frames.body_index.data + np.uint8(1)
                yield MIRRORED.upright(Frame(frames.relative_time_ns / 1e9, frames.depth.data, intrinsics, body_index))
