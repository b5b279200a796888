"""A named part of one sensor's floor."""

from dataclasses import dataclass

from depthid.domain.messages import Points


@dataclass(frozen=True, slots=True)
class Zone:
    zone_id: int
    sensor: str
    name: str
    polygon_xy_m: Points
