"""Which pipeline to try next. One that is built in but cannot work fails only by giving no good frames."""

import math
from dataclasses import replace

from depthid.sources.live.drivers.interface import Opening
from depthid.sources.options import SensorOptions

TRIAL_FRAMES = 15  # good ones, before a pipeline counts as working
_FIRST_STAY_S, _LONGEST_STAY_S = 300.0, 86_400.0


class Fallback:
    def __init__(self, options: SensorOptions) -> None:
        self.options = options
        self.attempt = 0
        self._stay_s = 0.0

    def how_long_s(self, opening: Opening) -> float:
        """How long to keep to a pipeline that has just given its first frame.

        The faster ones may only have failed because the sensor was busy, so now that it answers they get another try
        at once. Later tries, for a GPU that has come back, each cost seconds of frames and so grow rare.
        """
        if not opening.is_last_resort:
            return math.inf
        stay_s, self._stay_s = self._stay_s, min(max(_FIRST_STAY_S, 4 * self._stay_s), _LONGEST_STAY_S)
        return stay_s

    def ended(self, opening: Opening | None, good_frames: int, was_given_up: bool) -> None:
        has_worked = good_frames >= TRIAL_FRAMES
        if opening and has_worked and opening.pipeline not in (None, "cpu"):
            # A later silence is the cable's fault, and no reason to fall back.
            self.options = replace(self.options, pipeline=opening.pipeline or "auto")
        self.attempt = self.attempt + 1 if opening and not (has_worked or was_given_up) else 0
