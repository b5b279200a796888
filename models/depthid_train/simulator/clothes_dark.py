"""Cloth and hair that return too little light for a reading."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from depthid.domain.arrays import Floats
from depthid_train.simulator.mesh import Mesh
from depthid_train.simulator.render import Camera, render
from depthid_train.simulator.skeleton import COLLARS, ELBOWS, HIPS, KNEES, SHOULDERS, TRUNK, Figure, Joint

Garment: TypeAlias = Literal["jacket", "trousers", "hair"]
GARMENTS: tuple[Garment, ...] = ("jacket", "trousers", "hair")


def darkened(figure: Figure, garments: Iterable[Garment]) -> Figure:
    is_dark = np.zeros(len(figure.mesh.vertices_m), bool)
    for garment in garments:
        is_dark |= _covered_by(figure, garment)
    return replace(figure, dark_faces=figure.mesh.faces[is_dark[figure.mesh.faces].all(axis=1)])


def dark_pixels(figure: Figure, placed: Mesh, camera: Camera, exact_mm: Floats) -> NDArray[np.bool_]:
    """Where `exact_mm`, the crop that `render` made of `placed`, shows something dark.

    `placed` is the figure's mesh, posed and placed. Other meshes may be joined after it.
    """
    if figure.dark_faces is None:
        return np.zeros(exact_mm.shape, bool)
    dark_mm, _ = render(Mesh(placed.vertices_m, figure.dark_faces), camera)
    return np.asarray((dark_mm > 0) & (dark_mm < exact_mm + 1))


def _covered_by(figure: Figure, garment: Garment) -> NDArray[np.bool_]:
    points_m = figure.mesh.vertices_m
    if garment == "hair":
        offset_m = points_m - figure.joints_m[Joint.HEAD]
        is_head = figure.share(slice(Joint.NECK, Joint.LEFT_COLLAR)) > 0.5
        return np.asarray(is_head & (offset_m[:, 2] + 1.5 * offset_m[:, 1] > 0.01))
    is_above_belt = points_m[:, 2] > figure.joints_m[Joint.LEFT_HIP, 2] + 0.03
    if garment == "trousers":
        return np.asarray((figure.share(TRUNK, HIPS, KNEES) > 0.5) & ~is_above_belt)
    elbows_m = figure.joints_m[np.where(points_m[:, 0] > 0, Joint.LEFT_ELBOW, Joint.RIGHT_ELBOW)]
    sleeves = figure.share(SHOULDERS) + figure.share(ELBOWS) * (np.linalg.norm(points_m - elbows_m, axis=1) < 0.23)
    return np.asarray(figure.share(TRUNK, COLLARS) * is_above_belt + sleeves > 0.5)
