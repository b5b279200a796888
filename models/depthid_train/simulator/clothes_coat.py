"""A coat's body: cloth that hangs from the chest, clear of the waist, and wraps both legs as one."""

import numpy as np

from depthid.domain.arrays import Floats
from depthid_train.simulator.mesh import Mesh
from depthid_train.simulator.skeleton import HIPS, TRUNK, Figure, Joint

_RINGS, _SECTORS = 12, 32


def with_hanging_coat(figure: Figure, rng: np.random.Generator) -> Figure:
    """Anything from a jacket that ends at the hip to an overcoat that ends at the knee."""
    armpit_m = figure.joints_m[Joint.LEFT_SHOULDER, 2] - 0.07
    hip_m, knee_m = figure.joints_m[[Joint.LEFT_HIP, Joint.LEFT_KNEE], 2]
    levels_m = np.linspace(armpit_m, hip_m + (knee_m - hip_m) * rng.beta(1.2, 2), _RINGS)
    turns = np.linspace(0, 2 * np.pi, _SECTORS, endpoint=False)
    outward, around = np.stack([np.cos(turns), np.sin(turns)], 1), np.stack([-np.sin(turns), np.cos(turns)], 1)

    # How far the body reaches in each direction, at each level or above it: cloth spans hollows and falls straight.
    points_m = figure.mesh.vertices_m[figure.share(TRUNK, HIPS) > 0.85]
    points_m = points_m[(points_m[:, 2] < armpit_m + 0.02) & (points_m[:, 2] > hip_m - 0.08)]
    reaches_m = points_m[:, :2] @ outward.T
    reach_m = np.stack([reaches_m[points_m[:, 2] > level_m - 0.02].max(axis=0) for level_m in levels_m])
    drop_m = (armpit_m - levels_m)[:, None]
    reach_m = reach_m + rng.uniform(0, 0.025) * np.minimum(drop_m / 0.15, 1) + rng.uniform(-0.02, 0.06) * drop_m
    slide_m = (np.roll(reach_m, -1, axis=1) - np.roll(reach_m, 1, axis=1)) / (2 * turns[1])
    folds = np.sin(np.outer(turns, rng.integers(3, 10, 3)) + rng.uniform(0, 7, 3)).sum(axis=1)
    reach_m = reach_m + folds * drop_m * rng.uniform(0.003, 0.014)
    rings_m = reach_m[..., None] * outward + slide_m[..., None] * around
    vertices_m = np.column_stack([rings_m.reshape(-1, 2), levels_m.repeat(_SECTORS)]).astype(np.float32)

    upper = np.arange((_RINGS - 1) * _SECTORS).reshape(-1, _SECTORS)
    beside = np.roll(upper, -1, axis=1)
    faces = np.stack([upper, upper + _SECTORS, beside, beside, upper + _SECTORS, beside + _SECTORS], axis=-1)
    return figure.wearing(Mesh(vertices_m, faces.reshape(-1, 3).astype(np.int32)), _weights(figure, vertices_m))


def _weights(figure: Figure, vertices_m: Floats) -> Floats:
    """(V, joints): the top follows the spine, and the thighs push the skirt about."""
    spine = [Joint.PELVIS, Joint.WAIST, Joint.CHEST]
    weights = np.zeros((len(vertices_m), len(Joint)), np.float32)
    for joint, peak in zip(spine, np.eye(3), strict=True):
        weights[:, joint] = np.interp(vertices_m[:, 2], figure.joints_m[spine, 2], peak)
    thighs = 0.85 * np.clip((figure.joints_m[Joint.LEFT_HIP, 2] + 0.03 - vertices_m[:, 2]) / 0.18, 0, 1)
    left = np.clip(0.5 + vertices_m[:, 0] / 0.16, 0, 1)
    weights *= 1 - thighs[:, None]
    weights[:, HIPS] = np.column_stack([left, 1 - left]) * thighs[:, None]
    return weights
