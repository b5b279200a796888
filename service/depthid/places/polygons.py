"""What a drawn region must be."""

from itertools import combinations

import numpy as np

from depthid.domain.errors import InputError
from depthid.domain.messages import Points

MAX_CORNERS = 64
FLOOR_LIMIT_M = 50.0  # from a sensor
PLAN_LIMIT_M = 500.0  # from the plan's origin


def check_polygon(polygon: Points, lowest: float, highest: float, unit: str) -> None:
    if not 3 <= len(polygon) <= MAX_CORNERS:
        raise InputError(f"a polygon has 3 to {MAX_CORNERS} corners; this one has {len(polygon)}")
    if not all(lowest <= value <= highest for corner in polygon for value in corner):
        raise InputError(f"corners are {unit}, from {lowest:g} to {highest:g}")
    if np.linalg.matrix_rank(np.subtract(polygon, polygon[0]), tol=1e-4) < 2:
        raise InputError("the polygon's corners lie on one line")
    if _crosses_itself(polygon):
        raise InputError("the polygon crosses itself; give its corners in the order in which you would walk round it")


def _crosses_itself(polygon: Points) -> bool:
    """Whether two edges that are not neighbours meet. A corner may be given twice in a row, as a closed ring has it."""
    corners = [corner for corner, following in _edges(polygon) if corner != following]
    edges = _edges(tuple(corners))
    return any(
        _meet(edges[first], edges[second])
        for first, second in combinations(range(len(edges)), 2)
        if second - first not in (1, len(edges) - 1)
    )


def _edges(polygon: Points) -> list[Points]:
    return list(zip(polygon, (*polygon[1:], polygon[0]), strict=True))


def _meet(one: Points, other: Points) -> bool:
    if not (_straddles(one, other) and _straddles(other, one)):
        return False
    # Edges on one line straddle each other however far apart they are.
    return max(min(one), min(other)) <= min(max(one), max(other))


def _straddles(edge: Points, line: Points) -> bool:
    (x0, y0), (x1, y1) = line
    start, end = ((x1 - x0) * (y - y0) - (y1 - y0) * (x - x0) for x, y in edge)
    return start * end <= 0
