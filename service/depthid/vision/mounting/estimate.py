"""The mounting as given, or as the room suggests it, until the first people confirm it or show another."""

import math
from collections.abc import Mapping

import numpy as np

from depthid.domain.arrays import Mask
from depthid.domain.frame import Frame
from depthid.domain.geometry import Floor
from depthid.vision.bodies.body import Body
from depthid.vision.grid import Grid, solid_m2
from depthid.vision.mounting.hearing import CERTAIN, CONVINCING, WALKED_M, Hearing
from depthid.vision.mounting.witness import USUAL_HEIGHT_M
from depthid.vision.options import ObserverOptions
from depthid.vision.scene.floor import SAME_WAY, Stance, floor_like, possible_stances, upright_floor
from depthid.vision.scene.planes import MAX_RANGE_M, MIN_SHARE, Plane, clear_of, find_planes

RETRY_FLOOR_S = 1.97
MIN_WITNESS_M2 = 0.09  # of what has changed
STILL_LOOKS = 3  # at the start, for someone who is there already
STEEP_DEG = 45  # a floor that is faced so squarely may be a wall
AMPLE_SHARE = 0.05  # of the image, for a floor that need not be fitted again
LOWER_M = 0.15  # than the floor, to be another surface
# A guess stays the same from one start to the next, unless people show it to be far out, so that their heights compare.
GUESSED_HEIGHT_M, GUESS_STEP_M = 1.3, 0.3
LEVEL_WALK = 0.08  # the slope at which a head may go along by chance


