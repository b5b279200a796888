"""Furniture of random proportions. Each piece stands on z = 0 around the origin, and faces -y as a body does."""

import itertools

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from depthid_train.simulator.mesh import Mesh, box, ellipsoid, join

DESK_HEIGHT_M = 0.74
DESK_DEPTH_M = 0.75
_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=2)))


def desk(rng: Generator) -> Mesh:
    width_m = rng.uniform(1.1, 1.8)
    parts = [box((0, 0, DESK_HEIGHT_M - 0.02), (width_m, DESK_DEPTH_M, 0.04))]
    parts += legs(width_m - 0.1, DESK_DEPTH_M - 0.1, DESK_HEIGHT_M, 0.05)
    if rng.random() < 0.4:
        parts.append(box((width_m / 2 - 0.22, 0, 0.35), (0.4, 0.6, 0.7)))
    if rng.random() < 0.4:  # a panel at the back, which may rise into a partition
        top_m = rng.uniform(0.7, 1.1)
        parts.append(box((0, DESK_DEPTH_M / 2, top_m / 2 + 0.1), (width_m, 0.03, top_m - 0.2)))
    return join(parts)


def monitor(rng: Generator) -> Mesh:
    width_m, foot_m = rng.uniform(0.32, 0.62), rng.uniform(0.02, 0.16)
    height_m = width_m * rng.uniform(0.55, 0.8)
    screen = box((0, 0, foot_m + height_m / 2), (width_m, rng.uniform(0.02, 0.08), height_m))
    return join([screen, box((0, 0.05, 0.12), (0.07, 0.04, 0.24)), box((0, 0.03, 0.01), (0.22, 0.18, 0.02))])


def chair(rng: Generator, seat_m: float = 0.45) -> Mesh:
    """A kitchen chair, or an office chair that may have arms, a headrest or a jacket over its back."""
    width_m, back_m = rng.uniform(0.4, 0.54), rng.uniform(0.35, 0.68)
    parts = [box((0, -0.06, seat_m - 0.03), (width_m, 0.44, 0.06))]
    if rng.random() < 0.35:
        back = box((0, 0.2, seat_m + 0.27), (width_m, 0.03, rng.uniform(0.2, 0.5)))
        return join([*parts, back, *legs(width_m - 0.04, 0.4, seat_m, 0.035)])
    parts += [rod((0, 0, 0.08), (0, 0, seat_m), 0.06), rod((0, 0.22, seat_m), (0, 0.27, seat_m + back_m), 0.05)]
    parts += [rod((0, 0, 0.1), (0.3, 0, 0.04), 0.04).placed((0, 0), turn_deg) for turn_deg in range(0, 360, 72)]
    parts.append(cushion((0, 0.24, seat_m + back_m / 2 + 0.03), (width_m, 0.09, back_m), rng))
    if back_m > 0.5 and rng.random() < 0.6:
        parts.append(cushion((0, 0.26, seat_m + back_m + 0.1), rng.uniform((0.2, 0.07, 0.12), (0.36, 0.12, 0.22)), rng))
    elif rng.random() < 0.3:
        parts.append(cushion((0, 0.25, seat_m + back_m - 0.3), (width_m + 0.12, 0.2, 0.72), rng))
    if rng.random() < 0.6:
        parts += [box((side * (width_m + 0.06), -0.02, seat_m + 0.22), (0.06, 0.3, 0.04)) for side in (-0.5, 0.5)]
    return join(parts)


def sofa(rng: Generator, seat_m: float = 0.42) -> Mesh:
    """From an armchair to a sofa for three."""
    width_m, back_m = rng.choice((0.6, 1.3, 1.8)), rng.uniform(0.75, 1.15)
    parts = [box((0, -0.05, seat_m / 2), (width_m, 0.55, seat_m))]
    parts.append(cushion((0, 0.33, back_m / 2), (width_m + 0.2, 0.24, back_m), rng))
    parts += [cushion((side * (width_m + 0.16), 0, 0.32), (0.18, 0.7, 0.64), rng) for side in (-0.5, 0.5)]
    return join(parts)


