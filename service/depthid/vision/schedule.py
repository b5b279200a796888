"""Gives each track the bundle's rate of embeddings, in small batches that are spread over the frames."""

import math
from collections.abc import Collection, Container

BATCH = 3  # on a CPU, an image costs about a quarter less in such a batch than alone; larger ones add latency
FLAWED_PERIODS = 3


class Schedule:
    def __init__(self, rate_hz: float) -> None:
        self._period_s = 1 / rate_hz
        self._due_s: dict[int, float] = {}
        self._frame_s = self._turn_s = -math.inf

    def take_due(
        self, alive: Collection[int], usable: Collection[int], now_s: float, flawed: Container[int] = ()
    ) -> list[int]:
        """Those of the usable tracks whose turn has come, the longest overdue first.

        In a crowd, those of whom the view is `flawed` say less for the same cost, and get fewer turns.
        """
        step_s, self._frame_s = now_s - self._frame_s, now_s
        elapsed_s = now_s - self._turn_s
        # Turns are saved up for as long as the next frame is still in time for them.
        if len(usable) > 1 and 0 < elapsed_s < self._period_s * min(1, BATCH / len(usable)) - 0.75 * step_s:
            return []
        self._turn_s = now_s
        self._due_s = {track: self._due_s.get(track, -math.inf) for track in alive}
        # Frames come at uneven times, so a turn goes to the nearest frame, not the next.
        horizon_s = now_s + min(elapsed_s, self._period_s) / 2
        due = sorted((track for track in usable if self._due_s[track] <= horizon_s), key=self._due_s.__getitem__)
        if 0 < elapsed_s < self._period_s:
            due = due[: round(len(usable) * elapsed_s / self._period_s) + 1]
        for track in due:
            periods = FLAWED_PERIODS if track in flawed and len(usable) > BATCH else 1
            is_on_time = now_s - self._due_s[track] < elapsed_s / 2
            self._due_s[track] = (self._due_s[track] if is_on_time else now_s) + periods * self._period_s
        return due
