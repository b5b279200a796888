"""A 17-joint skeleton, and skinning. Body axes: x to the body's left, y behind it, z up."""

import enum
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from depthid.domain.arrays import Floats
from depthid.domain.kernel import kernel
from depthid_train.simulator.mesh import Mesh, join

# (joints, 3) degrees of flexion, sideways and twist. All zero is upright, with arms and legs straight down.
# Flexion is the way the joint usually bends; on limbs, sideways is outwards and twist is inwards.
Pose: TypeAlias = NDArray[np.float64]


class Joint(enum.IntEnum):
    PELVIS = 0
    WAIST = 1
    CHEST = 2
    NECK = 3
    HEAD = 4
    LEFT_COLLAR = 5
    RIGHT_COLLAR = 6
    LEFT_SHOULDER = 7
    RIGHT_SHOULDER = 8
    LEFT_ELBOW = 9
    RIGHT_ELBOW = 10
    LEFT_HIP = 11
    RIGHT_HIP = 12
    LEFT_KNEE = 13
    RIGHT_KNEE = 14
    LEFT_ANKLE = 15
    RIGHT_ANKLE = 16


COLLARS, SHOULDERS, ELBOWS, HIPS, KNEES, ANKLES = (slice(left, left + 2) for left in range(5, 17, 2))
TRUNK = slice(Joint.PELVIS, Joint.NECK)
PARENTS = np.array([-1, 0, 1, 2, 3, 2, 2, 5, 6, 7, 8, 0, 0, 11, 12, 13, 14])

_SIGNS = np.ones((len(Joint), 3))
_SIGNS[Joint.LEFT_COLLAR :: 2, 1:] = -1
_SIGNS[SHOULDERS, 0] = _SIGNS[ELBOWS, 0] = _SIGNS[HIPS, 0] = _SIGNS[ANKLES, 0] = -1


@dataclass(frozen=True, slots=True, eq=False)
class Figure:
    """A mesh bound to a skeleton, in the spread pose that it was modelled in."""

    mesh: Mesh
    joints_m: Floats  # (joints, 3)
    straightening: Floats  # (joints, 3, 3): from the modelled pose to the all-zero one
    vertex_joints: NDArray[np.int32]  # (V, 4), the strongest first
    vertex_weights: Floats  # (V, 4)
    dark_faces: NDArray[np.int32] | None = None  # those of the mesh's faces that give no reading

    def share(self, *parts: slice) -> Floats:
        """(V,) how much each vertex belongs to these joints."""
        chosen = np.zeros(len(Joint), np.float32)
        for part in parts:
            chosen[part] = 1
        share: Floats = np.einsum("vj,vj->v", chosen.take(self.vertex_joints), self.vertex_weights)
        return share

    def wearing(self, thing: Mesh, weights: Floats) -> "Figure":
        """With a mesh that follows the joints by (V, joints) `weights`."""
        joints = np.argsort(-weights, axis=1)[:, :4].astype(np.int32)
        strongest = np.take_along_axis(weights, joints, axis=1)
        return replace(
            self,
            mesh=join([self.mesh, thing]),
            vertex_joints=np.vstack([self.vertex_joints, joints]),
            vertex_weights=np.vstack([self.vertex_weights, strongest / strongest.sum(axis=1, keepdims=True)]),
        )

    def holding(self, thing: Mesh, joint: Joint) -> "Figure":
        """With a rigid mesh that follows one joint."""
        return self.wearing(thing, np.eye(len(Joint), dtype=np.float32)[[joint] * len(thing.vertices_m)])

    def posed(self, pose: Pose) -> tuple[Mesh, Floats]:
        """The mesh and the (joints, 3) positions, with the pelvis above the origin and the lowest point at z = 0."""
        turns = Rotation.from_euler("XYZ", pose * _SIGNS, degrees=True).as_matrix().astype(np.float32)
        transforms, joints_m = _chain(turns, self.straightening, self.joints_m, PARENTS)
        vertices_m = _skin(self.mesh.vertices_m, self.vertex_joints, self.vertex_weights, transforms)
        lowest_m = vertices_m[:, 2].min()
        vertices_m[:, 2] -= lowest_m
        joints_m[:, 2] -= lowest_m
        return Mesh(vertices_m, self.mesh.faces), joints_m


def straighten(joints_m: Floats, wrists_m: Floats) -> Floats:
    """The rotations that point each modelled limb straight down."""
    rotations = [Rotation.identity()] * len(Joint)
    for side in (0, 1):
        shoulder, elbow, hip, knee, ankle = (pair.start + side for pair in (SHOULDERS, ELBOWS, HIPS, KNEES, ANKLES))
        for joint, end_m in (shoulder, joints_m[elbow]), (elbow, wrists_m[side]), (hip, joints_m[ankle]):
            above = rotations[PARENTS[joint]]
            rotations[joint] = Rotation.align_vectors([0, 0, -1], above.apply(end_m - joints_m[joint]))[0] * above
        rotations[knee] = rotations[hip]
    return np.array([rotation.as_matrix() for rotation in rotations], np.float32)


@kernel
def _chain(turns: Floats, straightening: Floats, rest_m: Floats, parents: NDArray[np.int_]) -> tuple[Floats, Floats]:
    """Forward kinematics: each joint's (3, 4) transform of modelled points, and where the joint ends up.

    The products are spelled out because numba takes ten times as long to compile array expressions.
    """
    orientations = turns.copy()
    transforms = np.zeros((len(parents), 3, 4), np.float32)
    joints_m = np.zeros_like(rest_m)
    for joint, parent in enumerate(parents):
        for row in range(3):
            if parent >= 0:
                joints_m[joint, row] = transforms[parent, row, 3]
                for column in range(3):
                    joints_m[joint, row] += transforms[parent, row, column] * rest_m[joint, column]
                    orientations[joint, row, column] = _product(orientations[parent], turns[joint], row, column)
            transforms[joint, row, 3] = joints_m[joint, row]
            for column in range(3):
                transforms[joint, row, column] = _product(orientations[joint], straightening[joint], row, column)
                transforms[joint, row, 3] -= transforms[joint, row, column] * rest_m[joint, column]
    return transforms, joints_m


@kernel
def _product(left: Floats, right: Floats, row: int, column: int) -> float:
    return float(left[row, 0] * right[0, column] + left[row, 1] * right[1, column] + left[row, 2] * right[2, column])


@kernel
def _skin(rest_m: Floats, joints: NDArray[np.int32], weights: Floats, transforms: Floats) -> Floats:
    posed_m = np.zeros_like(rest_m)
    for vertex in range(len(rest_m)):
        x, y, z = rest_m[vertex, 0], rest_m[vertex, 1], rest_m[vertex, 2]
        for slot in range(joints.shape[1]):
            weight, joint = weights[vertex, slot], joints[vertex, slot]
            if weight == 0:
                break
            for axis in range(3):
                moved = transforms[joint, axis, 0] * x + transforms[joint, axis, 1] * y + transforms[joint, axis, 2] * z
                posed_m[vertex, axis] += weight * (moved + transforms[joint, axis, 3])
    return posed_m