def wheelchair(rng: Generator, seat_m: float = 0.48) -> Mesh:
    width_m, back_m = rng.uniform(0.42, 0.5), rng.uniform(0.38, 0.5)
    parts = [
        box((0, -0.06, seat_m - 0.03), (width_m, 0.44, 0.06)),
        box((0, 0.2, seat_m + back_m / 2), (width_m, 0.04, back_m)),
    ]
    turns = np.linspace(0, 2 * np.pi, 13)
    for x_m in (-width_m / 2 - 0.03, width_m / 2 + 0.03):
        rim_m = np.column_stack([np.full(13, x_m * 1.2), 0.1 + 0.29 * np.cos(turns), 0.3 + 0.29 * np.sin(turns)])
        parts += [rod(start_m, end_m, 0.04) for start_m, end_m in itertools.pairwise(rim_m)]
        handle_m = seat_m + back_m
        frame_m = [(x_m, 0.36, handle_m), (x_m, 0.22, handle_m), (x_m, 0.2, 0.3), (x_m, -0.3, seat_m), (x_m, -0.42, 0)]
        parts += [rod(start_m, end_m, 0.03) for start_m, end_m in itertools.pairwise(frame_m)]
        parts += [box((x_m, 0, seat_m + 0.13), (0.04, 0.34, 0.22)), box((x_m / 2, -0.48, 0.05), (0.16, 0.14, 0.02))]
    return join(parts)


def walking_frame() -> Mesh:
    """Held in front of someone who stands at the origin."""
    rail_m = [(-0.27, -0.15, 0.88), (-0.25, -0.55, 0.88), (0.25, -0.55, 0.88), (0.27, -0.15, 0.88)]
    parts = [rod(start_m, end_m, 0.035) for start_m, end_m in itertools.pairwise(rail_m)]
    parts += [rod((x_m, y_m, 0), (x_m, y_m, z_m), 0.03) for x_m, y_m, z_m in rail_m]
    return join([*parts, box((0, -0.45, 0.55), (0.44, 0.22, 0.12))])


def shelves(rng: Generator) -> Mesh:
    """A closed cupboard, or open shelves with things in them, and perhaps with things on top."""
    width_m, height_m = rng.uniform(0.4, 1.4), rng.uniform(0.8, 2.1)
    is_closed = rng.random() < 0.4
    parts = [box((0, 0 if is_closed else 0.19, height_m / 2), (width_m, 0.4 if is_closed else 0.02, height_m))]
    parts += [box((side * width_m, 0, height_m / 2), (0.03, 0.4, height_m)) for side in (-0.5, 0.5)]
    for z_m in np.arange(height_m, height_m - 0.1 if is_closed else 0, -0.42):
        parts.append(box((0, 0, z_m), (width_m, 0.4, 0.03)))
        parts += [ornament(rng).placed((x_m, 0, z_m)) for x_m in rng.uniform(-0.4, 0.4, rng.integers(3)) * width_m]
    return join(parts)


def ornament(rng: Generator) -> Mesh:
    """Something for a desk or a shelf: books, a box, a bag, a vase, a ball, a small plant or a lamp."""
    size_m = rng.uniform(0.07, 0.36, 3)
    match rng.integers(6):
        case 0:
            return plant(rng, rng.uniform(0.3, 0.6))
        case 1:
            return lamp(rng, rng.uniform(0.3, 0.6))
        case 2 | 3:
            return cushion((0, 0, size_m[2] / 2), size_m, rng)
        case _:
            return box((0, 0, size_m[2] / 2), size_m).placed((0, 0), rng.uniform(0, 90))