class Mounting:
    """Keeps the grid standing on the best estimate."""

    def __init__(self, grid: Grid, options: ObserverOptions) -> None:
        self._grid, self._options = grid, options
        self.stance = Stance(options.floor or grid.floor, float(options.floor is not None))
        self.contrary: Stance | None = None  # what is seen instead, where the mounting is not ours to change
        self.median_depth_m = 0.0  # 0 until there has been a reading
        self._planes: list[Plane] = []
        self._hearing = Hearing([], not options.segmented)
        self._floor_due_s = -math.inf
        self._is_witnessed = False
        self._starts: dict[int, Body] = {}  # where each person was first seen standing

    @property
    def floor(self) -> Floor | None:
        """None while neither the room nor anybody in it has shown which way is up."""
        is_known = self.stance.is_measured or (self._is_witnessed and not self._options.segmented)
        return self.stance.floor if is_known else None

    def survey(self, now_s: float, is_knocked: bool = False) -> None:
        """Look for the floor in the loaded frame, if that is due."""
        view, options, before = self._grid.view, self._options, self.stance
        is_afresh = is_knocked or not self.median_depth_m
        if (now_s < self._floor_due_s and not is_afresh) or not view.depth_m.any():
            return
        self._floor_due_s = now_s + RETRY_FLOOR_S
        if before.is_measured and not is_afresh and (options.floor or not self._may_be_bettered()):
            return
        self.median_depth_m = float(np.median(view.depth_m[view.depth_m > 0]))
        self._planes = [] if options.segmented else find_planes(view.depth_m, self._grid.camera_rays)
        stances = possible_stances(self._planes, options.roll_deg)
        if options.floor:
            self.contrary = self._contradiction(options.floor)
        elif before.is_measured and not is_afresh:
            seen = floor_like(self._planes, before.floor)
            if seen and (_is_lower(seen.floor, before.floor) or AMPLE_SHARE > before.share < seen.share / 1.25):
                self._stand(seen)
        elif seen := self._find_floor(is_knocked):
            self._stand(seen)
        elif is_knocked or options.segmented or not self._is_witnessed:
            self._stand(self._with_height(next((each for each in stances if not each.is_measured), before)))
        if is_afresh or np.dot(before.floor.up, self.stance.floor.up) < SAME_WAY:
            others = [stance for stance in stances if np.dot(stance.floor.up, self.stance.floor.up) < SAME_WAY]
            self._hearing = Hearing(others, not options.segmented)

    def is_curious(self, now_s: float) -> bool:
        return now_s >= self._hearing.due_s

    def review(self, frame: Frame, changed: Mask) -> bool:
        """Hear whoever is in the loaded frame's `changed` cells, and say whether up is now another way."""
        grid, least = self._grid, CONVINCING
        if solid_m2(grid.view, changed) < MIN_WITNESS_M2:
            is_doubtful = not self.stance.is_measured or self.stance.floor.tilt_deg > STEEP_DEG
            if self._hearing.looks >= STILL_LOOKS or not is_doubtful or self._options.segmented:
                return False
            changed, least = clear_of(self._planes, grid.view.depth_m, grid.camera_rays), CERTAIN
            if solid_m2(grid.view, changed) < MIN_WITNESS_M2:
                self._hearing.looks += 1
                return False
        if (verdict := self._hearing.hear(frame, grid, changed, self.stance, least)) is None:
            return False
        stance, testimony = verdict
        has_turned = stance is not self.stance
        if has_turned and (self._options.floor or self._options.segmented):
            self.contrary = stance
            self._hearing.close()
            return False
        if has_turned or not self._is_witnessed:
            self._stand(self._with_height(stance, testimony.sensor_height_m))
        self._is_witnessed = True
        return has_turned

    def follow(self, people: Mapping[int, Body]) -> None:
        """Take the people in a frame, by track. A head keeps its height as it goes, so a walk shows what is level."""
        is_guessed = not self.stance.is_measured and not self._options.segmented
        if self._hearing.due_s == math.inf and not is_guessed:
            return
        self._hearing.has_people |= bool(people)
        walkers = {track: body for track, body in people.items() if body.standing > CONVINCING and body.is_top_seen}
        self._starts = {track: self._starts.get(track, body) for track, body in walkers.items() if body.top > 1}
        for track, start in self._starts.items():
            body = walkers[track]
            step_m = np.array((body.head_x - start.head_x, body.head_y - start.head_y, body.top - start.top))
            walked_m = math.hypot(*step_m[:2])
            if walked_m > WALKED_M:
                self._hearing.close()
            if is_guessed and walked_m > 1.5 * WALKED_M and LEVEL_WALK < abs(step_m[2]) / walked_m < 1:
                self._level(step_m, body)
                return

    def _level(self, step_m: np.ndarray, body: Body) -> None:
        floor, rotation = self.stance.floor, self._grid.rotation
        along = step_m @ rotation / np.linalg.norm(step_m)
        up = floor.up - (along @ floor.up) * along
        up /= np.linalg.norm(up)
        above_m = np.array((body.head_x, body.head_y, body.top - floor.sensor_height_m)) @ rotation @ up
        self._is_witnessed = True
        self._stand(self._with_height(Stance(Floor(tuple(up.tolist()), 0.0)), USUAL_HEIGHT_M - float(above_m)))

    def _find_floor(self, is_knocked: bool) -> Stance | None:
        upright = upright_floor(self._planes, self._options.roll_deg)
        if not self._is_witnessed:
            return upright
        # A sensor that has been knocked may hang any way, but one that faced a wall most likely still does.
        return floor_like(self._planes, self.stance.floor) or (
            upright if is_knocked and self.stance.is_measured else None
        )

    def _with_height(self, stance: Stance, suggested_m: float | None = None) -> Stance:
        """With no floor in view some height is needed all the same, and nothing can be under the floor."""
        if stance.is_measured:
            return stance
        depth_m = self._grid.view.depth_m
        drops_m = -(self._grid.camera_rays @ np.array(stance.floor.up, np.float32) * depth_m)[depth_m > 0]
        lowest_m = float(np.quantile(drops_m, 0.99))
        if self._options.segmented:
            return Stance(Floor(stance.floor.up, lowest_m + 0.02))
        height_m = max(lowest_m + 0.1, GUESSED_HEIGHT_M)
        height_m += GUESS_STEP_M * int(((suggested_m or height_m) - height_m) / GUESS_STEP_M)
        return Stance(Floor(stance.floor.up, height_m))

    def _stand(self, stance: Stance) -> None:
        self.stance, self._starts = stance, {}
        self._grid.stand_on(stance.floor)

    def _may_be_bettered(self) -> bool:
        """Whether the floor was found from little, or there is something under it."""
        depth_m = self._grid.view.depth_m
        is_under = (self._grid.heights_m() < -LOWER_M) & (depth_m > 0) & (depth_m < MAX_RANGE_M)
        return self.stance.share < AMPLE_SHARE or bool(is_under.mean() > MIN_SHARE)

    def _contradiction(self, given: Floor) -> Stance | None:
        """A floor in view that is not the given one. One that is only higher may be a table or a bed."""
        seen = floor_like(self._planes, given)
        is_turned = seen and np.dot(seen.floor.up, given.up) < math.cos(math.radians(6))
        return seen if seen and (is_turned or _is_lower(seen.floor, given)) else None


def _is_lower(floor: Floor, other: Floor) -> bool:
    return floor.sensor_height_m > other.sensor_height_m + LOWER_M
