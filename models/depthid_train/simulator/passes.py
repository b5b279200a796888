"""One person who walks through a furnished room: to enrol, or in passing."""

import numpy as np

from depthid_train.simulator import poses
from depthid_train.simulator.bodies import Body
from depthid_train.simulator.rooms import Mounting, furnished_room
from depthid_train.simulator.routes import stroll
from depthid_train.simulator.scenes import Actor, Scene
from depthid_train.simulator.skeleton import Figure

# Routes are (across, along) places of a `Mounting`. Each starts out of view, on the left.
_OUTSIDE = -2.3
_ENROLMENT = ((_OUTSIDE, 0.3), (0.5, 0.15), (0.4, 0.8), (-0.3, 0.8), (-0.3, 0.1))  # shows all four sides
PASSES = {
    "towards": ((-1.7, 0.9), (-0.4, 0.9), (0.0, 0.5), (0.1, 0.0)),
    "away": ((_OUTSIDE, 0.1), (-0.3, 0.1), (0.1, 0.5), (0.1, 0.95)),
    "across, near": ((_OUTSIDE, 0.2), (0.0, 0.2), (0.9, 0.2)),
    "across, far": ((-1.7, 0.8), (0.0, 0.8), (0.7, 0.8)),
}


def walk_through(body: Body, figure: Figure, mounting: Mounting, path: str | None, rng: np.random.Generator) -> Scene:
    """One of `PASSES`, or without a path the enrolment walk. The room, the pace and the exact way are drawn anew."""
    places = np.array(PASSES[path] if path else _ENROLMENT)
    places[1:] += rng.normal(0, 0.06, places[1:].shape)
    speed_m_s = poses.walking_speed_m_s(body) * rng.uniform(0.7, 1.0)
    route = stroll([mounting.spot(*place) for place in places], speed_m_s)
    actor = Actor(body, figure, route, [(0, poses.standing(body, rng))])
    room, seed = furnished_room(mounting, rng), int(rng.integers(2**31))
    return Scene(room, mounting.floor, float(route.times_s[-1]), [actor], seed=seed)
