"""A RealSense with no hardware: the real SDK's software device."""

import json

import numpy as np

SERIAL = "823112061234"


def without_discovery(home, monkeypatch):
    """A software device makes a context of its own, which takes its settings from the user's home."""
    (home / ".realsense-config.json").write_text(json.dumps({"context": {"dds": {"enabled": False}}}))
    monkeypatch.setenv("HOME", str(home))


class SoftwareCamera:
    def __init__(self, rs, modes, camera, unit_m=0.001):
        """`modes` are (width, height, fps), the default first."""
        self._rs, self._unit_m, self._number = rs, unit_m, 0
        self.device = rs.software_device()
        self.device.register_info(rs.camera_info.serial_number, SERIAL)
        self.sensor = self.device.add_sensor("Stereo Module")
        self.sensor.add_read_only_option(rs.option.depth_units, unit_m)
        self.profiles = []
        for index, (width, height, fps) in enumerate(modes):
            lens, stream = rs.intrinsics(), rs.video_stream()
            lens.width, lens.height, lens.model, lens.coeffs = width, height, rs.distortion.brown_conrady, [0] * 5
            lens.fx, lens.fy, lens.ppx, lens.ppy = camera
            stream.type, stream.fmt, stream.bpp, stream.index, stream.uid = rs.stream.depth, rs.format.z16, 2, 0, 0
            stream.width, stream.height, stream.fps, stream.intrinsics = width, height, fps, lens
            self.profiles.append(self.sensor.add_video_stream(stream, index == 0))

    def send(self, profile, depth_mm, time_ms):
        frame = self._rs.software_video_frame()
        frame.pixels = np.rint(depth_mm / (1000 * self._unit_m)).astype(np.uint16)
        frame.bpp, frame.stride, frame.depth_units = 2, 2 * depth_mm.shape[1], self._unit_m
        frame.timestamp, frame.domain = time_ms, self._rs.timestamp_domain.hardware_clock
        frame.frame_number, frame.profile = self._number, profile.as_video_stream_profile()
        self._number += 1
        self.sensor.on_video_frame(frame)
