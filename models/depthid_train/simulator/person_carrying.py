"""Something in the hands."""

import numpy as np

from depthid_train.simulator.mesh import Mesh, box
from depthid_train.simulator.skeleton import ELBOWS, SHOULDERS, Figure, Joint, Pose


def carrying(figure: Figure, base: Pose, rng: np.random.Generator) -> tuple[Figure, Pose]:
    """With a bag that hangs from one hand, or a box, tray or laptop in both; and `base` with the arms to match."""
    pose = base.copy()
    if rng.random() < 0.5:
        side = int(rng.integers(2))
        elbow, size_m = Joint(ELBOWS.start + side), rng.uniform((0.06, 0.2, 0.15), (0.16, 0.42, 0.32))
        pose[SHOULDERS][side, 1:], pose[elbow, 0] = (pose[SHOULDERS][side, 1] + 5, 0), 5
        bag = box((0, 0, -0.36 - size_m[2] / 2), size_m)
        # It is described on an arm that hangs straight down, and attached to one that is spread.
        spread_m = bag.vertices_m @ figure.straightening[elbow] + figure.joints_m[elbow]
        return figure.holding(Mesh(spread_m, bag.faces), elbow), pose
    pose[SHOULDERS], pose[ELBOWS, 0] = (rng.uniform(5, 25), 6, rng.uniform(0, 20)), rng.uniform(60, 85)
    size_m = rng.uniform((0.25, 0.2, 0.03), (0.45, 0.32, 0.3))
    centre_m = figure.joints_m[Joint.LEFT_SHOULDER] * (0, 1, 1) + (0, -0.17 - size_m[1] / 2, size_m[2] / 2 - 0.36)
    return figure.holding(box(centre_m, size_m), Joint.CHEST), pose
