"""Intel RealSense, through pyrealsense2. Only the depth stream is started."""

from collections.abc import Generator, Iterator
from typing import Any

import numpy as np
import pyrealsense2 as rs

from depthid.domain.frame import Frame
from depthid.domain.geometry import Intrinsics
from depthid.sources.live.drivers.interface import (
    Inventory,
    Mode,
    Opening,
    Report,
    SensorError,
    Started,
    choose_mode,
    choose_serial,
    unwrapped,
)
from depthid.sources.options import SensorOptions
from depthid.sources.recordings.units import to_millimetres

SETTINGS = {"dds": False}  # overrules the user's own, with which it may look for cameras on the network
_WAIT_MS = 250
_CLOCK_WRAP_MS = (1 << 32) / 1000  # 71.6 minutes


def _context() -> Any:
    return rs.context(SETTINGS)


def _devices(context: Any) -> dict[str, Any]:
    """By serial. A laptop's webcam is listed too, and has no depth."""
    return {
        device.get_info(rs.camera_info.serial_number): device
        for device in context.query_devices()
        if device.supports(rs.camera_info.serial_number)
        and any(sensor.is_depth_sensor() for sensor in device.query_sensors())
    }


def inventory() -> Inventory:
    return Inventory(tuple(_devices(_context())))


def stream(options: SensorOptions, attempt: int) -> Generator[Report]:
    context = _context()
    devices = _devices(context)
    serial = choose_serial("RealSense", options.serial, list(devices))
    yield Opening(serial)
    sensor = devices[serial].first_depth_sensor()
    profile = _profile(sensor, options)
    # The alternative follows the PC's clock, and jumps when that is set.
    if sensor.supports(rs.option.global_time_enabled) and not sensor.is_option_read_only(rs.option.global_time_enabled):
        sensor.set_option(rs.option.global_time_enabled, 0)
    queue = rs.frame_queue(2)
    sensor.open(profile)
    try:
        sensor.start(queue)
        try:
            yield Started(profile.fps())
            yield from _frames(queue, profile, round(1000 * sensor.get_depth_scale(), 6))
        finally:
            sensor.stop()
    finally:
        sensor.close()


def _profile(sensor: Any, options: SensorOptions) -> Any:
    profiles = [
        profile.as_video_stream_profile()
        for profile in sensor.get_stream_profiles()
        if (profile.stream_type(), profile.format()) == (rs.stream.depth, rs.format.z16)
    ]
    if not profiles:
        raise SensorError("the RealSense offers no depth stream")
    modes = [Mode(profile.width(), profile.height(), profile.fps()) for profile in profiles]
    default = next((mode for mode, each in zip(modes, profiles, strict=True) if each.is_default()), Mode(848, 480, 30))
    return profiles[choose_mode(modes, default, options)]


def _frames(queue: Any, profile: Any, mm_per_unit: float) -> Iterator[Frame]:
    camera = profile.get_intrinsics()  # the sensor has already undone its lenses' distortion
    intrinsics = Intrinsics(camera.fx, camera.fy, camera.ppx, camera.ppy)
    time_ms = None
    while True:
        has_come, frame = queue.try_wait_for_frame(_WAIT_MS)
        if has_come:
            time_ms = unwrapped(frame.get_timestamp(), time_ms, _CLOCK_WRAP_MS)
            yield Frame(time_ms / 1000, to_millimetres(np.array(frame.get_data()), mm_per_unit), intrinsics)
