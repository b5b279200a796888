"""pylibfreenect2 0.1.4 as its source and documentation describe it, with its ways of failing."""

import enum
import time
from types import SimpleNamespace

import bench
import numpy as np

if bench.state()["fault"] == "no library":
    raise ImportError("libfreenect2.so.0.2: cannot open shared object file")


class FrameType(enum.IntEnum):
    Color = 1
    Ir = 2
    Depth = 4


class _Pipeline:
    is_used = False


class CpuPacketPipeline(_Pipeline):
    name = "cpu"


# A GPU class exists only if it was compiled in.
if "cuda" in bench.state()["built"]:

    class CudaPacketPipeline(_Pipeline):
        name = "cuda"


if "opencl" in bench.state()["built"]:

    class OpenCLPacketPipeline(_Pipeline):
        name = "opencl"


class Frame:
    def __init__(self, width, height, bytes_per_pixel):
        assert bytes_per_pixel == 4
        self._data = np.zeros((height, width), np.float32)
        self._ticks = 0
        self.is_released = False

    def _touch(self):
        if self.is_released:
            bench.crash()

    @property
    def timestamp(self):
        self._touch()
        return self._ticks

    def asarray(self, dtype=None):
        self._touch()
        return self._data  # a view, never a copy


class Registration:
    def __init__(self, irparams, cparams):
        assert irparams.fx, "camera parameters are valid only once the streams have started"

    def undistortDepth(self, depth, undistorted):
        undistorted.asarray(np.float32)[:] = depth.asarray()


class SyncMultiFrameListener:
    def __init__(self, frame_types=7):
        self.frame_types = frame_types
        self.device = None
        self._number = 0
        self._held = None

    def waitForNewFrame(self, frame_map=None, milliseconds=-1):
        assert frame_map is None, "the time-out must be given by keyword"
        assert self._held is None, "a frame map was not released"
        if milliseconds < 0:
            bench.hang()
        # It waits for every type that it was made with.
        if not (self.device and self.device.is_streaming) or self.frame_types & FrameType.Color:
            time.sleep(milliseconds / 1000)
            return None
        depth_mm = bench.expose(self._number, milliseconds / 1000)
        if depth_mm is None:
            return None
        now = bench.state()
        self._number += now["step"]
        frame = Frame(512, 424, 4)
        # A card that cannot run the kernels still hands over a frame, and the binding hides its status.
        frame.asarray()[:] = 0 if self.device._pipeline.name in now.get("blank", ()) else depth_mm
        frame.asarray()[0, :3] = np.nan, np.inf, -1
        frame._ticks = (now["first_tick"] + 266 * self._number) % 2**32
        self._held = {"depth": frame}
        return self._held

    def release(self, frame_map):
        frame_map["depth"].is_released = True
        self._held = None


class _Device:
    def __init__(self, pipeline):
        self._pipeline = pipeline
        self._is_started = self.is_streaming = False

    def setIrAndDepthFrameListener(self, listener):
        if self._pipeline is None:  # the open failed, and this is a null pointer
            bench.crash()
        listener.device = self

    def startStreams(self, rgb, depth):
        bench.note(f"start rgb={rgb}")
        now = bench.state()
        self._is_started = now["fault"] != "no start"
        self.is_streaming = self._is_started and depth and self._pipeline.name in now["working"]

    def getIrCameraParams(self):
        values = (bench.FX, bench.FY, bench.CX, bench.CY) if self._is_started else (0.0,) * 4
        return SimpleNamespace(**dict(zip(("fx", "fy", "cx", "cy"), values, strict=True)))

    def getColorCameraParams(self):
        return SimpleNamespace()

    def stop(self):
        bench.note("stop")

    def close(self):
        bench.note("close")


class Freenect2:
    def enumerateDevices(self):
        self._serials = bench.state()["serials"]
        return len(self._serials)

    def getDeviceSerialNumber(self, idx):
        return self._serials[idx].encode() if idx < len(self._serials) else b""

    def openDevice(self, name, pipeline=None):
        # With no pipeline it takes OpenGL, which ends a process that has no display.
        if pipeline is None or pipeline.is_used:
            bench.crash()
        pipeline.is_used = True
        bench.note(f"open {name.decode()} {pipeline.name}")
        if bench.state()["fault"] == "hang":
            bench.hang()
        is_first = (bench.FOLDER / "calls.log").read_text().count(" open ") == 1
        is_busy = bench.state()["fault"] in (("busy", "busy once") if is_first else ("busy",))
        opens = name.decode() in self._serials and not is_busy
        return _Device(pipeline if opens else None)
