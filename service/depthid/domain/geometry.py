"""The two coordinate systems.

Camera: x right, y down, z along the optical axis, as seen from behind the sensor (not mirrored).
Floor: metres, origin below the sensor, x right, y ahead, z up.
"""

import math
from dataclasses import dataclass

import numpy as np

from depthid.domain.arrays import Floats


@dataclass(frozen=True, slots=True)
class Intrinsics:
    """A pinhole camera, in pixels: x = (column + 0.5 - cx) z / fx, and y likewise from the row."""

    fx: float
    fy: float
    cx: float
    cy: float


KINECT_V2 = Intrinsics(365.456, 365.456, 254.878, 205.395)


@dataclass(frozen=True, slots=True)
class Floor:
    """The floor plane, seen from the sensor."""

    up: tuple[float, float, float]  # unit vector against gravity, in camera coordinates
    sensor_height_m: float

    @classmethod
    def from_mounting(cls, sensor_height_m: float, tilt_deg: float, roll_deg: float = 0.0) -> "Floor":
        """The floor under a sensor that is tilted down from level: 90 degrees looks straight down."""
        tilt, roll = math.radians(tilt_deg), math.radians(roll_deg)
        up = (math.cos(tilt) * math.sin(roll), -math.cos(tilt) * math.cos(roll), -math.sin(tilt))
        return cls(up, sensor_height_m)

    @property
    def tilt_deg(self) -> float:
        return math.degrees(math.asin(max(-1.0, min(1.0, -self.up[2]))))

    def rotation(self) -> Floats:
        """(3, 3) with the floor's axes as rows: floor point = rotation @ camera point + (0, 0, sensor_height_m)."""
        up_x, up_y, up_z = self.up
        # Ahead is up × the camera's x axis, which stays defined when the sensor looks straight down.
        length = math.hypot(up_y, up_z)
        ahead_y, ahead_z = (up_z / length, -up_y / length) if length > 1e-6 else (0.0, 1.0)
        right = (ahead_y * up_z - ahead_z * up_y, ahead_z * up_x, -ahead_y * up_x)
        return np.array([right, (0.0, ahead_y, ahead_z), self.up], np.float32)
