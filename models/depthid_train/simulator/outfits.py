"""Clothes, shoes, hair and bags, made by moving a body's own vertices and attaching simple shapes."""

from dataclasses import replace

import numpy as np

from depthid.domain.arrays import Floats
from depthid_train.simulator.bodies import Body, BodyModel
from depthid_train.simulator.clothes_coat import with_hanging_coat
from depthid_train.simulator.mesh import Mesh, box, ellipsoid
from depthid_train.simulator.skeleton import ANKLES, COLLARS, ELBOWS, HIPS, KNEES, SHOULDERS, TRUNK, Figure, Joint

COAT_SHARE = 0.15
SKIRT_SHARE = 0.15  # of women's outfits
BAG_SHARE = 0.12
HAT_SHARE = 0.05


def dress(model: BodyModel, body: Body, outfit: int, *, coat: bool | None = None, bag: bool | None = None) -> Figure:
    """The body in one of its outfits. Any number is an outfit, and always the same one.

    `coat` and `bag` overrule whether it has them.
    """
    rng = np.random.default_rng([body.seed, 2, outfit])
    figure, skin_m = body.figure, body.figure.mesh.vertices_m
    looseness = float(np.clip(rng.normal(body.habits.looseness, 0.22), 0, 1))
    has_coat, has_bag = _extras(body, outfit)
    has_coat, has_bag = has_coat if coat is None else coat, has_bag if bag is None else bag

    top, trousers = figure.share(TRUNK, COLLARS, SHOULDERS), figure.share(HIPS, KNEES)
    if has_coat or rng.random() < 0.55:
        elbow_m = figure.joints_m[np.where(skin_m[:, 0] > 0, Joint.LEFT_ELBOW, Joint.RIGHT_ELBOW)]
        top = top + figure.share(ELBOWS) * (np.linalg.norm(skin_m - elbow_m, axis=1) < 0.14 * body.height_m)
    cloth_m = rng.uniform(0.008, 0.03) if has_coat else 0.002 + 0.014 * looseness
    thickness_m = top * cloth_m + trousers * (0.002 + 0.006 * looseness) + figure.share(ANKLES) * 0.01
    thickness_m += (top + trousers) * _folds(skin_m, rng) * (0.001 + 0.003 * looseness)
    vertices_m = skin_m + figure.mesh.normals() * (thickness_m + _hair_m(body, rng))[:, None]

    hem_m = figure.joints_m[Joint.LEFT_HIP, 2] + rng.uniform(-0.17, 0.06) - has_coat * rng.uniform(0, 0.05)
    _drape_trunk(figure, vertices_m, hem_m, taper=0.02 if has_coat else 0.3 * (1 - looseness) ** 2 + 0.02)
    _widen(figure, vertices_m, HIPS, KNEES, 0.06 + 0.025 * looseness)
    _widen(figure, vertices_m, KNEES, ANKLES, 0.035 + 0.04 * np.clip(rng.normal(looseness, 0.2), 0, 1))
    _widen(figure, vertices_m, SHOULDERS, ELBOWS, 0.035 + 0.027 * looseness)
    if has_coat:
        _widen(figure, vertices_m, SHOULDERS, ELBOWS, rng.uniform(0.05, 0.066))
    if body.is_female and rng.random() < SKIRT_SHARE:
        _widen(figure, vertices_m, HIPS, KNEES, rng.uniform(0.1, 0.125))
    for _ in range(2):
        vertices_m += (model.smoothing @ vertices_m - vertices_m) * 0.6 * np.minimum(top + trousers, 1)[:, None]
    sole_m = rng.uniform(0.01, 0.03) + (rng.uniform(0, 0.035) if body.is_female and rng.random() < 0.15 else 0)
    vertices_m[:, 2] -= sole_m * figure.share(ANKLES)

    dressed = replace(figure, mesh=Mesh(vertices_m.astype(np.float32), figure.mesh.faces))
    if has_coat:
        dressed = with_hanging_coat(dressed, rng)
        if rng.random() < 0.6:
            dressed = dressed.holding(_collar(figure, rng), Joint.CHEST)
    if body.habits.hair_length_m:
        dressed = dressed.holding(_long_hair(body, rng), Joint.NECK)
    return dressed.holding(*_bag(figure, rng)) if has_bag else dressed


def is_bulky(body: Body, outfit: int) -> bool:
    """Whether the outfit has a coat or a bag."""
    return any(_extras(body, outfit))


def _extras(body: Body, outfit: int) -> tuple[bool, bool]:
    coat, bag = np.random.default_rng([body.seed, 3, outfit]).random(2)
    return bool(coat < COAT_SHARE), bool(bag < BAG_SHARE)


