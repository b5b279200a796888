"""Which zones one subject is in: after dwelling in them or, for a doorway, after walking through."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from depthid.domain.messages import Points
from depthid.domain.plan import Point
from depthid.domain.zone import Zone

MARGIN_M = 0.2  # someone who stands on a zone's edge has to step this far out to leave it
NARROW_M = 1.3  # a walker is through a zone of this width in a second
THROUGH = 0.6  # of that width, between the way in and the way out; less is a clipped corner, or a step in and back
SAMPLE_M = 0.05
MAX_STEP_M = 2.5  # further than this between two sightings, the way that was taken is a guess


@dataclass(slots=True)
class Crossing:
    """One time in one zone."""

    zone_id: int
    sensor: str | None  # the zone's
    entered_s: float
    inside_s: float  # the latest sighting inside
    way_in_xy_m: Point | None  # None if first seen inside
    is_confirmed: bool = False
    outside_since_s: float | None = None


class ZoneFollower:
    def __init__(self) -> None:
        self.crossings: dict[int, Crossing] = {}
        self.passed: list[Crossing] = []  # over before they were confirmed; whoever announces them empties this
        self._earlier: dict[str | None, tuple[float, Point]] = {}

    @property
    def inside(self) -> list[Crossing]:
        """The latest last."""
        return sorted((each for each in self.crossings.values() if each.is_confirmed), key=lambda each: each.entered_s)

    def follow(
        self, zones: Sequence[Zone], where: Mapping[str | None, tuple[float, Point] | None], dwell_s: float
    ) -> None:
        """`where` has a time and place on each floor that has the subject, or None while that floor cannot be seen."""
        for zone_id in self.crossings.keys() - {zone.zone_id for zone in zones}:
            del self.crossings[zone_id]
        for zone in zones:
            if zone.sensor not in where:
                self._lose(zone)
            elif (now := where[zone.sensor]) and now != self._earlier.get(zone.sensor):
                if zone.zone_id not in self.crossings and _is_far(zone.polygon_xy_m, now[1]):
                    continue
                for time_s, xy_m in _way(self._earlier.get(zone.sensor), now, zone.polygon_xy_m):
                    self._step(zone, time_s, xy_m, dwell_s)
        self._earlier = {floor: now for floor, now in where.items() if now}

    def _lose(self, zone: Zone) -> None:
        """A doorway often lies at the edge of the view, so that sight ends in it."""
        crossing = self.crossings.pop(zone.zone_id, None)
        if crossing and not crossing.is_confirmed and crossing.way_in_xy_m and width_m(zone.polygon_xy_m) <= NARROW_M:
            self.passed.append(crossing)

    def _step(self, zone: Zone, time_s: float, xy_m: Point, dwell_s: float) -> None:
        depth_m, crossing = metres_inside(zone.polygon_xy_m, xy_m), self.crossings.get(zone.zone_id)
        is_narrow = width_m(zone.polygon_xy_m) <= NARROW_M
        if crossing is None:
            if depth_m < 0:
                return
            way_in_xy_m = xy_m if zone.sensor in self._earlier else None
            crossing = self.crossings[zone.zone_id] = Crossing(zone.zone_id, zone.sensor, time_s, time_s, way_in_xy_m)
        if depth_m >= 0:
            crossing.inside_s, crossing.outside_since_s = time_s, None
            crossing.is_confirmed |= time_s - crossing.entered_s >= dwell_s
        elif depth_m >= -MARGIN_M and (crossing.is_confirmed or is_narrow):
            crossing.outside_since_s = None
            if crossing.is_confirmed:
                crossing.inside_s = time_s
        elif crossing.is_confirmed:
            if crossing.outside_since_s is None:
                crossing.outside_since_s = time_s
            if time_s - crossing.outside_since_s >= dwell_s:
                del self.crossings[zone.zone_id]
        else:
            del self.crossings[zone.zone_id]
            across_m = math.dist(crossing.way_in_xy_m, xy_m) - MARGIN_M if crossing.way_in_xy_m else math.inf
            if is_narrow and across_m >= THROUGH * width_m(zone.polygon_xy_m):
                self.passed.append(crossing)


def _way(earlier: tuple[float, Point] | None, now: tuple[float, Point], polygon: Points) -> list[tuple[float, Point]]:
    """At a low frame rate, a whole doorway lies between two sightings."""
    length_m = math.dist(earlier[1], now[1]) if earlier else 0.0
    if (
        not earlier
        or not SAMPLE_M < length_m <= MAX_STEP_M
        or abs(metres_inside(polygon, now[1])) > length_m + MARGIN_M
    ):
        return [now]
    samples = np.linspace((earlier[0], *earlier[1]), (now[0], *now[1]), math.ceil(length_m / SAMPLE_M) + 1)
    return [(time_s, (x_m, y_m)) for time_s, x_m, y_m in samples[1:].tolist()]


def _is_far(polygon: Points, xy_m: Point) -> bool:
    centre_m, radius_m = _circle(polygon)
    return math.dist(centre_m, xy_m) > radius_m + MAX_STEP_M


@functools.lru_cache(maxsize=512)
def _circle(polygon: Points) -> tuple[Sequence[float], float]:
    return cv2.minEnclosingCircle(np.array(polygon, np.float32))


def metres_inside(polygon: Points, xy_m: Point) -> float:
    """The distance to the edge, negative outside."""
    return float(cv2.pointPolygonTest(np.array(polygon, np.float32), xy_m, measureDist=True))


@functools.lru_cache(maxsize=512)
def width_m(polygon: Points) -> float:
    """The narrowest that the polygon is as a whole."""
    return float(min(cv2.minAreaRect(np.array(polygon, np.float32))[1]))
