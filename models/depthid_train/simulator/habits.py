"""What stays the same about a person from day to day, apart from their shape."""

from dataclasses import dataclass

import numpy as np

from depthid_train.simulator.skeleton import ANKLES, COLLARS, ELBOWS, HIPS, SHOULDERS, Joint, Pose


@dataclass(frozen=True, slots=True, eq=False)
class Habits:
    posture: Pose  # standing at ease
    stride_hz: float  # two steps make a stride
    hip_swing_deg: float
    knee_lift_deg: float
    arm_swing_deg: float
    sway_deg: float
    hair_thickness_m: float
    hair_length_m: float  # below the ears
    looseness: float  # of their clothes, from 0 to 1


def draw_habits(rng: np.random.Generator, is_female: bool, oldness: float) -> Habits:
    """`oldness` runs from 0, a young adult, to 1, a very old one."""
    stoop_deg = rng.normal(0, 2) + oldness**3 * rng.uniform(0, 22)
    posture = np.zeros((len(Joint), 3))
    posture[[Joint.WAIST, Joint.CHEST], 0] = 0.4 * stoop_deg + rng.normal(0, 1.5), 0.8 * stoop_deg
    posture[[Joint.NECK, Joint.HEAD], 0] = rng.normal(2, 4), rng.normal(-stoop_deg, 3)
    posture[COLLARS, 1], posture[COLLARS, 2] = rng.normal(-2, 3.5), rng.normal(1, 4)
    posture[SHOULDERS] = rng.normal(stoop_deg - 3, 3), rng.normal(5.5, 1.3) - posture[Joint.LEFT_COLLAR, 1], 10
    posture[ELBOWS, 0] = rng.uniform(8, 22)
    posture[HIPS, 1] = rng.normal(-2.6, 0.6)
    posture[ANKLES, 2] = rng.normal(-5, 3)
    vigour = 1 - 0.35 * oldness**2
    has_long_hair = rng.random() < (0.65 if is_female else 0.06)
    return Habits(
        posture,
        stride_hz=rng.normal(0.92, 0.07),
        hip_swing_deg=vigour * rng.normal(21, 3),
        knee_lift_deg=vigour * rng.normal(56, 6),
        arm_swing_deg=vigour * rng.uniform(5, 24),
        sway_deg=rng.uniform(1, 4.5),
        hair_thickness_m=rng.uniform(0.002, 0.028),
        hair_length_m=rng.uniform(0.05, 0.25) if has_long_hair else 0.0,
        looseness=rng.random(),
    )
