"""People in every posture, each with what the judge should say of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from depthid.domain.observation import Posture
from depthid_train.simulator import person_falls, poses
from depthid_train.simulator.bodies import Body, BodyModel
from depthid_train.simulator.clothes_dark import GARMENTS, darkened
from depthid_train.simulator.furniture import cushion
from depthid_train.simulator.mesh import Mesh
from depthid_train.simulator.outfits import dress
from depthid_train.simulator.person_carrying import carrying
from depthid_train.simulator.skeleton import ELBOWS, HIPS, KNEES, SHOULDERS, Figure, Joint, Pose

_DARK_SHARES = (0.09, 0.08, 0.2)  # of each of GARMENTS
_LOOSE_DEG = np.zeros((len(Joint), 3))  # so that no procedural pose is learnt by heart
_LOOSE_DEG[Joint.WAIST : Joint.NECK], _LOOSE_DEG[Joint.NECK : Joint.LEFT_COLLAR] = (4, 3, 5), (8, 4, 12)
_LOOSE_DEG[SHOULDERS], _LOOSE_DEG[HIPS], _LOOSE_DEG[KNEES, 0] = (6, 4, 10), (4, 3, 5), 4


class Cast:
    def __init__(self, model: BodyModel, body_seeds: Sequence[int], rng: Generator) -> None:
        self._rng = rng
        self._people = [(body, self._dressed(model, body)) for body in map(model.body, body_seeds) for _ in range(2)]

    def posed(self, posture: Posture) -> tuple[Figure, Pose]:
        rng = self._rng
        body, figure = self._people[rng.integers(len(self._people))]
        pose = poses.standing(body, rng)
        match posture:
            case Posture.STANDING:
                figure, pose = self._on_foot(body, figure, pose)
            case Posture.SITTING:
                pose = self._seated(pose)
            case _:
                pose = self._down(pose, is_in_bed=posture is Posture.LYING)
        return figure, pose + rng.normal(0, _LOOSE_DEG) * rng.uniform(0.3, 1.3)

    def _dressed(self, model: BodyModel, body: Body) -> Figure:
        rng = self._rng
        figure = dress(model, body, int(rng.integers(1000)), coat=rng.random() < 0.3)
        if rng.random() < 0.04:  # a blanket, a gown or a hood, which leaves no neck
            size_m = rng.uniform((0.4, 0.3, 0.6), (0.62, 0.42, 1.2))
            top_m = figure.joints_m[Joint.HEAD] + (0, 0.03, rng.uniform(-0.08, 0.16))
            figure = figure.holding(cushion(top_m - (0, 0, size_m[2] / 2), size_m, rng), Joint.CHEST)
        if garments := [garment for garment, share in zip(GARMENTS, _DARK_SHARES, strict=True) if rng.random() < share]:
            figure = darkened(figure, garments)
        return figure

    def _on_foot(self, body: Body, figure: Figure, pose: Pose) -> tuple[Figure, Pose]:
        rng, kind = self._rng, self._rng.random()
        if kind < 0.3:
            pose = list(person_falls.LOOK_ALIKES.values())[rng.integers(len(person_falls.LOOK_ALIKES))](pose, rng)
        elif kind < 0.39:
            pose = poses.crouching(pose, rng)
        else:
            if rng.random() < 0.2:
                figure, pose = carrying(figure, pose, rng)
            pose = poses.walking(body, pose, rng.random(), max(rng.uniform(-0.5, 1.2), 0))
            # Children; and wrong intrinsics, of which there is a warning only if people are still found.
            scale = np.float32(rng.uniform(0.62, 1.3) if rng.random() < 0.12 else 1)
            mesh = Mesh(figure.mesh.vertices_m * scale, figure.mesh.faces)
            figure = replace(figure, mesh=mesh, joints_m=figure.joints_m * scale)
        return figure, poses.gesturing(pose, rng) if rng.random() < 0.22 else pose

    def _seated(self, upright: Pose) -> Pose:
        """From slouching with the legs out, to leaning over a desk."""
        rng = self._rng
        pose, lean_deg = poses.sitting(upright, rng), rng.triangular(-28, 0, 32)
        pose[Joint.PELVIS, 0] += lean_deg
        pose[HIPS, 0] += lean_deg
        pose[HIPS, 1] += rng.uniform(0, 12)
        pose[KNEES, 0] -= rng.uniform(-15, 45, 2) * (rng.random() < 0.4)
        if lean_deg > 5:
            pose[Joint.CHEST, 0] += 0.6 * lean_deg
            pose[SHOULDERS, 0], pose[ELBOWS, 0] = rng.uniform(20, 60, 2), rng.uniform(50, 130, 2)
        return poses.gesturing(pose, rng) if rng.random() < 0.25 else pose

    def _down(self, upright: Pose, *, is_in_bed: bool) -> Pose:
        """In bed, the head is towards +y."""
        rng, kind = self._rng, self._rng.random()
        if kind < 0.12:
            return person_falls.sitting_on_the_floor(upright, rng, rng.uniform(-75, -50))
        if is_in_bed or kind < 0.35:
            return poses.lying(upright, rng)
        return person_falls.sitting_on_the_floor(upright, rng) if kind < 0.5 else person_falls.fallen(upright, rng)
