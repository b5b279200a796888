"""A named part of the plan, or of one sensor's floor."""

from dataclasses import dataclass

from depthid.domain.messages import Points


@dataclass(frozen=True, slots=True)
class Zone:
    zone_id: int
    sensor: str | None  # whose floor the corners lie on; None for the plan, where any placed sensor may see it
    name: str
    polygon_xy_m: Points
