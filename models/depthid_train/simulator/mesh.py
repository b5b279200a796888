"""Triangle meshes in metres, with z up."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from depthid.domain.arrays import Floats

_CUBE_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_CUBE_SIDES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


@dataclass(frozen=True, slots=True, eq=False)
class Mesh:
    vertices_m: Floats  # (V, 3)
    faces: NDArray[np.int32]  # (F, 3)

    def placed(self, position_m: Sequence[float], heading_deg: float = 0.0) -> "Mesh":
        """Turned anticlockwise from above, then moved to (x, y) or (x, y, z).

        A body at heading 0 faces -y, which is towards a sensor that it stands ahead of; at 90 it faces +x.
        """
        sine, cosine = math.sin(math.radians(heading_deg)), math.cos(math.radians(heading_deg))
        turn = np.array([(cosine, sine, 0), (-sine, cosine, 0), (0, 0, 1)], np.float32)
        return Mesh(self.vertices_m @ turn + np.array((*position_m, 0.0)[:3], np.float32), self.faces)

    def normals(self) -> Floats:
        """(V, 3) unit vectors that point outwards."""
        first, second, third = self.vertices_m[self.faces.T]
        areas = np.repeat(np.cross(second - first, third - first), 3, axis=0)
        sums = np.stack([np.bincount(self.faces.ravel(), axis, len(self.vertices_m)) for axis in areas.T], axis=1)
        normals: Floats = (sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-12)).astype(np.float32)
        return normals


def _from_quads(vertices_m: ArrayLike, quads: NDArray[np.int_]) -> Mesh:
    faces = np.concatenate([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])
    return Mesh(np.asarray(vertices_m, np.float32), np.ascontiguousarray(faces, np.int32))


def box(centre_m: ArrayLike, size_m: ArrayLike) -> Mesh:
    return _from_quads(_CUBE_CORNERS * np.asarray(size_m) + np.asarray(centre_m), _CUBE_SIDES)


def ellipsoid(centre_m: ArrayLike, size_m: ArrayLike, steps: int = 10) -> Mesh:
    polar, around = np.meshgrid(np.linspace(0, np.pi, steps), np.linspace(0, 2 * np.pi, steps), indexing="ij")
    sphere = np.stack([np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around), np.cos(polar)], axis=-1)
    return sheet(sphere * np.asarray(size_m) / 2 + np.asarray(centre_m))


def sheet(points_m: NDArray[np.floating]) -> Mesh:
    """The surface through a (rows, columns, 3) lattice."""
    rows, columns, _ = points_m.shape
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    return _from_quads(points_m.reshape(-1, 3), corners + np.array([0, columns, columns + 1, 1]))


def join(meshes: Sequence[Mesh]) -> Mesh:
    offsets = itertools.accumulate((len(mesh.vertices_m) for mesh in meshes), initial=0)
    faces = [mesh.faces + offset for mesh, offset in zip(meshes, offsets, strict=False)]
    return Mesh(np.concatenate([mesh.vertices_m for mesh in meshes]), np.concatenate(faces))
