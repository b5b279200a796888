"""Asks whoever is in view which way is up: only under the right gravity do they have a head on top and stand."""

from typing import NamedTuple

import numpy as np

from depthid.domain.arrays import Mask
from depthid.domain.frame import Frame
from depthid.domain.geometry import Floor
from depthid.vision.bodies.finding import find_bodies
from depthid.vision.bodies.heads import HeadJudge
from depthid.vision.bodies.judge import BodyJudge
from depthid.vision.bodies.portraits import Setting
from depthid.vision.grid import Grid
from depthid.vision.scene.background import CEILING_M, FLOOR_M
from depthid.vision.scene.floor import Stance

USUAL_HEIGHT_M = 1.7
_NOBODY_EXPECTED = np.empty((0, 3), np.float32)


class Testimony(NamedTuple):
    standing: float = 0.0  # the probability that someone stands there, head up
    anyone: float = 0.0  # and that there is someone in any posture
    place_m: tuple[float, float] = (0.0, 0.0)  # of whoever stands
    sensor_height_m: float = 0.0  # if they are of the usual height


def testify(frame: Frame, grid: Grid, cells: Mask, stance: Stance, has_room: bool) -> Testimony:
    """What some cells of the loaded frame look like if the sensor hangs so. The grid is left standing on that floor."""
    grid.stand_on(stance.floor)
    if not stance.is_measured:
        top_m = float(np.quantile(grid.heights_m()[cells], 0.995))
        grid.stand_on(Floor(stance.floor.up, stance.floor.sensor_height_m + USUAL_HEIGHT_M - top_m))
    heights_m = grid.heights_m()
    mask = cells & (heights_m > FLOOR_M) & (heights_m < CEILING_M)
    labels, bodies = find_bodies(frame, grid, mask, HeadJudge(), _NOBODY_EXPECTED)
    bodies = BodyJudge().judge(grid, labels, bodies, Setting(stance.is_measured, has_room), frame.captured_at_s)
    if not bodies:
        return Testimony()
    best = max(bodies, key=lambda body: body.standing * body.head_likeness)
    return Testimony(
        best.standing * best.head_likeness,
        max(body.person_likeness for body in bodies),
        (best.x, best.y),
        grid.floor.sensor_height_m + USUAL_HEIGHT_M - best.top,
    )
