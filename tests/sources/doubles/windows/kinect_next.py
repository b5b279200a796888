"""The part of kinect-next 3.0.0 that depthid uses, as its source describes it."""

import enum
from types import SimpleNamespace

import bench
import numpy as np


class KinectError(Exception):
    pass


class KinectNotAvailableError(KinectError):
    pass


class KinectTimeoutError(KinectError):
    pass


class StreamType(enum.IntFlag):
    COLOR = 1
    DEPTH = 8
    BODY_INDEX = 16
    BODY = 32


class KinectSensor:
    def __init__(self, streams=StreamType.COLOR | StreamType.DEPTH | StreamType.BODY):
        if bench.state()["fault"] == "no library":
            raise KinectNotAvailableError("Kinect20.dll was not found")
        bench.note(f"start rgb={bool(streams & StreamType.COLOR)}")
        self._streams = streams
        self._number = 0
        self.mapper = SimpleNamespace(get_depth_camera_intrinsics=self._intrinsics)

    def _intrinsics(self):
        return (bench.FX, bench.FY, bench.CX, bench.CY) if self._number > 2 else (0.0,) * 4

    def wait_for_frames(self, timeout_ms=5000):
        depth_mm = bench.expose(self._number, timeout_ms / 1000)
        if depth_mm is None:
            raise KinectTimeoutError(f"Timed out waiting for a frame ({timeout_ms} ms).")
        self._number += 1
        body_index = np.where(depth_mm == 1500, 0, 255).astype(np.uint8)
        return SimpleNamespace(
            depth=None if self._number % 5 == 0 else SimpleNamespace(data=depth_mm),
            body_index=SimpleNamespace(data=body_index) if self._streams & StreamType.BODY_INDEX else None,
            relative_time_ns=self._number * 33_333_300,
        )

    def close(self):
        bench.note("close")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
