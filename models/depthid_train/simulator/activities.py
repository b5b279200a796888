"""Short runs of one person doing one thing, as patches."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from depthid.domain.observation import Patch
from depthid_train.simulator import poses
from depthid_train.simulator.bodies import Body
from depthid_train.simulator.shots import Viewpoint, draw_viewpoint, shoot
from depthid_train.simulator.skeleton import ELBOWS, SHOULDERS, Figure, Pose

ACTIVITY_SHARES = {"walk": 0.34, "stand": 0.14, "gesture": 0.33, "crouch": 0.12, "sit": 0.07}


def draw_run(
    body: Body,
    figure: Figure,
    times_s: Sequence[float],
    rng: np.random.Generator,
    kind: np.random.Generator | None = None,
) -> list[Patch]:
    """Any activity, from any mounting and heading. Runs with equal `kind` generators share activity and mounting."""
    kind = kind or rng
    activity = str(kind.choice(list(ACTIVITY_SHARES), p=list(ACTIVITY_SHARES.values())))
    shares = (0.15, 0.72, 0.13) if activity == "walk" else (0.75, 0.22, 0.03)
    view = draw_viewpoint(rng, str(kind.choice(("level", "wall", "overhead"), p=shares)))
    # Someone who stays in one place before a sensor mostly faces it.
    faces_sensor = activity != "walk" and rng.random() < 0.8
    heading_deg = view.facing_sensor_deg + (rng.normal(0, 13) if faces_sensor else rng.uniform(0, 360))
    return list(perform(body, figure, activity, view, heading_deg, times_s, rng))


def perform(
    body: Body,
    figure: Figure,
    activity: str,
    view: Viewpoint,
    heading_deg: float,
    times_s: Sequence[float],
    rng: np.random.Generator,
) -> Iterator[Patch]:
    """A patch at each of the rising `times_s`. A walker circles near the viewpoint's position."""
    if activity == "walk":
        yield from _walk(body, figure, view, heading_deg, times_s, rng)
        return
    key_every_s, offset = rng.uniform(0.5, 1.1), rng.random() if len(times_s) > 1 else rng.random() ** 4
    keys = [_key_pose(body, activity, rng) for _ in range(int(times_s[-1] / key_every_s) + 3)]
    for time_s in times_s:
        share, key = math.modf(time_s / key_every_s + offset)
        pose = keys[int(key)] * (1 - share) + keys[int(key) + 1] * share
        yield shoot(figure, pose, view, heading_deg, rng, has_seat=activity == "sit", captured_at_s=time_s)


def _key_pose(body: Body, activity: str, rng: np.random.Generator) -> Pose:
    pose = poses.standing(body, rng)
    if activity == "sit":
        pose = poses.sitting(pose, rng)
    if activity == "gesture" or (activity != "stand" and rng.random() < 0.4):
        pose = poses.gesturing(pose, rng)
    return poses.crouching(pose, rng) if activity == "crouch" else pose


def _walk(
    body: Body, figure: Figure, view: Viewpoint, heading_deg: float, times_s: Sequence[float], rng: np.random.Generator
) -> Iterator[Patch]:
    base, phase, pace = poses.standing(body, rng), rng.random(), rng.uniform(0.65, 1.2)
    carrying = poses.gesturing(base, rng) if rng.random() < 0.15 else None
    turn_deg_s = rng.normal(0, 35)
    for time_s in times_s:
        pose = poses.walking(body, base, phase + time_s * body.habits.stride_hz, pace)
        if carrying is not None:
            pose[SHOULDERS.start : ELBOWS.stop] = carrying[SHOULDERS.start : ELBOWS.stop]
        x_m, y_m = view.position_xy_m
        here = replace(view, position_xy_m=(x_m + 0.3 * math.sin(time_s), y_m + 0.15 * (1 - math.cos(time_s))))
        yield shoot(figure, pose, here, heading_deg + turn_deg_s * time_s, rng, captured_at_s=time_s)
