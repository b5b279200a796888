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

    @property
    def roll_deg(self) -> float:
        """As `from_mounting` takes it. A sensor that looks nearly straight down has none."""
        return math.degrees(math.atan2(self.up[0], -self.up[1])) if abs(self.up[2]) < 0.93 else 0.0

    def rotation(self) -> Floats:
        """(3, 3) with the floor's axes as rows: floor point = rotation @ camera point + (0, 0, sensor_height_m)."""
        up_x, up_y, up_z = self.up
        # Ahead is up × the image axis that is nearest to pointing right, which holds for a sensor that looks down too.
        axis_x, axis_y = ((1, 0), (0, 1), (-1, 0), (0, -1))[round(self.roll_deg / 90) % 4]
        x, y, z = -up_z * axis_y, up_z * axis_x, up_x * axis_y - up_y * axis_x
        length = math.hypot(x, y, z)
        x, y, z = x / length, y / length, z / length
        right = (y * up_z - z * up_y, z * up_x - x * up_z, x * up_y - y * up_x)
        return np.array([right, (x, y, z), self.up], np.float32)
