"""Procedural poses. Blend two of them linearly to move from one to the other."""

import math

import numpy as np

from depthid_train.simulator.bodies import Body
from depthid_train.simulator.skeleton import ANKLES, COLLARS, ELBOWS, HIPS, KNEES, SHOULDERS, Joint, Pose

_FIDGET_DEG = np.zeros((len(Joint), 3))
_FIDGET_DEG[: Joint.NECK] = 1.7, 0.9, 2.5
_FIDGET_DEG[Joint.NECK : Joint.LEFT_COLLAR] = 4, 2, 7
_FIDGET_DEG[COLLARS], _FIDGET_DEG[SHOULDERS] = (0, 1.8, 2.2), (3.5, 2.3, 10)
_FIDGET_DEG[ELBOWS], _FIDGET_DEG[HIPS], _FIDGET_DEG[ANKLES] = (6, 0, 0), (2, 0.9, 5), (0, 0, 5)

# Lowest and highest shoulder flexion, sideways, twist and elbow flexion.
_ARM_RANGES_DEG = np.array(
    [
        [(-15, 0, 0, 40), (35, 20, 70, 130)],  # forearm up or across: holding, typing, arms folded
        [(30, -25, 0, 0), (100, 35, 70, 110)],  # reaching ahead
        [(-10, 30, -80, 0), (30, 110, 20, 110)],  # out to the side, waving
        [(100, -10, -20, 0), (165, 35, 50, 100)],  # overhead
        [(-40, 5, 40, 10), (0, 40, 90, 95)],  # on the hip, in a pocket, behind the back
        [(-25, 0, -20, 0), (40, 30, 50, 45)],  # loose
    ]
)


def standing(body: Body, rng: np.random.Generator) -> Pose:
    pose = body.habits.posture + rng.normal(0, _FIDGET_DEG)
    pose[HIPS, 1] += rng.exponential(2.2) - 1.5
    return pose


def walking(body: Body, base: Pose, phase: float, pace: float = 1.0) -> Pose:
    """`base` in mid-walk. `phase` counts strides from the left heel's strike; `pace` 1 is their usual, 0 is still."""
    habits, pose = body.habits, base.copy()
    phases = (phase + np.array([0, 0.5])) % 1
    swing = np.cos(2 * np.pi * (phases + 0.07))
    knee_peak = np.exp(-(((phases - 0.72) / 0.14) ** 2)) + 0.27 * np.exp(-(((phases - 0.15) / 0.1) ** 2))
    pose[HIPS, 0] += pace * (6 + habits.hip_swing_deg * swing)
    pose[KNEES, 0] += pace * (4 + habits.knee_lift_deg * knee_peak)
    pose[ANKLES, 0] += pace * (3 - 16 * np.exp(-(((phases - 0.63) / 0.09) ** 2)))
    pose[SHOULDERS, 0] -= pace * habits.arm_swing_deg * swing
    pose[ELBOWS, 0] += pace * habits.arm_swing_deg * 0.6 * (1 - swing)
    sway_deg = pace * habits.sway_deg * math.sin(2 * math.pi * phase)
    pose[Joint.WAIST] += pace * 2, sway_deg / 2, pace * 5 * swing[0]
    pose[Joint.PELVIS, 2] -= pace * 3 * swing[0]
    return pose


def walking_speed_m_s(body: Body) -> float:
    """The speed at which the feet do not slide, at pace 1."""
    return 2.2 * body.height_m * math.sin(math.radians(body.habits.hip_swing_deg)) * body.habits.stride_hz