def plant(rng: Generator, height_m: float | None = None) -> Mesh:
    height_m = height_m or rng.uniform(0.8, 2.0)
    parts = [box((0, 0, 0.1 * height_m), np.full(3, 0.2 * height_m)), rod((0, 0, 0), (0, 0, 0.8 * height_m), 0.03)]
    spread_m = height_m * rng.uniform((0.05, 0.05, 0.06), (0.15, 0.15, 0.17))
    for centre_m in rng.normal((0, 0, 0.7 * height_m), spread_m, (int(30 * height_m), 3)):
        parts.append(ellipsoid(centre_m, rng.uniform(0.03, 0.1 + 0.1 * height_m, 3), steps=4))
    return join(parts)


def lamp(rng: Generator, height_m: float | None = None) -> Mesh:
    """A shade, a globe or a fan on a pole."""
    height_m = height_m or rng.uniform(1.1, 1.9)
    size_m = rng.uniform(0.12, 0.22 + 0.14 * height_m, 3)
    shade = cushion((rng.normal(0, 0.05), 0, height_m - size_m[2] / 2), size_m, rng)
    return join([shade, rod((0, 0, 0), (0, 0, height_m - 0.05), 0.03), ellipsoid((0, 0, 0), (0.26, 0.26, 0.06), 6)])


def coat_stand(rng: Generator) -> Mesh:
    height_m = rng.uniform(1.6, 1.9)
    parts = [rod((0, 0, 0), (0, 0, height_m), 0.045), ellipsoid((0, 0, 0), (0.42, 0.42, 0.08), 6)]
    for turn_deg in range(0, 360, 90):
        hung = [rod((0, 0, height_m - 0.2), (0, 0.16, height_m - 0.03), 0.025)]
        if rng.random() < 0.55:
            size_m = rng.uniform((0.28, 0.14, 0.6), (0.5, 0.28, 1.2))
            hung.append(cushion((0, 0.13, height_m - rng.uniform(0.02, 0.15) - size_m[2] / 2), size_m, rng))
        parts.append(join(hung).placed((0, 0), turn_deg))
    return join(parts)


def parcels(rng: Generator) -> Mesh:
    """One box, or a pile with the smaller ones on top."""
    parts, top_m = [], 0.0
    for size_m in -np.sort(-rng.uniform(0.2, 0.62, (rng.integers(1, 5), 3)), axis=0):
        parts.append(
            box((0, 0, top_m + size_m[2] / 2), size_m).placed(rng.normal(0, 0.03, 2).tolist(), rng.normal(0, 15))
        )
        top_m += size_m[2]
    return join(parts)


def door() -> Mesh:
    """Hinged at the origin, and reaching along +x."""
    return join([box((0.45, 0, 1.02), (0.9, 0.04, 2.04)), box((0.8, 0, 1.02), (0.13, 0.15, 0.03))])


def legs(width_m: float, depth_m: float, height_m: float, thickness_m: float) -> list[Mesh]:
    size_m = (thickness_m, thickness_m, height_m)
    return [box((x_m, y_m, height_m / 2), size_m) for x_m, y_m in _CORNERS * (width_m, depth_m)]


def rod(start_m: ArrayLike, end_m: ArrayLike, thickness_m: float) -> Mesh:
    along_m = np.subtract(end_m, start_m)
    length_m = float(np.linalg.norm(along_m))
    angles = np.arccos(along_m[2] / length_m), np.arctan2(along_m[1], along_m[0])
    upright = box((0, 0, length_m / 2), (thickness_m, thickness_m, length_m))
    turned_m = Rotation.from_euler("yz", angles).apply(upright.vertices_m)
    return Mesh((turned_m + start_m).astype(np.float32), upright.faces)


def cushion(centre_m: ArrayLike, size_m: ArrayLike, rng: Generator) -> Mesh:
    """A lumpy shape between an ellipsoid and a box."""
    ball = ellipsoid((0, 0, 0), (2, 2, 2), steps=9)
    unit = np.sign(ball.vertices_m) * np.abs(ball.vertices_m) ** rng.uniform(0.3, 1)
    unit *= 1 + 0.06 * np.sin(unit @ rng.normal(0, 3, (3, 3)) + rng.uniform(0, 7, 3))
    return Mesh((unit * np.asarray(size_m) / 2 + np.asarray(centre_m)).astype(np.float32), ball.faces)
