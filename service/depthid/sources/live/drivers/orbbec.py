"""Orbbec, through pyorbbecsdk2. Only the depth stream is started."""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyorbbecsdk as ob

from depthid.domain.frame import Frame
from depthid.domain.geometry import Intrinsics
from depthid.sources.lens import Lens
from depthid.sources.live.drivers.interface import (
    Inventory,
    Mode,
    Opening,
    Report,
    SensorError,
    Started,
    choose_mode,
    choose_serial,
)
from depthid.sources.options import SensorOptions
from depthid.sources.orientation import Orientation
from depthid.sources.recordings.units import to_millimetres

_SETTINGS = Path(__file__).with_suffix(".xml")
_WAIT_MS = 250


def _context() -> Any:
    # The SDK passes over a missing file without a word. Switching discovery off afterwards would be too late.
    return ob.Context(str(_SETTINGS.resolve(strict=True)))


def _serials(devices: Any) -> list[str]:
    return [devices.get_device_serial_number_by_index(index) for index in range(devices.get_count())]


def inventory() -> Inventory:
    context = _context()
    return Inventory(tuple(_serials(context.query_devices())))


def stream(options: SensorOptions, attempt: int) -> Generator[Report]:
    context = _context()
    devices = context.query_devices()
    serial = choose_serial("Orbbec", options.serial, _serials(devices))
    yield Opening(serial)
    device = devices.get_device_by_serial_number(serial)
    mirror = ob.OBPropertyID.OB_PROP_DEPTH_MIRROR_BOOL
    if device.is_property_supported(mirror, ob.OBPermissionType.PERMISSION_WRITE):
        device.set_bool_property(mirror, False)
    pipeline = ob.Pipeline(device)
    profile = _profile(pipeline.get_stream_profile_list(ob.OBSensorType.DEPTH_SENSOR), options)
    config = ob.Config()
    config.enable_stream(profile)
    pipeline.start(config)
    try:
        yield Started(profile.get_fps())
        yield from _frames(pipeline, profile)
    finally:
        pipeline.stop()


def _profile(listed: Any, options: SensorOptions) -> Any:
    profiles = [
        listed.get_stream_profile_by_index(index).as_video_stream_profile() for index in range(listed.get_count())
    ]
    profiles.sort(key=lambda profile: profile.get_format() != ob.OBFormat.Y16)  # others cost time to unpack
    default, *modes = (
        Mode(profile.get_width(), profile.get_height(), profile.get_fps())
        for profile in (listed.get_default_video_stream_profile(), *profiles)
    )
    return profiles[choose_mode(modes, default, options)]


def _frames(pipeline: Any, profile: Any) -> Iterator[Frame]:
    camera, bend = profile.get_intrinsic(), profile.get_distortion()
    intrinsics, width, height = Intrinsics(camera.fx, camera.fy, camera.cx, camera.cy), camera.width, camera.height
    distortion = (bend.k1, bend.k2, bend.p1, bend.p2, bend.k3, bend.k4, bend.k5, bend.k6)
    orientation = Orientation(lens=Lens.if_distorted(intrinsics, distortion, width, height))
    while True:
        frames = pipeline.wait_for_frames(_WAIT_MS)
        depth = None if frames is None else frames.get_depth_frame()
        if depth is None:
            continue
        content = np.ascontiguousarray(depth.get_data()).tobytes()
        if len(content) != 2 * width * height:
            raise SensorError(
                f"the Orbbec sends {depth.get_format()} frames that are not {width}x{height} 16-bit depth"
            )
        depth_mm = to_millimetres(np.frombuffer(content, np.uint16).reshape(height, width), depth.get_depth_scale())
        yield orientation.upright(Frame(depth.get_timestamp_us() / 1e6, depth_mm, intrinsics))