def gesturing(base: Pose, rng: np.random.Generator) -> Pose:
    """`base` with one or both arms busy, and the trunk following them."""
    pose = base.copy()
    kinds = rng.choice(len(_ARM_RANGES_DEG), 2, p=(0.28, 0.24, 0.13, 0.1, 0.1, 0.15))
    arms = rng.uniform(_ARM_RANGES_DEG[kinds, 0], _ARM_RANGES_DEG[kinds, 1])
    style = rng.random()
    if style < 0.3:
        arms[1] = arms[0] + rng.normal(0, 5, 4)
    for side in (0, 1) if style < 0.55 else (rng.integers(2),):
        flexion, sideways, twist, elbow = arms[side]
        shrug = 0.16 * max(0, max(flexion, sideways) - 45)
        pose[COLLARS][side] += 0, shrug, 0.08 * min(flexion, 90)
        pose[SHOULDERS][side] = flexion, sideways + 5 - shrug, twist
        pose[ELBOWS][side, 0] = elbow
    pose[Joint.WAIST : Joint.NECK] += rng.normal(0, (2, 1.5, 5)) * rng.choice((0.5, 2), p=(0.75, 0.25))
    return pose


def swaying(base: Pose, rng: np.random.Generator) -> Pose:
    """`base` with the whole body at work: feet apart or in a step, knees soft, and the trunk turned and leaning."""
    pose, knee_deg, step_deg = base.copy(), rng.exponential(9, 2), rng.normal(0, 9) * np.array((1, -1))
    lean_deg, turn_deg = rng.normal((2, 0), (5, 3.5)), rng.normal(0, 9)
    pose[: Joint.NECK] += (*lean_deg, turn_deg)
    pose[Joint.NECK : Joint.LEFT_COLLAR] -= np.array((*lean_deg, turn_deg)) * rng.uniform(0, 1.5)
    pose[HIPS, 0] += lean_deg[0] + knee_deg / 2 + step_deg
    pose[HIPS, 1] += rng.exponential(4) + lean_deg[1] * np.array((1, -1))
    pose[KNEES, 0] += knee_deg
    pose[ANKLES, 0] += knee_deg / 2 - step_deg
    return pose


def crouching(base: Pose, rng: np.random.Generator) -> Pose:
    """`base` on the way to squatting, bending, lunging or raising a knee."""
    depth = rng.random() ** 1.2
    return (squatting, picking_up, lunging, _raising_a_knee)[rng.choice(4, p=(0.35, 0.27, 0.28, 0.1))](base, rng, depth)


def squatting(base: Pose, rng: np.random.Generator, depth: float = 1.0) -> Pose:
    """At a `depth` of 0, this and the next few are `base`."""
    pose, lean_deg, knee_deg = base.copy(), rng.uniform(12, 45), rng.uniform(95, 125)
    pose[Joint.PELVIS, 0] += lean_deg * depth
    pose[Joint.WAIST, 0] += rng.uniform(0, 12) * depth
    pose[Joint.NECK : Joint.LEFT_COLLAR, 0] -= lean_deg * rng.uniform(0.1, 0.5) * depth
    pose[HIPS, 0] += (knee_deg - 28 + lean_deg) * depth
    pose[HIPS, 1] += rng.uniform(0, 22) * depth
    pose[KNEES, 0], pose[ANKLES, 0] = knee_deg * depth, 28 * depth
    pose[SHOULDERS, 0] += lean_deg * depth
    return pose


def picking_up(base: Pose, rng: np.random.Generator, depth: float = 1.0) -> Pose:
    """Bent at the hips, with the hands near the floor."""
    pose, bend_deg, knee_deg = base.copy(), rng.uniform((40, 15, 8), (65, 30, 16)), rng.uniform(10, 60)
    pose[: Joint.NECK, 0] += bend_deg * depth
    pose[Joint.NECK : Joint.LEFT_COLLAR, 0] -= rng.uniform(0, 20) * depth
    pose[HIPS, 0] += (bend_deg[0] + 0.7 * knee_deg) * depth
    pose[KNEES, 0], pose[ANKLES, 0] = knee_deg * depth, 0.3 * knee_deg * depth
    pose[SHOULDERS, 0] += bend_deg.sum() * rng.uniform(0.6, 0.95, 2) * depth
    return pose


