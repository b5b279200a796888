"""What a drawn region must be."""

import numpy as np

from depthid.domain.errors import InputError
from depthid.domain.messages import Points

MAX_CORNERS = 64


def check_polygon(polygon: Points, lowest: float, highest: float, unit: str) -> None:
    if not 3 <= len(polygon) <= MAX_CORNERS:
        raise InputError(f"a polygon has 3 to {MAX_CORNERS} corners; this one has {len(polygon)}")
    if not all(lowest <= value <= highest for corner in polygon for value in corner):
        raise InputError(f"corners are {unit}, from {lowest:g} to {highest:g}")
    if np.linalg.matrix_rank(np.subtract(polygon, polygon[0]), tol=1e-4) < 2:
        raise InputError("the polygon's corners lie on one line")
