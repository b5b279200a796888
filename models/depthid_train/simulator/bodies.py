"""Bodies drawn from the Anny model (NAVER, Apache-2.0, built on MakeHuman's CC0 assets).

Only Anny's default rig and topology are used: its SMPL-X topology is for non-commercial use.
"""

import re
from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy import sparse

from depthid.domain.arrays import Floats
from depthid_train.simulator.anny_loading import load_anny
from depthid_train.simulator.habits import Habits, draw_habits
from depthid_train.simulator.mesh import Mesh
from depthid_train.simulator.populations import ADULTS, OLDEST_YEARS, YOUNGEST_YEARS, Population
from depthid_train.simulator.skeleton import COLLARS, HIPS, SHOULDERS, TRUNK, Figure, Joint, straighten

# Seeds from here up are kept for evaluation and the demo: no shipped model trains on them.
FIRST_UNSEEN_SEED = 1_000_000

_LIMB_BONES = ("clavicle", "upperarm01", "lowerarm01", "upperleg01", "lowerleg01", "foot")
_JOINT_BONES = ("root", "spine03", "spine01", "neck01", "head", *(f"{b}.{side}" for b in _LIMB_BONES for side in "LR"))
_DETAIL_M = 0.018  # vertices closer than this are merged: a sensor does not resolve fingers or eyelids
_TISSUE_KG_M3 = 950.0
_VISIBLE_CHANGE = re.compile(r"arm|leg|hip|torso|neck|head|breast|buttocks|stomach|measure|chin|(foot|hand)-scale-incr")
_UNNATURAL_CHANGE = re.compile(r"trans-out|angle-out|navel")


@dataclass(frozen=True, slots=True, eq=False)
class Body:
    seed: int
    figure: Figure  # unclothed
    habits: Habits
    is_female: bool
    height_m: float


