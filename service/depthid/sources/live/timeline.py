"""One clock that never goes back, from a device's clock that starts again at every reopening."""

BREAK_S = 2.0  # the least time across a break, so that a jump in the picture is not taken for speed


class Timeline:
    def __init__(self) -> None:
        self._latest_s: float | None = None
        self._offset_s = 0.0
        self._break_s: float | None = None

    def interrupt(self, lasted_s: float = 0) -> None:
        """Say that the next time comes from a clock that was started again."""
        self._break_s = max(BREAK_S, lasted_s)

    def stamp(self, device_s: float) -> float:
        if self._latest_s is not None and (self._break_s or not device_s + self._offset_s > self._latest_s):
            self._offset_s = self._latest_s + (self._break_s or BREAK_S) - device_s
        self._break_s = None
        self._latest_s = device_s + self._offset_s
        return self._latest_s
