"""libfreenect2, through pylibfreenect2. The binding reports no failure: it carries on, or it crashes."""

import os
import warnings
from collections.abc import Generator, Iterator
from typing import Any

import numpy as np

from depthid.domain.frame import Frame
from depthid.domain.geometry import Intrinsics
from depthid.sources.live.messages import Failed, Opening, Report, Started
from depthid.sources.options import Decoder, KinectOptions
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


def load_binding() -> Any:
    os.environ.setdefault("LIBFREENECT2_LOGGER_LEVEL", "warning")
    with warnings.catch_warnings(action="ignore"):  # it imports pkg_resources
        import pylibfreenect2
    return pylibfreenect2


def built_pipelines(binding: Any) -> list[Decoder]:
    return [name for name, attribute in PIPELINES.items() if hasattr(binding, attribute)]


def connected_serials(context: Any) -> list[str]:
    return [context.getDeviceSerialNumber(index).decode() for index in range(context.enumerateDevices())]


def stream(options: KinectOptions, attempt: int) -> Generator[Report]:
    """Open the sensor and yield its frames for ever. With the pipeline on `auto`, each attempt takes the next one."""
    binding = load_binding()
    pipelines = [name for name in built_pipelines(binding) if options.pipeline in ("auto", name)]
    context = binding.Freenect2()
    serials = connected_serials(context)
    # Opening a serial that is not there would crash.
    if reason := _why_not_open(options, serials, pipelines):
        yield Failed(reason)
        return

    serial, pipeline = options.serial or serials[0], pipelines[attempt % len(pipelines)]
    yield Opening(serial, pipeline)
    device = context.openDevice(serial.encode(), pipeline=getattr(binding, PIPELINES[pipeline])())
    listener = binding.SyncMultiFrameListener(binding.FrameType.Depth)
    device.setIrAndDepthFrameListener(listener)
    try:
        device.startStreams(rgb=False, depth=True)
        if not device.getIrCameraParams().fx > 0:
            yield Failed(f"Kinect {serial} did not start; check its power supply and its USB 3 port")
            return
        yield Started()
        yield from _frames(binding, device, listener)
    finally:
        device.stop()
        device.close()


def _why_not_open(options: KinectOptions, serials: list[str], pipelines: list[Decoder]) -> str | None:
    if not pipelines:
        return f"libfreenect2 was built without the {options.pipeline} pipeline"
    if not serials:
        return "no Kinect is connected"
    if options.serial and options.serial not in serials:
        return f"no Kinect with serial {options.serial}; connected: {', '.join(serials)}"
    if not options.serial and len(serials) > 1:
        return f"several Kinects are connected ({', '.join(serials)}); choose one by its serial"
    return None


def _frames(binding: Any, device: Any, listener: Any) -> Iterator[Frame]:
    camera = device.getIrCameraParams()
    intrinsics = Intrinsics(camera.fx, camera.fy, camera.cx, camera.cy)
    # The intrinsics describe a pinhole camera only once the lens's distortion is undone.
    registration = binding.Registration(camera, device.getColorCameraParams())
    undistorted = binding.Frame(512, 424, 4)
    ticks = _TICKS_WRAP // 2  # midway, so that the first step lands on the device's own count
    while True:
        frames = listener.waitForNewFrame(milliseconds=_WAIT_MS)
        if frames is None:
            continue
        try:
            depth = frames["depth"]
            step = (depth.timestamp - ticks) % _TICKS_WRAP
            ticks += step if step < _TICKS_WRAP // 2 else step - _TICKS_WRAP
            registration.undistortDepth(depth, undistorted)
        finally:
            listener.release(frames)
        yield MIRRORED.upright(Frame(ticks * _TICK_S, to_millimetres(undistorted.asarray(np.float32)), intrinsics))