def _folds(points_m: Floats, rng: np.random.Generator) -> Floats:
    waves = rng.normal(0, (35, 35, 18), (6, 3)).T
    folds: Floats = (np.sin(points_m @ waves + rng.uniform(0, 7, 6)).sum(axis=1) / 1.7).astype(np.float32)
    return folds


def _hair_m(body: Body, rng: np.random.Generator) -> Floats:
    offset_m = body.figure.mesh.vertices_m - body.figure.joints_m[Joint.HEAD]
    scalp = np.clip((offset_m[:, 2] + 0.8 * offset_m[:, 1] + 0.02) / 0.04, 0, 1)
    thickness_m = body.habits.hair_thickness_m * rng.uniform(0.75, 1.25) + 0.02 * (rng.random() < HAT_SHARE)
    hair_m: Floats = scalp * body.figure.share(slice(Joint.HEAD, Joint.HEAD + 1)) * thickness_m
    return hair_m


def _long_hair(body: Body, rng: np.random.Generator) -> Mesh:
    head_m, length_m = body.figure.joints_m[Joint.HEAD], body.habits.hair_length_m
    if rng.random() < 0.35:  # tied back
        return ellipsoid(head_m + np.array((0, 0.1, 0.04 - length_m / 4)), (0.07, 0.09, 0.08 + length_m / 2))
    width_m = 0.16 + 2 * body.habits.hair_thickness_m
    return ellipsoid(head_m + np.array((0, 0.035, 0.04 - length_m / 2)), (width_m, 0.15, 0.17 + length_m))


def _drape_trunk(figure: Figure, vertices_m: Floats, hem_m: float, taper: float) -> None:
    """Let cloth hang from the chest and belly instead of following the waist: `taper` is its steepest inward slope."""
    armpit_m = figure.joints_m[Joint.LEFT_SHOULDER, 2] - 0.1
    is_trunk = figure.share(TRUNK, HIPS) > 0.85
    trunk = np.flatnonzero(is_trunk & (vertices_m[:, 2] > hem_m) & (vertices_m[:, 2] < armpit_m))
    axis_m = vertices_m[trunk, :2].mean(axis=0)
    outward_m = vertices_m[trunk, :2] - axis_m
    radius_m, drop_m = np.linalg.norm(outward_m, axis=1), armpit_m - vertices_m[trunk, 2]
    sector = ((np.arctan2(*outward_m.T) + np.pi) / (2 * np.pi) * 27.999).astype(int)
    level = (drop_m / 0.03).astype(int)
    reach_m = np.zeros((level.max() + 1, 28))
    np.maximum.at(reach_m, (level, sector), radius_m + taper * drop_m)
    hanging_m = np.maximum.accumulate(reach_m)[level, sector] - taper * drop_m - 0.004
    vertices_m[trunk, :2] = axis_m + outward_m * np.maximum(hanging_m / radius_m, 1)[:, None]


def _widen(figure: Figure, vertices_m: Floats, starts: slice, ends: slice, radius_m: float) -> None:
    """A sleeve or trouser leg is a tube: it hides how thin the limb is."""
    for side in (0, 1):
        limb = np.flatnonzero(figure.vertex_joints[:, 0] == starts.start + side)
        along = figure.joints_m[ends][side] - figure.joints_m[starts][side]
        along /= np.linalg.norm(along)
        offset_m = vertices_m[limb] - vertices_m[limb].mean(axis=0)
        outward_m = offset_m - np.outer(offset_m @ along, along)
        growth = np.clip(radius_m / (np.linalg.norm(outward_m, axis=1) + 1e-6) - 1, 0, 1.2)
        vertices_m[limb] += outward_m * (growth * figure.vertex_weights[limb, 0])[:, None]


def _collar(figure: Figure, rng: np.random.Generator) -> Mesh:
    """A collar or scarf round the neck or, further back, a hood that is down."""
    centre_m = figure.joints_m[Joint.NECK] + np.array((0, rng.uniform(-0.01, 0.07), 0))
    return ellipsoid(centre_m, rng.uniform((0.17, 0.18, 0.09), (0.27, 0.25, 0.17)))


def _bag(figure: Figure, rng: np.random.Generator) -> tuple[Mesh, Joint]:
    if rng.random() < 0.5:
        centre_m = figure.joints_m[Joint.CHEST] + np.array((0, 0.13, -0.06))
        return ellipsoid(centre_m, rng.uniform((0.28, 0.18, 0.4), (0.38, 0.3, 0.55))), Joint.CHEST
    centre_m = figure.joints_m[Joint.PELVIS] + np.array((rng.choice((-0.23, 0.23)), 0.03, 0))
    return box(centre_m, rng.uniform((0.06, 0.2, 0.18), (0.14, 0.38, 0.3))), Joint.PELVIS
