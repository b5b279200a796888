"""Ways of ending up on the floor, and poses that are low but are no fall."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from depthid_train.simulator import poses
from depthid_train.simulator.skeleton import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, Joint, Pose

FALLS = ("forwards", "backwards", "sideways", "slow")
LOOK_ALIKES: dict[str, Callable[[Pose, np.random.Generator], Pose]] = {
    "kneeling": poses.kneeling,
    "tying a shoe": poses.tying_a_shoe,
    "picking up": poses.picking_up,
    "squatting": poses.squatting,
    "lunging": poses.lunging,
}


@dataclass(frozen=True, slots=True, eq=False)
class Fall:
    postures: list[tuple[float, Pose]]  # by time from the loss of balance; the last lies on the floor
    travel_xy_m: tuple[float, float]  # of the pelvis meanwhile, for a body at heading 0


def fall(upright: Pose, kind: str, rng: np.random.Generator, start: Pose | None = None) -> Fall:
    """One of `FALLS`, by someone who stands as `upright`. `start` is another pose to fall from, such as sitting."""
    side, seconds = int(rng.choice((-1, 1))), rng.uniform(0.7, 1.3)
    midway, down = poses.squatting(upright, rng, rng.uniform(0.3, 0.7)), upright.copy()
    down[ANKLES, 0] = -45
    if kind == "forwards":
        midway[Joint.PELVIS, 0], midway[SHOULDERS, 0] = 55, 80
        down[: Joint.NECK], down[Joint.NECK : Joint.LEFT_COLLAR] = 0, (-12, 0, 30 * side)
        down[Joint.PELVIS, 0], down[KNEES, 0] = 87, rng.uniform(0, 25, 2)
        down[SHOULDERS], down[ELBOWS, 0] = rng.uniform((0, 10, 0), (8, 150, 0), (2, 3)), 5
        travel_m = (0.0, -rng.uniform(0.5, 0.9))
    elif kind == "backwards":
        midway[Joint.PELVIS, 0] = -25
        bend_deg = rng.uniform(0, 50, 2) * (rng.random(2) < 0.5)
        down[Joint.PELVIS], down[HIPS, 0], down[KNEES, 0] = (-90, 0, rng.normal(0, 8)), bend_deg, 2 * bend_deg
        down[SHOULDERS, 0], down[SHOULDERS, 1] = 0, rng.uniform(5, 90, 2)
        travel_m = (0.0, rng.uniform(0.3, 0.7))
    else:
        if kind == "slow":  # the legs give way first
            midway, seconds = poses.kneeling(upright, rng), rng.uniform(3, 6)
        midway[Joint.PELVIS, 1] = side * (10 if kind == "slow" else 35)
        curl = rng.uniform(0.15, 1, 2)
        down[Joint.PELVIS], down[HIPS, 0], down[KNEES, 0] = (0, 85 * side, 0), 70 * curl, 90 * curl
        down[SHOULDERS], down[ELBOWS, 0] = rng.uniform((30, -5, 0), (100, 0, 0), (2, 3)), rng.uniform(10, 90, 2)
        travel_m = (side * rng.uniform(0.3, 0.7), 0.0)
    return Fall([(0.0, upright if start is None else start), (0.6 * seconds, midway), (seconds, down)], travel_m)


def fallen(upright: Pose, rng: np.random.Generator) -> Pose:
    """How any fall ends: face down, on the back or curled on a side."""
    return fall(upright, FALLS[rng.integers(3)], rng).postures[-1][1]


def sitting_on_the_floor(base: Pose, rng: np.random.Generator, lean_deg: float | None = None) -> Pose:
    """With the legs out or drawn up. A `lean_deg` of about -65 is propped on the elbows, or reclining on a bed."""
    pose, lean_deg = base.copy(), rng.uniform(-35, 0) if lean_deg is None else lean_deg
    raised_deg = rng.uniform(0, 50, 2) * (rng.random(2) < 0.5)
    pose[Joint.PELVIS, 0], pose[Joint.WAIST : Joint.HEAD, 0] = lean_deg, rng.uniform(3, 16, 3)
    pose[HIPS, 0], pose[HIPS, 1], pose[KNEES, 0] = 88 + lean_deg + raised_deg, rng.uniform(0, 15), 2 * raised_deg
    pose[SHOULDERS, 0], pose[ELBOWS, 0] = rng.uniform(-15, 25), rng.uniform(50, 80)
    return pose


def on_all_fours(base: Pose, rng: np.random.Generator) -> Pose:
    pose, lean_deg, sink_deg = base.copy(), rng.uniform(62, 72), rng.uniform(0, 15)
    pose[Joint.PELVIS, 0], pose[Joint.NECK : Joint.LEFT_COLLAR, 0] = lean_deg, rng.uniform(-20, 10)
    pose[HIPS, 0], pose[KNEES, 0], pose[ANKLES, 0] = lean_deg + sink_deg, 93 + sink_deg, -55
    pose[SHOULDERS, 0], pose[ELBOWS, 0] = lean_deg + 20, rng.uniform(35, 50)
    return pose
