"""A z-buffer: meshes in floor coordinates to exact depth."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from depthid.domain.arrays import Floats
from depthid.domain.geometry import Floor, Intrinsics
from depthid.domain.kernel import kernel
from depthid_train.simulator.mesh import Mesh

NEAR_MM = 100.0  # a triangle with a nearer corner is left out, not clipped


@dataclass(frozen=True, slots=True)
class Camera:
    intrinsics: Intrinsics
    size_wh_px: tuple[int, int]
    floor: Floor

    def project(self, points_m: Floats) -> Floats:
        """(N, 3) floor points to (N, 3) of column, row and depth in millimetres. A pixel's centre is at + 0.5."""
        lens = self.intrinsics
        pinhole = float(lens.fx), float(lens.fy), float(lens.cx), float(lens.cy)
        points_m = np.ascontiguousarray(points_m, np.float32)
        return _project(points_m, self.floor.rotation(), float(self.floor.sensor_height_m), pinhole)


def render(mesh: Mesh, camera: Camera, border_px: int = 4) -> tuple[Floats, tuple[int, int]]:
    """Depth in millimetres, 0 where there is no mesh, cropped to the mesh and the frame; and the crop's (x, y)."""
    projected = camera.project(mesh.vertices_m)
    width, height = camera.size_wh_px
    left, right = np.clip((projected[:, 0].min() - border_px, projected[:, 0].max() + border_px), 0, width).astype(int)
    top, bottom = np.clip((projected[:, 1].min() - border_px, projected[:, 1].max() + border_px), 0, height).astype(int)
    depth_mm = np.zeros((bottom - top, right - left), np.float32)
    if depth_mm.size:
        projected[:, 0] -= left + 0.5
        projected[:, 1] -= top + 0.5
        _rasterise(projected, mesh.faces, depth_mm)
    return depth_mm, (int(left), int(top))


@kernel
def _project(points_m: Floats, rotation: Floats, height_m: float, pinhole: tuple[float, float, float, float]) -> Floats:
    fx, fy, cx, cy = pinhole
    projected = np.empty_like(points_m)
    for index in range(len(points_m)):
        right, ahead, up = points_m[index, 0], points_m[index, 1], points_m[index, 2] - height_m
        x = rotation[0, 0] * right + rotation[1, 0] * ahead + rotation[2, 0] * up
        y = rotation[0, 1] * right + rotation[1, 1] * ahead + rotation[2, 1] * up
        z = rotation[0, 2] * right + rotation[1, 2] * ahead + rotation[2, 2] * up
        inverse = 1 / max(z, 1e-3)
        projected[index, 0], projected[index, 1] = x * inverse * fx + cx, y * inverse * fy + cy
        projected[index, 2] = z * 1000
    return projected


@kernel
def _rasterise(corners: Floats, faces: NDArray[np.int32], depth_mm: Floats) -> None:
    rows, columns = depth_mm.shape
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ax, ay, az = corners[a, 0], corners[a, 1], corners[a, 2]
        bx, by, bz = corners[b, 0], corners[b, 1], corners[b, 2]
        cx, cy, cz = corners[c, 0], corners[c, 1], corners[c, 2]
        area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        if abs(area) < 1e-9 or min(az, bz, cz) < NEAR_MM:
            continue
        first, last = max(0, math.ceil(min(ax, bx, cx))), min(columns - 1, math.floor(max(ax, bx, cx)))
        for row in range(max(0, math.ceil(min(ay, by, cy))), min(rows - 1, math.floor(max(ay, by, cy))) + 1):
            for column in range(first, last + 1):
                towards_b = ((column - ax) * (cy - ay) - (cx - ax) * (row - ay)) / area
                towards_c = ((bx - ax) * (row - ay) - (column - ax) * (by - ay)) / area
                if min(towards_b, towards_c, 1 - towards_b - towards_c) >= -1e-5:
                    z = 1 / ((1 - towards_b - towards_c) / az + towards_b / bz + towards_c / cz)
                    if depth_mm[row, column] == 0 or z < depth_mm[row, column]:
                        depth_mm[row, column] = z
