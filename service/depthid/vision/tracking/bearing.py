"""A track's posture: the judge's answers, steadied."""

import math

from depthid.domain.observation import Posture
from depthid.vision.bodies.body import Body

MEMORY_S = 0.25
SURE = 0.6  # a posture stands until another is this likely
DOWN_SURE, DOWN_FOR_S = 0.8, 0.5  # being on the floor calls for help, so it takes more
_POSTURES = tuple(Posture)


class Bearing:
    def __init__(self) -> None:
        self.posture: Posture | None = None
        self._weights = [0.0] * len(_POSTURES)
        self._down_s = 0.0

    def weigh(self, body: Body, elapsed_s: float) -> None:
        if not body.person_likeness:
            return
        # A view that is hardly of a person still says how such a person would be placed, but says it faintly.
        kept, voice = math.exp(-elapsed_s / MEMORY_S), body.person_likeness**-0.5
        self._weights = [kept * old + voice * new for old, new in zip(self._weights, body.postures, strict=True)]
        weight, best = max(zip(self._weights, _POSTURES, strict=True))
        share = weight / sum(self._weights)
        is_down = best is Posture.ON_FLOOR
        self._down_s = self._down_s + min(elapsed_s, DOWN_FOR_S / 2) if is_down and share > DOWN_SURE else 0.0
        if self._down_s >= DOWN_FOR_S if is_down else share > SURE:
            self.posture = best
