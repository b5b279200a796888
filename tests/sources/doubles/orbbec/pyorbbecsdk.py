"""The real SDK's frames and types, with doubles of what would touch a device: it has no software device."""

import importlib
import sys
from pathlib import Path
from unittest.mock import create_autospec

import bench
import numpy as np

sys.path[:] = [path for path in sys.path if Path(path) != Path(__file__).parent]
del sys.modules[__name__]
ob = importlib.import_module(__name__)  # which is then what the importer gets
_REAL = {name: getattr(ob, name) for name in ("Context", "Config", "Pipeline")}
_is_mirrored = [True]


def _like(real, **methods):
    """It has no method that the real class lacks."""
    double = create_autospec(real, instance=True, spec_set=True)
    for name, method in methods.items():
        getattr(double, name).side_effect = method
    return double


def _profile(width, height, fps):
    camera = ob.OBCameraIntrinsic()
    camera.fx, camera.fy, camera.cx, camera.cy, camera.width, camera.height = 366, 365, 160, 120, width, height
    profile = _like(
        ob.VideoStreamProfile,
        get_width=lambda: width,
        get_height=lambda: height,
        get_fps=lambda: fps,
        get_format=lambda: ob.OBFormat.Y16,
        get_intrinsic=lambda: camera,
        get_distortion=ob.OBCameraDistortion,
        as_video_stream_profile=lambda: profile,
    )
    return profile


def _context(settings):
    assert "<EnumerateNetDevice>false<" in Path(settings).read_text()
    serials = bench.state()["serials"]
    device = _like(ob.Device, set_bool_property=lambda _, value: _is_mirrored.append(value))
    devices = _like(
        ob.DeviceList,
        get_count=lambda: len(serials),
        get_device_serial_number_by_index=serials.__getitem__,
        get_device_by_serial_number=lambda serial: bench.note(f"open {serial}") or device,
    )
    return _like(_REAL["Context"], query_devices=lambda: devices)


def _pipeline(device):
    profiles, started, numbers = [_profile(320, 240, 30), _profile(512, 424, 15), _profile(512, 424, 30)], [], []

    def wait_for_frames(timeout_ms):
        [profile], depth_mm = started, bench.expose(len(numbers), timeout_ms / 1000)
        if depth_mm is None:
            return None
        numbers.append(None)
        width, height = profile.get_width(), profile.get_height()
        frame = ob.Frame.create_video_frame(ob.OBFrameType.DEPTH_FRAME, ob.OBFormat.Y16, width, height)
        frame.update_data((4 * (depth_mm if _is_mirrored[-1] else np.fliplr(depth_mm))[-height:, :width]).tobytes())
        ob.Frame.set_frame_device_timestamp_us(frame, round(1e6 * len(numbers) / profile.get_fps()))
        depth = frame.as_depth_frame()
        depth.set_value_scale(0.25)
        return _like(ob.FrameSet, get_depth_frame=lambda: depth)

    listed = _like(
        ob.StreamProfileList,
        get_count=profiles.__len__,
        get_stream_profile_by_index=profiles.__getitem__,
        get_default_video_stream_profile=lambda: profiles[-1],
    )
    return _like(
        _REAL["Pipeline"],
        get_stream_profile_list={ob.OBSensorType.DEPTH_SENSOR: listed}.get,
        start=lambda config: started.extend(call.args[0] for call in config.enable_stream.call_args_list),
        wait_for_frames=wait_for_frames,
        stop=lambda: bench.note("close"),
    )


# Making a frame would otherwise make a context with the SDK's own settings, which search the network.
_quiet = ob.Context(str(Path(importlib.import_module("depthid.sources.live.drivers").__file__).with_name("orbbec.xml")))
ob.Context, ob.Pipeline, ob.Config = _context, _pipeline, lambda: _like(_REAL["Config"])
