"""libfreenect2, through pylibfreenect2. The binding reports no failure: it carries on, or it crashes."""

import os
import warnings
from collections.abc import Generator, Iterator
from typing import Any

import numpy as np

from depthid.domain.frame import Frame
from depthid.domain.geometry import Intrinsics
from depthid.sources.live.drivers.interface import (
    Inventory,
    Opening,
    Report,
    SensorError,
    Started,
    choose_serial,
    unwrapped,
)
from depthid.sources.options import Decoder, SensorOptions
from depthid.sources.orientation import MIRRORED
from depthid.sources.recordings.units import to_millimetres

# Best first. OpenGL is left out, because it ends the process where there is no display.
PIPELINES: dict[Decoder, str] = {
    "cuda": "CudaPacketPipeline",
    "opencl": "OpenCLPacketPipeline",
    "cpu": "CpuPacketPipeline",
}
_TICK_S = 0.125e-3
_TICKS_WRAP = 1 << 32  # after 6.2 days
_WAIT_MS = 250
_FPS = 30


def _load_binding() -> Any:
    os.environ.setdefault("LIBFREENECT2_LOGGER_LEVEL", "warning")
    with warnings.catch_warnings(action="ignore"):  # it imports pkg_resources
        import pylibfreenect2
    return pylibfreenect2


def _built_pipelines(binding: Any) -> list[Decoder]:
    return [name for name, attribute in PIPELINES.items() if hasattr(binding, attribute)]


def _connected_serials(context: Any) -> list[str]:
    return [context.getDeviceSerialNumber(index).decode() for index in range(context.enumerateDevices())]


def inventory() -> Inventory:
    binding = _load_binding()
    return Inventory(tuple(_connected_serials(binding.Freenect2())), tuple(_built_pipelines(binding)))


def stream(options: SensorOptions, attempt: int) -> Generator[Report]:
    """With the pipeline on `auto`, each attempt takes the next one."""
    binding = _load_binding()
    pipelines = [name for name in _built_pipelines(binding) if options.pipeline in ("auto", name)]
    if not pipelines:
        raise SensorError(f"libfreenect2 was built without the {options.pipeline} pipeline")
    context = binding.Freenect2()
    serial = choose_serial("Kinect", options.serial, _connected_serials(context))  # opening any other would crash
    pipeline = pipelines[attempt % len(pipelines)]
    yield Opening(serial, pipeline, is_last_resort=pipeline == "cpu" and len(pipelines) > 1)
    device = context.openDevice(serial.encode(), pipeline=getattr(binding, PIPELINES[pipeline])())
    listener = binding.SyncMultiFrameListener(binding.FrameType.Depth)
    device.setIrAndDepthFrameListener(listener)
    try:
        device.startStreams(rgb=False, depth=True)
        if not device.getIrCameraParams().fx > 0:
            raise SensorError(f"Kinect {serial} did not start; check its power supply and its USB 3 port")
        yield Started(_FPS)
        yield from _frames(binding, device, listener)
    finally:
        device.stop()
        device.close()


def _frames(binding: Any, device: Any, listener: Any) -> Iterator[Frame]:
    camera = device.getIrCameraParams()
    intrinsics = Intrinsics(camera.fx, camera.fy, camera.cx, camera.cy)
    # The intrinsics describe a pinhole camera only once the lens's distortion is undone.
    registration = binding.Registration(camera, device.getColorCameraParams())
    undistorted = binding.Frame(512, 424, 4)
    ticks = None
    while True:
        frames = listener.waitForNewFrame(milliseconds=_WAIT_MS)
        if frames is None:
            continue
        try:
            depth = frames["depth"]
            ticks = unwrapped(depth.timestamp, ticks, _TICKS_WRAP)
            registration.undistortDepth(depth, undistorted)
        finally:
            listener.release(frames)
        yield MIRRORED.upright(Frame(ticks * _TICK_S, to_millimetres(undistorted.asarray(np.float32)), intrinsics))
