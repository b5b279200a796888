"""Simple figures made of ellipsoids, as a level Kinect V2 one metre above the floor sees them."""

import math
from dataclasses import dataclass

import numpy as np

from depthid.domain.frame import Frame
from depthid.domain.geometry import KINECT_V2, Floor
from depthid.domain.observation import Patch

SHAPE = (424, 512)
FLOOR = Floor.from_mounting(sensor_height_m=1.0, tilt_deg=0.0)
WALL_M = 5.5
FPS = 15.0

_RIGHT = ((np.arange(SHAPE[1]) + 0.5 - KINECT_V2.cx) / KINECT_V2.fx).astype(np.float32)
_UP = (-(np.arange(SHAPE[0]) + 0.5 - KINECT_V2.cy) / KINECT_V2.fy).astype(np.float32)


@dataclass(frozen=True)
class Figure:
    height_m: float
    shoulders_m: float = 0.46


# The stand-in bundle tells all of these apart.
ADA, BO, CY, STRANGER = Figure(1.60, 0.42), Figure(1.76, 0.50), Figure(1.92, 0.46), Figure(1.44, 0.44)


def draw(*people, room=False):
    """Depth in millimetres of people given as (figure, x_m, y_m), with an optional heading; 0 faces the sensor."""
    depth_m = np.full(SHAPE, np.inf, np.float32)
    if room:
        depth_m[:] = np.where(_UP < 0, FLOOR.sensor_height_m / -_UP, np.inf).clip(max=WALL_M)[:, None]
    for person in people:
        _draw_figure(depth_m, *person)
    return np.rint(np.where(np.isfinite(depth_m), depth_m * 1000, 0)).astype(np.uint16)


def stand(figure, seconds=2.0, at=(0.0, 2.8), fps=FPS):
    """A script: for each frame, the list of people in it. This one sways a little, facing the sensor."""
    return [[(figure, at[0] + 0.03 * math.sin(3 * n / fps), at[1])] for n in range(round(seconds * fps))]


def walk(figure, start, end, seconds=2.0, fps=FPS):
    heading = math.atan2(end[0] - start[0], start[1] - end[1])
    return [[(figure, x, y, heading)] for x, y in np.linspace(start, end, round(seconds * fps))]


def nobody(seconds, fps=FPS):
    return [[] for _ in range(round(seconds * fps))]


def together(*scripts):
    """Scripts played at once. To play them one after another, add them."""
    return [
        [person for script in scripts for moment in script[n : n + 1] for person in moment]
        for n in range(max(map(len, scripts)))
    ]


def frames_of(script, fps=FPS, room=False):
    return (Frame(n / fps, draw(*people, room=room), KINECT_V2) for n, people in enumerate(script))


def save_recording(path, script, room=False):
    """Write a .npz recording. Read it with `--fps 15`, and with `--segmented` unless it has the room."""
    np.savez_compressed(path, depth=np.stack([draw(*people, room=room) for people in script]))
    return path


def patches_of(script, fps=FPS):
    """Every second frame of a script with one person, cut out as the Observer would."""
    patches = []
    for n in range(0, len(script), 2):
        depth_mm = draw(*script[n])
        rows, columns = np.flatnonzero(depth_mm.any(axis=1)), np.flatnonzero(depth_mm.any(axis=0))
        crop = depth_mm[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy()
        patches.append(Patch(n / fps, crop, (int(columns[0]), int(rows[0])), KINECT_V2, FLOOR))
    return patches


def _draw_figure(depth_m, figure, x_m, y_m, heading=0.0):
    tall, half = figure.height_m, figure.shoulders_m / 2
    parts = [  # offset to the side, height of the centre; half width, half depth and half height
        (0, tall - 0.115, 0.085, 0.10, 0.115),
        (0, tall - 0.25, 0.055, 0.055, 0.12),
        (0, tall - 0.37, half, 0.10, 0.09),
        (0, 0.63 * tall, 0.78 * half, 0.13, 0.21 * tall),
    ]
    for side in (-1, 1):
        parts.append((side * 0.4 * half, 0.28 * tall, 0.095, 0.095, 0.28 * tall))
        parts.append((side * 0.4 * half, 0.05, 0.055, 0.11, 0.05))
        parts.append((side * 0.85 * half, 0.62 * tall, 0.05, 0.05, 0.19 * tall))
    cosine, sine = math.cos(heading), math.sin(heading)
    to_body = np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]])
    for offset, height, *radii in parts:
        centre = np.array([x_m + offset * cosine, y_m + offset * sine, height - FLOOR.sensor_height_m])
        _draw_ellipsoid(depth_m, centre, to_body / np.array(radii)[:, None], max(radii[:2]), radii[2])


def _draw_ellipsoid(depth_m, centre, to_sphere, girth_m, half_height_m):
    x, y, z = centre
    columns = np.flatnonzero(np.abs(_RIGHT * y - x) < 1.5 * girth_m)
    rows = np.flatnonzero(np.abs(_UP * y - z) < half_height_m + girth_m)
    rays = _RIGHT[columns, None] * to_sphere[:, 0] + to_sphere[:, 1] + _UP[rows, None, None] * to_sphere[:, 2]
    middle = to_sphere @ centre
    length2, along = np.einsum("rck,rck->rc", rays, rays), rays @ middle
    reach = along**2 - length2 * (middle @ middle - 1)
    hits = np.where(reach > 0, (along - np.sqrt(np.abs(reach))) / length2, np.inf)
    depth_m[np.ix_(rows, columns)] = np.minimum(depth_m[np.ix_(rows, columns)], hits)
