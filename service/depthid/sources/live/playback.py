"""A recording, played as if it were a sensor."""

import time
from collections.abc import Generator, Iterable
from dataclasses import dataclass, replace

from depthid.domain.errors import InputError
from depthid.domain.frame import Frame, UnreadableFrame
from depthid.sources.live.timeline import Timeline

MAX_LATENESS_S = 0.1  # a frame that is read later than this is dropped, as a sensor would have replaced it
MAX_DROPS_IN_A_ROW = 15  # then playing slips instead, since decoding itself may be what is too slow
_RETRY_S = 1.0


class SourceEnded(Exception):
    """A recording that does not loop has been played to its end."""


@dataclass(slots=True)
class _Clock:
    started_s: float | None = None


class Playback:
    """Frames at the pace of their own times or, if not `paced`, as fast as they are read."""

    def __init__(self, frames: Iterable[Frame | UnreadableFrame], *, loop: bool = False, paced: bool = True) -> None:
        self.fault: str | None = None
        self.dropped = 0  # late and unreadable frames
        self.restarts = 0  # of a sensor; a loop is not one
        self.waited_s = 0.0
        self._paced = paced
        self._schedule = self._play(frames, loop)
        self._upcoming: tuple[float, Frame | None] | None = None
        self._clock = _Clock()

    def keep_time_with(self, other: "Playback") -> None:
        """Recordings that began together then stay together: when one falls behind, the others wait for it."""
        self._clock = other._clock

    def read(self, timeout_s: float) -> Frame | None:
        drops = 0
        while True:
            self._upcoming = self._upcoming or next(self._schedule, None)
            if self._upcoming is None:
                raise SourceEnded
            due_s, frame = self._upcoming
            now_s = time.monotonic()
            if self._clock.started_s is None or drops == MAX_DROPS_IN_A_ROW or (frame and not self._paced):
                self._clock.started_s = now_s - due_s
            wait_s = self._clock.started_s + due_s - now_s
            if wait_s > 0:
                time.sleep(min(wait_s, timeout_s))
                if wait_s > timeout_s:
                    return None
            self._upcoming = None
            if frame is None or wait_s >= -MAX_LATENESS_S:
                self.waited_s = max(0.0, -wait_s)
                return frame
            drops += 1
            self.dropped += 1

    def close(self) -> None:
        self._schedule.close()

    def _play(self, frames: Iterable[Frame | UnreadableFrame], loop: bool) -> Generator[tuple[float, Frame | None]]:
        """Each frame with the time at which it is due. None is a pause, after a pass in which nothing could be read."""
        timeline = Timeline()
        due_s, step_s = 0.0, 1 / 30
        while True:
            previous_s = None
            for frame in self._readable(frames):
                if previous_s is not None and frame.captured_at_s > previous_s:
                    step_s = frame.captured_at_s - previous_s
                previous_s = frame.captured_at_s
                due_s += step_s
                yield due_s, replace(frame, captured_at_s=timeline.stamp(frame.captured_at_s))
            if not loop:
                return
            timeline.interrupt()
            if previous_s is None:
                due_s += _RETRY_S
                yield due_s, None

    def _readable(self, frames: Iterable[Frame | UnreadableFrame]) -> Generator[Frame]:
        try:
            for frame in frames:
                if isinstance(frame, UnreadableFrame):
                    self.fault = frame.error
                    self.dropped += 1
                else:
                    self.fault = None
                    yield frame
        except InputError as error:
            self.fault = str(error)