def lunging(base: Pose, rng: np.random.Generator, depth: float = 1.0) -> Pose:
    pose, order, lean_deg = base.copy(), rng.permutation(2), rng.uniform(0, 20)
    pose[Joint.PELVIS, 0] += lean_deg * depth
    pose[HIPS, 0] += (np.array((72, -20))[order] + lean_deg) * depth
    pose[KNEES, 0] = np.array((78, rng.uniform(60, 80)))[order] * depth**0.7
    return pose


def _raising_a_knee(base: Pose, rng: np.random.Generator, depth: float) -> Pose:
    pose, side = base.copy(), rng.integers(2)
    pose[HIPS][side, 0] += 70 * depth
    pose[KNEES][side, 0] = rng.uniform(40, 105) * depth
    return pose


def kneeling(base: Pose, rng: np.random.Generator) -> Pose:
    """On both knees, upright or back on the heels."""
    pose, sink_deg, lean_deg = base.copy(), rng.uniform(0, 60), rng.uniform(0, 25)
    pose[Joint.PELVIS, 0] = lean_deg
    pose[HIPS, 0], pose[KNEES, 0], pose[ANKLES, 0] = sink_deg + lean_deg, 93 + sink_deg, -55
    pose[SHOULDERS, 0] += lean_deg
    return pose


def tying_a_shoe(base: Pose, rng: np.random.Generator) -> Pose:
    """On one knee, bent over the other foot."""
    pose, order, bend_deg = base.copy(), rng.permutation(2), rng.uniform((22, 15, 8), (40, 28, 16))
    pose[: Joint.NECK, 0] = bend_deg
    pose[HIPS, 0] = np.array((105, 35))[order] + bend_deg[0]
    pose[KNEES, 0], pose[ANKLES, 0] = np.array((125, 135))[order], np.array((20, 0))[order]
    pose[SHOULDERS], pose[ELBOWS, 0] = (bend_deg.sum() - 10, 0, 20), rng.uniform(10, 40)
    return pose


def sitting(base: Pose, rng: np.random.Generator) -> Pose:
    """`base` on a seat, with the hands near the lap."""
    pose, lean_deg = base.copy(), rng.normal(-4, 8)
    pose[Joint.PELVIS, 0] = lean_deg
    pose[Joint.WAIST, 0] += rng.uniform(2, 14)
    pose[HIPS, 0], pose[HIPS, 1] = rng.normal(84, 4) + lean_deg, rng.uniform(-1, 8)
    pose[HIPS, 2] = 0
    pose[KNEES, 0] = rng.normal(88, 9)
    pose[SHOULDERS, 0] += rng.uniform(0, 25)
    pose[ELBOWS, 0] = rng.uniform(15, 70)
    return pose


def shifting_in_a_seat(seated: Pose, rng: np.random.Generator) -> Pose:
    """`seated` leaning forwards, to work or to get up, or back; with the feet tucked in or stretched out."""
    pose, lean_deg = seated.copy(), rng.uniform(-10, 35)
    pose[Joint.PELVIS, 0] += lean_deg
    pose[Joint.NECK : Joint.LEFT_COLLAR, 0] -= lean_deg * rng.uniform(0, 0.5)
    pose[HIPS, 0] += lean_deg - rng.uniform(0, 16)
    pose[HIPS, 1] += rng.uniform(-3, 10)
    pose[KNEES, 0] += rng.normal(-6, 12) + rng.normal(0, 5, 2)
    pose[SHOULDERS, 0] += lean_deg * rng.uniform(0, 0.8)
    return pose


def lying(base: Pose, rng: np.random.Generator) -> Pose:
    """`base` on the floor: on the back, the front or a side."""
    pose, roll_deg = base.copy(), rng.choice((0, 90, 180, 270))
    pose[Joint.PELVIS] = -90, 0, roll_deg
    curl = rng.uniform(0, 1, 2) * (1 if roll_deg % 180 else 0.1)
    pose[HIPS, 0], pose[KNEES, 0] = 60 * curl, 80 * curl
    pose[SHOULDERS, 0 if roll_deg % 180 else 1] += rng.uniform(0, 70, 2)
    return pose
