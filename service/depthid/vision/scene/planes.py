"""Finds the planes that bound a room, in one depth image: its floor, walls and ceiling, whichever is which."""

from typing import NamedTuple

import numpy as np

from depthid.domain.arrays import Floats, Mask

SAMPLE_STRIDE = 3  # cells between the points that vote
TRIALS = 160
MAX_PLANES = 7
MAX_RANGE_M = 6.0  # further readings are too warped to fit a plane to
MIN_SHARE = 0.03  # of the image; a level sensor sees little floor


class Plane(NamedTuple):
    normal: Floats  # unit vector towards the sensor's side, in camera coordinates
    distance_m: float
    share: float  # of the image


def find_planes(depth_m: Floats, camera_rays: Floats) -> list[Plane]:
    """Large planes with nothing behind them, which rules out tables. One for each direction, the largest first."""
    points = depth_m[::SAMPLE_STRIDE, ::SAMPLE_STRIDE, None] * camera_rays[::SAMPLE_STRIDE, ::SAMPLE_STRIDE]
    enough = max(MIN_SHARE * points[..., 0].size, 10)
    valid = (points[..., 2] > 0) & (points[..., 2] < MAX_RANGE_M)
    normals, distances_m = _local_planes(points, valid)
    points = points[valid]
    planes: list[Plane] = []
    is_taken = np.zeros(len(points), np.bool_)
    support = _support(points, normals, distances_m)
    # The best trial of each direction is refined; its near twins would only give the same plane again.
    while len(support) and support.max() > enough / 3 and len(planes) < MAX_PLANES:
        best = int(support.argmax())
        support[normals @ normals[best] > 0.9] = 0
        normal, distance_m, votes = _refine(points, normals[best], distances_m[best])
        # A strip of floor in a corridor is too narrow to show its own slope, but it is square to the wall.
        if is_square := bool(planes) and votes < 2 * enough and abs(normal @ planes[0].normal) < 0.12:
            normal, distance_m, _ = _refine(points, normal, distance_m, square_to=planes[0].normal)
        # A plane that cuts another near the image's edge has nothing behind it either, but few points of its own.
        is_on = np.abs(points @ normal + distance_m) < _tolerance_m(points)
        if votes >= (enough / 2 if is_square else enough) and is_taken[is_on].mean() < 0.6:
            is_taken |= is_on
            planes.append(Plane(normal, distance_m, votes / valid.size))
    return sorted(planes, key=lambda plane: -plane.share)


def clear_of(planes: list[Plane], depth_m: Floats, camera_rays: Floats) -> Mask:
    """The cells that are on none of the planes."""
    clear: Mask = (depth_m > 0) & (depth_m < MAX_RANGE_M)
    for plane in planes:
        clear &= camera_rays @ plane.normal * depth_m + plane.distance_m > 0.12
    return clear


def _local_planes(points: Floats, valid: np.ndarray) -> tuple[Floats, Floats]:
    """Planes through small triangles all over the image. Those that could be a floor get as many as all others."""
    reach = 3
    whole = valid[:-reach, :-reach] & valid[reach:, :-reach] & valid[:-reach, reach:]
    corner = points[:-reach, :-reach][whole]
    normals = np.cross(points[reach:, :-reach][whole] - corner, points[:-reach, reach:][whole] - corner)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    is_upright = (np.abs(normals[:, 0]) < 0.6) & (normals[:, 1] < 0.35)
    kinds = np.flatnonzero(is_upright), np.flatnonzero(~is_upright)
    chosen = np.concatenate([kind[:: len(kind) // TRIALS + 1] for kind in kinds])
    return normals[chosen], -np.einsum("ij,ij->i", normals[chosen], corner[chosen])


def _tolerance_m(points: Floats) -> Floats:
    return 0.02 + 0.002 * points[:, 2] ** 2


def _support(points: Floats, normals: Floats, distances_m: Floats) -> Floats:
    """For each plane, the points on it, less a penalty for those behind it."""
    before = normals @ points.T + distances_m[:, None]
    tolerance = _tolerance_m(points)
    support: Floats = (np.abs(before) < tolerance).sum(axis=1) - 2.0 * (before < -0.1 - 2 * tolerance).sum(axis=1)
    return support


def _refine(
    points: Floats, normal: Floats, distance_m: float, square_to: Floats | None = None
) -> tuple[Floats, float, float]:
    """Least squares on the points near a plane, in a band that narrows. Returns the plane and its support."""
    tolerance = _tolerance_m(points)
    for slack in (2.0, 1.5, 1.0, 1.0, 0.6, 0.6):
        near = points[np.abs(points @ normal + distance_m) < slack * tolerance]
        if len(near) < 3:
            break
        centre = near.mean(axis=0)
        scatter = (near - centre).T @ (near - centre)
        if square_to is not None:
            scatter += 10 * scatter.trace() * np.outer(square_to, square_to)
        normal = np.linalg.eigh(scatter)[1][:, 0]
        normal = normal if normal @ centre < 0 else -normal
        distance_m = -(normal @ centre)
    return normal, float(distance_m), float(_support(points, normal[None], np.array([distance_m], np.float32))[0])
