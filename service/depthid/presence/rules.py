"""How long things must last before they count."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Rules:
    sensor_timeout_s: float  # silence after which a sensor is down
    leave_after_s: float  # out of every sensor's sight
    settle_s: float  # for any verdict but a track's first name
    zone_dwell_s: float
