"""Short runs of one person doing one thing, as patches."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from depthid.domain.observation import Patch
from depthid_train.simulator import poses
from depthid_train.simulator.bodies import Body
from depthid_train.simulator.clothes_dark import GARMENTS, darkened
from depthid_train.simulator.person_carrying import carrying
from depthid_train.simulator.person_views import side_of, top_of
from depthid_train.simulator.shots import Viewpoint, draw_viewpoint, shoot
from depthid_train.simulator.skeleton import ELBOWS, SHOULDERS, Figure, Pose

# For each activity: its share of runs; how those divide between level, wall and overhead sensors; and the share of a
# level sensor's in which the person faces it, as someone who stays before one mostly does.
MOUNTINGS = ("level", "wall", "overhead")
ACTIVITIES = {
    "walk": (0.27, (0.2, 0.55, 0.25), 0.1),
    "carry": (0.05, (0.2, 0.6, 0.2), 0.1),
    "stand": (0.12, (0.55, 0.33, 0.12), 0.7),
    "gesture": (0.22, (0.72, 0.22, 0.06), 0.85),
    "crouch": (0.15, (0.75, 0.22, 0.03), 0.85),
    "sit": (0.17, (0.42, 0.52, 0.06), 0.75),
    "kneel": (0.01, (0.3, 0.6, 0.1), 0.3),
    "lie": (0.01, (0.2, 0.6, 0.2), 0.0),
}
EXTENTS = {"whole": 0.77, "no shins": 0.09, "no legs": 0.075, "head and shoulders": 0.035, "one side": 0.03}
DARK_SHARES = (0.02, 0.035, 0.05)  # of runs, for each of `GARMENTS`
_KEPT_SHARES = {"no shins": (0.68, 0.92), "no legs": (0.42, 0.68), "head and shoulders": (0.24, 0.42)}


def draw_run(
    body: Body, figure: Figure, times_s: Sequence[float], rng: np.random.Generator, *, enrols: bool = False
) -> list[Patch]:
    """Any activity, from any mounting and heading, whole or in part. Someone who `enrols` is upright and whole."""
    shares = {"walk": 0.7, "gesture": 0.3} if enrols else {name: share for name, (share, _, _) in ACTIVITIES.items()}
    activity = _choose(shares, rng)
    _, mounting_shares, facing_share = ACTIVITIES[activity]
    mounting = _choose(dict(zip(MOUNTINGS, mounting_shares, strict=True)), rng)
    view = draw_viewpoint(rng, mounting)
    faces_sensor = rng.random() < facing_share * (1 if mounting == "level" else 0.3)
    heading_deg = view.facing_sensor_deg + (rng.normal(0, 14) if faces_sensor else rng.uniform(0, 360))
    if dark := [garment for garment, share in zip(GARMENTS, DARK_SHARES, strict=True) if rng.random() < share]:
        figure = darkened(figure, dark)
    run = list(perform(body, figure, activity, view, heading_deg, times_s, rng))
    return in_part(run, "whole" if enrols or mounting == "overhead" else _choose(EXTENTS, rng), rng)


def in_part(run: Sequence[Patch], extent: str, rng: np.random.Generator) -> list[Patch]:
    """The run with only one of `EXTENTS` in view."""
    if extent == "whole":
        return list(run)
    if extent == "one side":
        share, is_left = rng.uniform(0.65, 0.9), rng.random() < 0.5
        return [side_of(patch, share, is_left=is_left) for patch in run]
    share, slope = rng.uniform(*_KEPT_SHARES[extent]), rng.normal(0, 0.1)
    return [top_of(patch, share, slope) for patch in run]


def perform(
    body: Body,
    figure: Figure,
    activity: str,
    view: Viewpoint,
    heading_deg: float,
    times_s: Sequence[float],
    rng: np.random.Generator,
) -> Iterator[Patch]:
    """A patch at each of the rising `times_s`, of one of `ACTIVITIES`. A walker circles near the viewpoint's place."""
    if activity in ("walk", "carry"):
        yield from _walk(body, figure, view, heading_deg, times_s, rng, carries=activity == "carry")
        return
    key_every_s, offset = rng.uniform(0.5, 1.1), rng.random() if len(times_s) > 1 else rng.random() ** 4
    keys = [_key_pose(body, activity, rng) for _ in range(int(times_s[-1] / key_every_s + offset) + 2)]
    if activity == "lie":  # two ways of lying do not blend into a third
        keys = keys[:1] * len(keys)
    for time_s in times_s:
        share, key = math.modf(time_s / key_every_s + offset)
        pose = keys[int(key)] * (1 - share) + keys[int(key) + 1] * share
        yield shoot(figure, pose, view, heading_deg, rng, has_seat=activity == "sit", captured_at_s=time_s)


def _choose(shares: Mapping[str, float], rng: np.random.Generator) -> str:
    return list(shares)[rng.choice(len(shares), p=list(shares.values()))]


def _key_pose(body: Body, activity: str, rng: np.random.Generator) -> Pose:
    pose = poses.standing(body, rng)
    if activity == "lie":
        return poses.lying(pose, rng)
    if activity == "kneel":
        return poses.kneeling(pose, rng) if rng.random() < 0.6 else poses.tying_a_shoe(pose, rng)
    if activity == "sit":
        pose = poses.sitting(pose, rng)
        pose = poses.shifting_in_a_seat(pose, rng) if rng.random() < 0.55 else pose
    elif activity == "gesture" and rng.random() < 0.4:
        pose = poses.swaying(pose, rng)
    if activity == "gesture" or (activity != "stand" and rng.random() < 0.4):
        pose = poses.gesturing(pose, rng)
    return poses.crouching(pose, rng) if activity == "crouch" else pose


def _walk(
    body: Body,
    figure: Figure,
    view: Viewpoint,
    heading_deg: float,
    times_s: Sequence[float],
    rng: np.random.Generator,
    *,
    carries: bool,
) -> Iterator[Patch]:
    base, phase, pace = poses.standing(body, rng), rng.random(), rng.uniform(0.65, 1.2)
    busy_arms = poses.gesturing(base, rng) if rng.random() < 0.15 else None
    if carries:
        figure, busy_arms = carrying(figure, base, rng)
    turn_deg_s = rng.normal(0, 35)
    for time_s in times_s:
        pose = poses.walking(body, base, phase + time_s * body.habits.stride_hz, pace)
        if busy_arms is not None:
            pose[SHOULDERS.start : ELBOWS.stop] = busy_arms[SHOULDERS.start : ELBOWS.stop]
        x_m, y_m = view.position_xy_m
        here = replace(view, position_xy_m=(x_m + 0.3 * math.sin(time_s), y_m + 0.15 * (1 - math.cos(time_s))))
        yield shoot(figure, pose, here, heading_deg + turn_deg_s * time_s, rng, captured_at_s=time_s)
