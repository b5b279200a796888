"""Weighs the ways in which a sensor may hang against each other, look by look, until a person settles it."""

import math
from dataclasses import dataclass

import numpy as np

from depthid.domain.arrays import Mask
from depthid.domain.frame import Frame
from depthid.vision.grid import Grid
from depthid.vision.mounting.witness import Testimony, testify
from depthid.vision.scene.floor import Stance

CONVINCING, CERTAIN = 0.8, 0.95
LEAD = 1.5  # in looks, that another stance needs over the present one
STEPPED_M, WALKED_M = 0.4, 1.0
SETTLING_LOOKS = 20  # at someone who stands still, where nobody walks
CLEAR_M = 0.6  # nothing of someone on the floor is this high


@dataclass(slots=True)
class _Case:
    stance: Stance
    lead: float = 0.0
    first_m: tuple[float, float] | None = None  # where someone first stood convincingly


class Hearing:
    def __init__(self, others: list[Stance], has_room: bool) -> None:
        self._cases, self._has_room = [_Case(stance) for stance in others], has_room
        self.looks = self._good_looks = 0
        self.has_people = False  # someone has been followed under the present stance
        self.due_s = -math.inf

    def close(self) -> None:
        self.due_s = math.inf

    def hear(
        self, frame: Frame, grid: Grid, cells: Mask, present: Stance, least: float
    ) -> tuple[Stance, Testimony] | None:
        """The stance under which someone stands in these cells with a probability of at `least`, if that is clear."""
        is_clear = not present.is_measured or np.quantile(grid.heights_m()[cells], 0.9) > CLEAR_M
        own = testify(frame, grid, cells, present, self._has_room)
        verdict: tuple[Stance, Testimony] | None = (present, own)
        if own.standing > least:
            self._good_looks += 1
            self._cases = [_Case(case.stance) for case in self._cases]
        else:
            # Someone who lies looks like someone who stands by a wall, but does not go anywhere.
            is_nobody = own.anyone < CONVINCING and is_clear and not self.has_people
            verdict = self._challenge(frame, grid, cells, least, 0 if is_nobody else self._step_m)
        if verdict and verdict[0] is not present:
            others = [case.stance for case in self._cases if case.stance is not verdict[0]]
            self._cases, self.has_people = [_Case(stance) for stance in (*others, present)], False
        # What never turns out to be a person, such as a curtain, is asked less and less often.
        self.looks += 1
        is_in_doubt = any(case.lead > 0.5 for case in self._cases)
        self.due_s = frame.captured_at_s + (0.05 if is_in_doubt else min(0.05 + 0.02 * self.looks, 1.0))
        if self._good_looks >= SETTLING_LOOKS:
            self.close()
        grid.stand_on(present.floor)
        return verdict

    @property
    def _step_m(self) -> float:
        return WALKED_M if self.has_people else STEPPED_M

    def _challenge(
        self, frame: Frame, grid: Grid, cells: Mask, least: float, step_m: float
    ) -> tuple[Stance, Testimony] | None:
        heard = [(case, testify(frame, grid, cells, case.stance, self._has_room)) for case in self._cases]
        for case, testimony in heard:
            if testimony.standing > least:
                case.first_m = case.first_m or testimony.place_m
                case.lead += testimony.standing * (math.dist(case.first_m, testimony.place_m) >= step_m)
            else:
                case.lead *= 0.7
        leaders = [(case, testimony) for case, testimony in heard if case.lead > LEAD and testimony.standing > least]
        best = max(leaders, key=lambda leader: leader[0].lead + 0.3 * leader[0].stance.is_measured, default=None)
        return (best[0].stance, best[1]) if best else None
