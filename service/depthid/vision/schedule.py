"""Spreads the embedding of tracks over frames, so that each gets the bundle's rate and no frame gets them all."""

import math
from collections.abc import Collection


class Schedule:
    def __init__(self, rate_hz: float) -> None:
        self._period_s = 1 / rate_hz
        self._due_s: dict[int, float] = {}
        self._now_s = -math.inf

    def take_due(self, alive: Collection[int], usable: Collection[int], now_s: float) -> list[int]:
        """Those of the usable tracks whose turn has come, the longest overdue first."""
        elapsed_s, self._now_s = now_s - self._now_s, now_s
        self._due_s = {track: self._due_s.get(track, -math.inf) for track in alive}
        # Frames come at uneven times, so a turn goes to the nearest frame, not the next.
        horizon_s = now_s + min(elapsed_s, self._period_s) / 2
        due = sorted((track for track in usable if self._due_s[track] <= horizon_s), key=self._due_s.__getitem__)
        if 0 < elapsed_s < self._period_s:
            due = due[: math.ceil(len(usable) * elapsed_s / self._period_s)]
        for track in due:
            is_on_time = now_s - self._due_s[track] < elapsed_s / 2
            self._due_s[track] = (self._due_s[track] if is_on_time else now_s) + self._period_s
        return due