class BodyModel:
    """Makes bodies. Building it takes a few seconds, and half a minute the first time on a machine."""

    def __init__(self) -> None:
        self._anny = load_anny()
        weights = self._joint_weights()
        template_m = self._anny.template_vertices.numpy()
        cells = np.column_stack([np.rint(template_m / _DETAIL_M), weights.argmax(axis=1)])
        cluster = np.unique(cells, axis=0, return_inverse=True)[1].ravel()
        merge = _row_means(cluster, np.arange(len(cluster)))

        faces = cluster[self._anny.faces.numpy()]
        self._faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)].astype(np.int32)
        itself = np.arange(cluster.max() + 1)
        self.smoothing = _row_means(np.append(self._faces, itself), np.append(np.roll(self._faces, 1, axis=1), itself))
        weights = merge @ weights
        self._vertex_joints = np.argsort(-weights, axis=1)[:, :4].astype(np.int32)
        strongest = np.take_along_axis(weights, self._vertex_joints, axis=1)
        self._vertex_weights = (strongest / strongest.sum(axis=1, keepdims=True)).astype(np.float32)

        bones = [self._anny.bone_labels.index(name) for name in (*_JOINT_BONES, "wrist.L", "wrist.R")]
        shapes = zip(self._anny.blendshapes.numpy(), self._anny.bone_heads_blendshapes.numpy(), strict=True)
        self._shapes_m = np.array([np.vstack([merge @ skin, heads[bones]]) for skin, heads in shapes], np.float32)
        self._template_m = np.vstack([merge @ template_m, self._anny.template_bone_heads.numpy()[bones]])

        unsided = [re.sub(r"^[lr]-", "", label) for label in self._anny.local_change_labels]
        self._parts, self._part_of_change = np.unique(unsided, return_inverse=True)
        self._part_spreads = [_spread(part) for part in self._parts]

    def body(self, seed: int, population: Population = ADULTS) -> Body:
        """Seeds 2n and 2n + 1 are look-alikes: one sex, age, height and build, and half of their proportions."""
        family, own = np.random.default_rng([seed // 2, 0]), np.random.default_rng([seed, 1])
        is_female = bool(family.random() < population.female_share)
        age_years = np.interp(family.beta(1.1, 1.8), (0, 1), population.ages_years)
        oldness = float(age_years - YOUNGEST_YEARS) / (OLDEST_YEARS - YOUNGEST_YEARS)
        tallness_spread = 0.03 if population.heights_m else 0.08
        build = {
            "gender": abs(is_female - family.uniform(0, 0.25)),
            "age": 0.65 + 0.35 * oldness,
            "muscle": family.beta(3, 3.5),
            "weight": family.beta(2.2, 1.6),
            "height": np.clip(family.normal(0.365 - 0.04 * is_female, tallness_spread), 0.08, 0.68),
            "proportions": family.random(),
        }
        changes = torch.from_numpy(self._local_changes(family, own)[None])
        shares = self._anny.get_phenotype_blendshape_coefficients(**build, local_changes=changes)[0].float().numpy()
        points_m = (self._template_m + np.tensordot(shares, self._shapes_m, 1)).astype(np.float32)
        if population.heights_m:
            points_m *= family.uniform(*population.heights_m) / np.ptp(points_m[:, 2])
        vertices_m, joints_m, wrists_m = np.split(points_m, [len(self._vertex_joints), -2])
        mesh = Mesh(vertices_m, self._faces)
        figure = Figure(mesh, joints_m, straighten(joints_m, wrists_m), self._vertex_joints, self._vertex_weights)
        return Body(seed, figure, draw_habits(own, is_female, oldness), is_female, float(np.ptp(vertices_m[:, 2])))

    def _local_changes(self, family: np.random.Generator, own: np.random.Generator) -> np.ndarray:
        """One value for each of Anny's local changes, the same on the left and on the right."""
        values = 0.9 * (family.normal(0, self._part_spreads) + own.normal(0, self._part_spreads))
        values[self._parts == "stomach-pregnant-incr"] = family.exponential(0.12)
        return np.asarray(values.clip(-1, 1)[self._part_of_change])

    def _joint_weights(self) -> Floats:
        """(V, joints): each of Anny's bones hands its vertices to the nearest of our joints above it."""
        owners: list[int] = []
        for name, parent in zip(self._anny.bone_labels, self._anny.bone_parents, strict=True):
            owners.append(_JOINT_BONES.index(name) if name in _JOINT_BONES else owners[parent])
        joints = np.array(owners)[self._anny.vertex_bone_indices.numpy()]
        weights = np.zeros((len(joints), len(Joint)), np.float32)
        np.add.at(weights, (np.arange(len(joints))[:, None], joints), self._anny.vertex_bone_weights.numpy())
        return weights


def with_weight_change(body: Body, gain_kg: float) -> Body:
    """The same person, heavier or lighter. Most of it goes to the trunk, thighs and upper arms."""
    figure, mesh = body.figure, body.figure.mesh
    fat = 0.1 + 0.9 * figure.share(TRUNK) + 0.6 * figure.share(HIPS) + 0.3 * figure.share(COLLARS, SHOULDERS)
    first, second, third = mesh.vertices_m[mesh.faces.T]
    areas_m2 = np.linalg.norm(np.cross(second - first, third - first), axis=1) / 2
    thickness_m = gain_kg / _TISSUE_KG_M3 / float(areas_m2 @ fat[mesh.faces].mean(axis=1))
    vertices_m = mesh.vertices_m + mesh.normals() * (thickness_m * fat)[:, None]
    return replace(body, figure=replace(figure, mesh=Mesh(vertices_m.astype(np.float32), mesh.faces)))


def _spread(part: str) -> float:
    if not _VISIBLE_CHANGE.search(part) or _UNNATURAL_CHANGE.search(part):
        return 0.0
    # Several changes lengthen the same bone, and their effects add up.
    return 0.12 if re.search(r"vert|height|length|trans|-dist", part) else 0.27


def _row_means(rows: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
    """The matrix that gives each row the mean of its columns."""
    return sparse.csr_array(((1 / np.bincount(rows)[rows]).astype(np.float32), (rows, columns)))
