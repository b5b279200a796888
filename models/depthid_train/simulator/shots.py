"""One person before one sensor: the patches that the default model trains on."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from depthid.domain.arrays import Depth, Floats
from depthid.domain.geometry import Floor
from depthid.domain.observation import Patch
from depthid_train.simulator.clothes_dark import dark_pixels
from depthid_train.simulator.mesh import Mesh, box, ellipsoid, join
from depthid_train.simulator.person_views import cropped
from depthid_train.simulator.render import Camera, render
from depthid_train.simulator.sensor import (
    STEREO,
    STRUCTURED_LIGHT,
    STRUCTURED_LIGHT_HALF,
    TIME_OF_FLIGHT,
    Sensor,
    blobs,
    sense,
)
from depthid_train.simulator.skeleton import HIPS, Figure, Pose


@dataclass(frozen=True, slots=True)
class Viewpoint:
    sensor: Sensor
    floor: Floor
    position_xy_m: tuple[float, float]  # of the person
    knows_floor: bool = True

    @property
    def facing_sensor_deg(self) -> float:
        """The heading at which the person faces the sensor."""
        return -math.degrees(math.atan2(*self.position_xy_m))


def draw_viewpoint(rng: np.random.Generator, mounting: str, sensor: Sensor | None = None) -> Viewpoint:
    """A place where a whole body is in view of a "level", "wall" or "overhead" sensor."""
    sensors = (TIME_OF_FLIGHT, STRUCTURED_LIGHT_HALF, STRUCTURED_LIGHT, STEREO)
    shares = (0.2, 0.62, 0.1, 0.08) if mounting == "level" else (0.58, 0.14, 0.14, 0.14)
    sensor = sensor or sensors[rng.choice(4, p=shares)]
    nearest_m = 2.4 if sensor.is_structured_light else 1.9
    match mounting:
        case "level":
            height_m, range_m = rng.uniform(0.75, 1.35), rng.uniform(nearest_m, 3.7)
            tilt_deg = math.degrees(math.atan2(height_m - 1.0, range_m)) + rng.normal(1, 3.5)
        case "wall":
            height_m, range_m = rng.uniform(1.7, 2.8), rng.uniform(nearest_m, 4.2)
            tilt_deg = math.degrees(math.atan2(height_m - 0.95, range_m)) + rng.normal(0, 3)
        case _:
            height_m, range_m = rng.uniform(2.7, 3.6), rng.uniform(0, 1.4)
            tilt_deg = min(90, math.degrees(math.atan2(height_m - 1.2, range_m)) + rng.normal(0, 4))
    position_xy_m = (rng.normal(0, 0.12) * max(range_m, 2), range_m)
    floor = Floor.from_mounting(height_m, tilt_deg, rng.normal(0, 1))
    return Viewpoint(sensor, floor, position_xy_m, knows_floor=mounting != "level" or rng.random() < 0.2)


def shoot(
    figure: Figure,
    pose: Pose,
    view: Viewpoint,
    heading_deg: float,
    rng: np.random.Generator,
    *,
    has_seat: bool = False,
    captured_at_s: float = 0.0,
) -> Patch:
    """The patch that segmentation would cut out, with its usual faults."""
    mesh, joints_m = figure.posed(pose)
    parts = [mesh, *(_seat(joints_m, rng) if has_seat else [])]
    # A mask either takes some floor with it or loses the soles to it.
    if not view.knows_floor and rng.random() < 0.5:
        soles_m = mesh.vertices_m[mesh.vertices_m[:, 2] < 0.015]
        parts += [
            box(sole_m * (1, 1, 0), rng.uniform(0.04, (0.16, 0.25, 0.041)) * (1, 1, 0.1))
            for sole_m in rng.choice(soles_m, 2)
        ]
    else:
        lost_m = rng.uniform(0, 0.09 if view.knows_floor else 0.03)
        parts[0] = Mesh(mesh.vertices_m, mesh.faces[(mesh.vertices_m[:, 2] > lost_m)[mesh.faces[:, 0]]])
    camera = Camera(view.sensor.intrinsics, view.sensor.size_wh_px, view.floor)
    placed = join(parts).placed(view.position_xy_m, heading_deg)
    exact_mm, origin_xy_px = render(placed, camera)
    if not exact_mm.size:
        exact_mm = np.zeros((1, 1), np.float32)
    elif figure.dark_faces is not None:  # from all of it lost to blotches
        is_lost = blobs(exact_mm.shape, 6, rng) < rng.uniform(0, 4)
        exact_mm[dark_pixels(figure, placed, camera, exact_mm) & is_lost] = 0
    depth_mm = sense(exact_mm * np.float32(rng.normal(1, 0.003)), view.sensor, rng)
    floor = _misjudged(view, rng) if view.knows_floor else None
    return cropped(Patch(captured_at_s, depth_mm, origin_xy_px, view.sensor.intrinsics, floor))


def spoil(patch: Patch, rng: np.random.Generator) -> Patch:
    """A view that should not be trusted: headless, a sliver, merged with someone else, or broken up."""
    depth_mm: Depth = patch.depth_mm.copy()
    rows, columns = np.indices(depth_mm.shape) / np.array(depth_mm.shape)[:, None, None]
    match rng.integers(4):
        case 0:
            depth_mm[rows < rng.uniform(0.3, 0.65)] = 0
        case 1:
            depth_mm[(columns if rng.random() < 0.5 else 1 - columns) < rng.uniform(0.5, 0.75)] = 0
        case 2:
            down, aside = (rng.uniform((0.03, 0.3), (0.2, 0.8)) * depth_mm.shape).astype(int)
            other_mm = np.pad(depth_mm[:, ::-1], ((down, 0), (aside, 0)))[: len(depth_mm)]
            nearer_mm = np.maximum(other_mm, 400) - np.uint16(rng.integers(50, 300))
            depth_mm = np.where(other_mm > 0, nearer_mm, np.pad(depth_mm, ((0, 0), (0, aside))))
        case _:
            depth_mm[(rng.random((10, 5)) < 0.6)[(rows * 10).astype(int), (columns * 5).astype(int)]] = 0
    return cropped(replace(patch, depth_mm=depth_mm))


def _misjudged(view: Viewpoint, rng: np.random.Generator) -> Floor:
    """A fitted floor is a little off in slope, but close to the real one where people stand."""
    up = Rotation.from_rotvec(rng.normal(0, 1.3, 3), degrees=True).apply(view.floor.up)
    feet_m = view.floor.rotation().T @ (*view.position_xy_m, -view.floor.sensor_height_m)
    return Floor((up[0], up[1], up[2]), float(-up @ feet_m + rng.normal(0, 0.007)))


def _seat(joints_m: Floats, rng: np.random.Generator) -> list[Mesh]:
    """Nothing, a chair or a wheelchair, of any size: what someone sits in must not become part of who they are."""
    kind, width_m = rng.choice(3, p=(0.4, 0.4, 0.2)), rng.uniform(0.38, 0.52)
    seat_m = joints_m[HIPS].mean(axis=0) + np.array((0, -0.08, -0.11))
    back_m = rng.uniform(0.25, 0.55)
    parts = [box(seat_m, (width_m, 0.42, 0.06)), box(seat_m + np.array((0, 0.25, back_m / 2)), (width_m, 0.04, back_m))]
    if rng.random() < 0.5:  # a mask that takes the seat often stops short of the back
        parts[1] = box(seat_m * (1, 1, 0.5), (0.06, 0.06, abs(seat_m[2])))
    for x_m in (-width_m / 2 - 0.04, width_m / 2 + 0.04):
        wheel_m = rng.uniform(0.5, 0.62)
        parts.append(ellipsoid((x_m, 0.05, wheel_m / 2), (0.06, wheel_m, wheel_m)))
        parts.append(box(seat_m + np.array((x_m, 0, 0.24)), (0.05, 0.35, 0.04)))
    return parts[: (0, 2, len(parts))[kind]]
