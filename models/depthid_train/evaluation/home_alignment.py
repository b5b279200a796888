"""Aligning the home's sensors from one person's walk."""

import math
from dataclasses import dataclass

import numpy as np

from depthid.domain.errors import InputError
from depthid.site.alignment import Footprints, align
from depthid_train.evaluation.home_days import watch_room
from depthid_train.simulator import poses
from depthid_train.simulator.bodies import FIRST_UNSEEN_SEED, BodyModel
from depthid_train.simulator.home import PLACEMENTS, Home
from depthid_train.simulator.outfits import dress
from depthid_train.simulator.routes import stroll
from depthid_train.simulator.scenes import Actor

WALK_S = 30.0
_SHARED_M = ((3.0, 1.9), (5.0, 3.6))  # two corners of the floor that the lounge's and the kitchen's sensors share
_HALL_M = ((-4.3, 2.0), (-2.3, 3.9))


@dataclass(frozen=True, slots=True)
class AlignmentTrial:
    fps: float
    off_m: float | None  # None if it was refused
    off_deg: float | None
    refused_apart: bool  # the hall and the lounge, which share no floor, while someone walks in each


def try_alignment(model: BodyModel, seed: int, fps: float) -> AlignmentTrial:
    rng, actors = np.random.default_rng(seed), []
    for number, (corners_m, start_m) in enumerate(((_SHARED_M, (-0.5, 3.1)), (_HALL_M, (-7.5, 3.1)))):
        body = model.body(FIRST_UNSEEN_SEED + 4 * seed + 2 * number)
        points_m = np.vstack([start_m, rng.uniform(*corners_m, (60, 2))])
        actors.append(Actor(body, dress(model, body, 0), stroll(points_m, 0.9), [(0, poses.standing(body, rng))]))
    footprints = {sensor: Footprints() for sensor in PLACEMENTS}
    for sensor, each in footprints.items():
        for sighting, _ in watch_room(Home(WALK_S, actors, seed), sensor, None, fps):
            each.add(sighting.captured_at_s, sighting.observations)
    try:
        align(footprints["hall"], footprints["lounge"])
        refused_apart = False
    except InputError:
        refused_apart = True
    try:
        found = align(footprints["lounge"], footprints["kitchen"]).placement
    except InputError:
        return AlignmentTrial(fps, None, None, refused_apart)
    error = PLACEMENTS["kitchen"].inverse().place(PLACEMENTS["lounge"].place(found))
    return AlignmentTrial(fps, math.hypot(error.x_m, error.y_m), abs(error.heading_deg), refused_apart)
