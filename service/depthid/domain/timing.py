"""How long things must last before the site counts them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Timing:
    sensor_timeout_s: float = 3  # silence after which a sensor is down
    leave_after_s: float = 10  # out of every sensor's sight
    settle_s: float = 2  # for any verdict but a track's first name
    zone_dwell_s: float = 1
