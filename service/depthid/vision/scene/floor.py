"""Finds the floor, and so gravity and heights, in one depth image."""

import math

import numpy as np

from depthid.domain.arrays import Floats
from depthid.domain.geometry import Floor

SAMPLE_STRIDE = 3  # cells between the points that vote
TRIALS = 160
MAX_RANGE_M = 6.0  # further readings are too warped to fit a plane to
MIN_SHARE = 0.03  # of the image; a level sensor sees little floor
SENSOR_HEIGHT_M = (0.3, 6.0)
TILT_DEG = (-20.0, 103.0)
MAX_SIDEWAYS = math.sin(math.radians(30))  # a plane that leans further across the image is a wall


def find_floor(depth_m: Floats, camera_rays: Floats, up_hint: Floats | None = None) -> Floor | None:
    """The floor in an (H, W) depth image, or None if no plane could be one.

    A floor is a large plane with nothing beneath it, which rules out tables. So is a wall; but a sensor that sees both
    is taken to be upright, so the plane that it looks along wins over the one that it faces. `up_hint`, in camera
    coordinates, admits only planes that roughly agree with it.
    """
    points = depth_m[::SAMPLE_STRIDE, ::SAMPLE_STRIDE, None] * camera_rays[::SAMPLE_STRIDE, ::SAMPLE_STRIDE]
    enough = max(MIN_SHARE * points[..., 0].size, 10)
    valid = (points[..., 2] > 0) & (points[..., 2] < MAX_RANGE_M)
    ups, heights = _local_planes(points, valid)
    points = points[valid]
    floors: list[tuple[Floats, float, float]] = []
    support = _support(points, ups, heights)
    # The best trial of each direction is refined; its near twins would only give the same plane again.
    while len(support) and support.max() > enough / 3 and len(floors) < 4:
        best = int(support.argmax())
        up, height = _refine(points, ups[best], heights[best])
        floors.append((up, height, _support(points, up[None], np.array([height]))[0]))
        support[ups @ ups[best] > 0.9] = 0
    floors = [
        (up, height, votes)
        for up, height, votes in floors
        if votes >= enough and _could_be_floor(up, height) and (up_hint is None or up @ up_hint > 0.8)
    ]
    if not floors:
        return None
    up, height, _ = min(floors, key=lambda floor: floor[0][1])
    return Floor((float(up[0]), float(up[1]), float(up[2])), height)


def has_moved(old: Floor, new: Floor) -> bool:
    """Whether two fits differ by more than their noise."""
    turned = np.dot(old.up, new.up) < math.cos(math.radians(1.0))
    return bool(turned or abs(old.sensor_height_m - new.sensor_height_m) > 0.06)


def _could_be_floor(up: Floats, height_m: float) -> bool:
    tilt_deg = math.degrees(math.atan2(-up[2], -up[1]))
    upright = abs(up[0]) < MAX_SIDEWAYS and TILT_DEG[0] < tilt_deg < TILT_DEG[1]
    # Nobody could walk under a sensor that looks straight down from less than 2 m: that plane is a wall.
    lowest_m = 2.0 if tilt_deg > 70 else SENSOR_HEIGHT_M[0]
    return bool(upright and lowest_m < height_m < SENSOR_HEIGHT_M[1])


def _local_planes(points: Floats, valid: np.ndarray) -> tuple[Floats, Floats]:
    """Planes through small triangles all over the image, as unit normals towards the sensor and distances to it."""
    reach = 3
    whole = valid[:-reach, :-reach] & valid[reach:, :-reach] & valid[:-reach, reach:]
    corner = points[:-reach, :-reach][whole]
    normals = np.cross(points[reach:, :-reach][whole] - corner, points[:-reach, reach:][whole] - corner)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    upright = np.flatnonzero((np.abs(normals[:, 0]) < MAX_SIDEWAYS + 0.1) & (normals[:, 1] < 0.35))
    chosen = upright[:: len(upright) // TRIALS + 1]
    return normals[chosen], -np.einsum("ij,ij->i", normals[chosen], corner[chosen])


def _tolerance_m(points: Floats) -> Floats:
    return 0.02 + 0.002 * points[:, 2] ** 2


def _support(points: Floats, ups: Floats, heights_m: Floats) -> Floats:
    """For each plane, the points on it, less a penalty for those beneath it."""
    above = ups @ points.T + heights_m[:, None]
    tolerance = _tolerance_m(points)
    support: Floats = (np.abs(above) < tolerance).sum(axis=1) - 2.0 * (above < -0.1 - 2 * tolerance).sum(axis=1)
    return support


def _refine(points: Floats, up: Floats, height_m: float) -> tuple[Floats, float]:
    """Least squares on the points near a plane, in a band that narrows."""
    tolerance = _tolerance_m(points)
    for slack in (2.0, 1.5, 1.0, 1.0, 0.6, 0.6):
        near = points[np.abs(points @ up + height_m) < slack * tolerance]
        if len(near) < 3:
            break
        centre = near.mean(axis=0)
        normal = np.linalg.eigh((near - centre).T @ (near - centre))[1][:, 0]
        up = normal if normal @ centre < 0 else -normal
        height_m = -(up @ centre)
    return up, float(height_m)
