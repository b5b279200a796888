"""One floor plan for all sensors: metres, x right and y up as drawn, angles anticlockwise from above."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from depthid.domain.zone import Zone

Point: TypeAlias = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Placement:
    """Where a sensor stands. At heading 0 it looks along the plan's y axis, and at 90 towards negative x."""

    x_m: float = 0.0
    y_m: float = 0.0
    heading_deg: float = 0.0

    def to_plan(self, floor_xy_m: Point) -> Point:
        """A point of the sensor's own floor, on the plan."""
        cos, sin = math.cos(math.radians(self.heading_deg)), math.sin(math.radians(self.heading_deg))
        x_m, y_m = floor_xy_m
        return self.x_m + cos * x_m - sin * y_m, self.y_m + sin * x_m + cos * y_m

    def place(self, other: "Placement") -> "Placement":
        """On the plan, a sensor that stands at `other` on this sensor's floor."""
        heading_deg = math.remainder(self.heading_deg + other.heading_deg, 360)
        return Placement(*self.to_plan((other.x_m, other.y_m)), heading_deg)

    def inverse(self) -> "Placement":
        """Where the plan's origin stands on this sensor's floor."""
        return Placement(heading_deg=-self.heading_deg).place(Placement(-self.x_m, -self.y_m))


@dataclass(frozen=True, slots=True)
class Plan:
    """What an operator has laid out. Each sensor's whole view is a room, placed or not."""

    placements: Mapping[str, Placement] = field(default_factory=dict)  # by sensor
    zones: Sequence[Zone] = ()
    knocked: frozenset[str] = frozenset()  # still drawn where they were, but not trusted to tell who is who

    def locate(self, sensor: str, floor_xy_m: Point) -> Point | None:
        placement = self.placements.get(sensor)
        return placement.to_plan(floor_xy_m) if placement else None

    def relates(self, sensor: str, other: str) -> bool:
        """Whether a place that one sensor sees can be compared with a place that the other sees."""
        return sensor == other or all(name in self.placements and name not in self.knocked for name in (sensor, other))
