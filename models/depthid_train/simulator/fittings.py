"""What a home has beyond chairs and shelves: beds, bedding, curtains, inner walls, pets and things left lying about."""

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from depthid_train.simulator.furniture import cushion, legs, rod
from depthid_train.simulator.mesh import Mesh, box, ellipsoid, join, sheet

BED_LENGTH_M = 2.05
_CLOTH_CELL_M = 0.06


def bed(rng: Generator, top_m: float, width_m: float = 0.95) -> Mesh:
    """Its head is towards +y."""
    parts = [box((0, 0, top_m - 0.12), (width_m, BED_LENGTH_M, 0.24)), *legs(width_m - 0.1, 1.9, top_m - 0.1, 0.06)]
    parts.append(cushion((0, 0.8, top_m + 0.03), (0.6, 0.38, rng.uniform(0.08, 0.16)), rng))
    for y_m, rise_m in (1.04, rng.uniform(0, 0.5)), (-1.04, rng.uniform(-0.4, 0.25)):
        parts.append(box((0, y_m, (top_m + rise_m) / 2), (width_m, 0.04, top_m + rise_m)))
    return join(parts)


def couch(rng: Generator, top_m: float) -> Mesh:
    """A sofa that is long enough to lie on, along y, with its back towards +x."""
    back_m = top_m + rng.uniform(0.3, 0.5)
    parts = [box((0, 0, top_m / 2), (0.7, 1.95, top_m)), cushion((0.45, 0, back_m / 2), (0.24, 2.2, back_m), rng)]
    return join([*parts, *(cushion((0.05, y_m, 0.3), (0.8, 0.2, 0.62), rng) for y_m in (-1.05, 1.05))])


def cover(under: Mesh, top_m: float, up_to_y_m: float, rng: Generator) -> Mesh:
    """A blanket or duvet on a bed at the origin, from its foot up to some y, draped over whatever lies there."""
    xs_m, ys_m = np.arange(-0.5, 0.51, _CLOTH_CELL_M), np.arange(-1.0, max(up_to_y_m, -0.8), _CLOTH_CELL_M)
    heights_m = np.full((len(xs_m), len(ys_m)), top_m)
    cells = np.rint((under.vertices_m[:, :2] - (xs_m[0], ys_m[0])) / _CLOTH_CELL_M).astype(int)
    is_under = ((cells >= 0) & (cells < heights_m.shape)).all(axis=1)
    np.maximum.at(heights_m, tuple(cells[is_under].T), under.vertices_m[is_under, 2])
    draped_m = np.maximum(ndimage.gaussian_filter(ndimage.maximum_filter(heights_m, 3), rng.uniform(0.6, 2)), heights_m)
    draped_m += rng.uniform(0.02, 0.07) + np.abs(ndimage.gaussian_filter(rng.normal(0, 0.07, heights_m.shape), 1))
    draped_m[[0, -1]] = top_m - 0.05
    return sheet(np.dstack([*np.meshgrid(xs_m, ys_m, indexing="ij"), draped_m]))


def table(rng: Generator) -> Mesh:
    width_m, depth_m, top_m = rng.uniform(0.6, 1.6), rng.uniform(0.5, 0.9), rng.choice((0.42, 0.74, 0.74, 0.9))
    top = box((0, 0, top_m - 0.02), (width_m, depth_m, 0.04))
    return join([top, *legs(width_m - 0.1, depth_m - 0.1, top_m, 0.05)])


def curtain(rng: Generator) -> Mesh:
    """In folds along x, and bellying out towards -y."""
    width_m, hem_m = rng.uniform(0.4, 1.6), rng.choice((0.03, 0.03, 0.8))
    x, z = np.meshgrid(np.linspace(-0.5, 0.5, 28), np.linspace(0, 1, 8), indexing="ij")
    folds_m = rng.uniform(0.02, 0.06) * np.sin(x * width_m * rng.uniform(15, 35) + 2 * z)
    belly_m = rng.uniform(0, 0.45) * np.cos(np.pi * x) * np.sin(rng.uniform(1.5, 3) * (1 - z))
    return sheet(np.dstack([x * width_m, folds_m - belly_m, hem_m + z * (rng.uniform(2.0, 2.5) - hem_m)]))


def wall(length_m: float, height_m: float = 2.6) -> Mesh:
    """From the origin along +x. It is in short lengths, since the renderer drops what reaches behind the sensor."""
    x, z = np.meshgrid(np.linspace(0, length_m, int(length_m / 0.4) + 2), np.linspace(0, height_m, 5), indexing="ij")
    return sheet(np.dstack([x, np.zeros_like(x), z]))


def pet(rng: Generator) -> Mesh:
    """From a cat to a large dog, which stands, sits or lies."""
    size_m, (front, back) = rng.uniform(0.22, 0.7), ((1, 1), (1, 1), (1, 0.35), (0.3, 0.3))[rng.integers(4)]
    chest_m, rump_m = np.array((0, -0.4, 0.78 * front)), np.array((0, 0.45 * (1 - front + back), 0.78 * back))
    parts = [ellipsoid(chest_m + (rump_m - chest_m) * along, (0.42, 0.6, 0.48), 7) for along in (0, 0.5, 1)]
    head_m = chest_m + rng.normal((0, -0.35, 0.3), (0.08, 0.05, 0.15))
    parts += [ellipsoid(head_m, (0.3, 0.36, 0.3), 7), rod(head_m, head_m + np.array((0, -0.33, -0.05)), 0.13)]
    parts.append(rod(rump_m, rump_m + rng.normal((0, 0.6, 0.1), 0.15), 0.07))
    for joint_m in chest_m, rump_m:
        for x_m in -0.13, 0.13:
            paw_m = (x_m, joint_m[1] + rng.normal(joint_m[2] / 2 - 0.39, 0.1), 0)
            parts.append(rod(joint_m + np.array((x_m, 0, 0)), paw_m, 0.11))
    animal = join(parts)
    return Mesh(animal.vertices_m * np.float32(size_m), animal.faces)


def heap(rng: Generator) -> Mesh:
    """Bags, laundry, cushions or a dropped coat."""
    sizes_m = rng.uniform((0.2, 0.2, 0.08), (0.8, 0.55, 0.45), (rng.integers(1, 4), 3))
    lumps = [cushion((0, 0, size_m[2] / 2.2), size_m, rng) for size_m in sizes_m]
    return join([lump.placed(rng.normal(0, 0.2, 2).tolist(), rng.uniform(0, 180)) for lump in lumps])


def trolley(rng: Generator) -> Mesh:
    """A cart, a bin or a machine on wheels, perhaps loaded."""
    size_m = rng.uniform((0.35, 0.35, 0.5), (0.7, 1.0, 1.2))
    parts = [cushion((0, 0, size_m[2] / 2 + 0.05), size_m, rng), *legs(size_m[0], size_m[1], size_m[2], 0.03)]
    return join([*parts, heap(rng).placed((0, 0, size_m[2]))] if rng.random() < 0.4 else parts)
