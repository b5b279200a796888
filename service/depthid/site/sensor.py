"""One sensor: its health, and the tracks that it last reported."""

import math
from dataclasses import replace

from depthid.domain.events import Event, EventType
from depthid.domain.messages import SensorHealth, Status
from depthid.domain.timing import Timing
from depthid.site.track import SensorTrack

FIRST_REPORT_S = 20.0  # a worker that starts with the API needs this long at most to load its model
BLINK_S = 1.5  # three missed heartbeats: too short to count as down, long enough to miss someone
OVERTAKEN_S = 3.0  # a snapshot from further back than this is not late: the bus's clock was set

STATUS_EVENTS = {
    Status.UP: EventType.SENSOR_UP,
    Status.DOWN: EventType.SENSOR_DOWN,
    Status.PAUSED: EventType.SENSOR_PAUSED,
}


class SiteSensor:
    def __init__(self, name: str, now_s: float) -> None:
        self.name = name
        self.health = SensorHealth(Status.STARTING)
        self.announced = Status.STARTING
        self.up_at_s: float | None = None  # when it last delivered a frame
        self.tracks: dict[int, SensorTrack] = {}
        self.has_reported = False
        self._heard_s = now_s
        self._stamp_s = -math.inf

    @property
    def is_stale(self) -> bool:
        """Its tracks are the last that it saw, and say nothing about the room now."""
        return self.health.status is not Status.UP

    def is_overtaken(self, stamp_s: float) -> bool:
        """While one identity worker takes over from another, both report, and one of them is behind."""
        if 0 < self._stamp_s - stamp_s < OVERTAKEN_S:
            return True
        self._stamp_s = stamp_s
        return False

    def hear(self, health: SensorHealth, seen_s: float, now_s: float) -> list[Event]:
        if health.status is Status.STARTING and self.health.status is not Status.STARTING:
            health = replace(health, status=Status.DOWN, reason="restarting")
        earlier_s = None if self.is_stale else self.up_at_s
        self.health, self._heard_s, self.has_reported = health, now_s, True
        if not self.is_stale:
            self.up_at_s = seen_s
            if earlier_s is not None and seen_s - earlier_s > BLINK_S:
                return [Event(EventType.GAP, seen_s, self.name, since_s=earlier_s, reason="silence")]
        return self._announce(seen_s)

    def check_silence(self, now_s: float, timing: Timing, reason: str) -> list[Event]:
        patience_s = timing.sensor_timeout_s if self.has_reported else max(timing.sensor_timeout_s, FIRST_REPORT_S)
        if now_s - self._heard_s < patience_s:
            return []
        self.health = replace(self.health, status=Status.DOWN, reason=reason, fps=0.0)
        return self._announce(now_s)

    def _announce(self, now_s: float) -> list[Event]:
        if self.is_stale:
            for track in self.tracks.values():
                track.is_stale = True
        status = self.health.status
        if status in (self.announced, Status.STARTING):
            return []
        self.announced = status
        since_s = self.up_at_s if self.is_stale else None
        return [Event(STATUS_EVENTS[status], now_s, self.name, since_s=since_s, reason=self.health.reason)]
