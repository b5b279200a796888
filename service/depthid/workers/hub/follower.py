"""Reads the bus, and hands each message to the part that it concerns."""

import math
import re
import time
from collections.abc import Callable

from depthid.bus import Bus, BusError, Delivery, Emptied, Lost
from depthid.config.settings import SENSOR_NAME_PATTERN
from depthid.domain.messages import Preview, Snapshot, TrackPatch, WorkerStatus
from depthid.people.erasure.roll_call import RollCall
from depthid.workers.hub.live import Live, gap

MAX_AGE_S = 60.0  # an older frame's time is a clock that was set, not a delay
GAP_INTERVAL_S = 2.0  # losses that come closer together share one gap


class Follower:
    def __init__(
        self,
        bus: Bus,
        live: Live,
        workers: RollCall,
        *,
        on_snapshot: Callable[[Snapshot], None],
        on_preview: Callable[[Preview], None],
        on_patch: Callable[[TrackPatch], None],
        on_emptied: Callable[[], None],
        on_malformed: Callable[[str], None],
    ) -> None:
        self._bus, self._live, self._workers = bus, live, workers
        self._on_preview, self._on_patch, self._on_emptied = on_preview, on_patch, on_emptied
        self._on_snapshot, self._on_malformed = on_snapshot, on_malformed
        self._subscription = bus.subscribe(Snapshot, WorkerStatus, Preview, TrackPatch)
        self._heard_s = time.time()
        self._loss: tuple[str, float] | None = None  # its reason and beginning, until it is announced
        self._announced_s = -math.inf
        self.trouble: str | None = None

    def step(self) -> None:
        try:
            deliveries, self.trouble = self._subscription.read(0.25), None
        except BusError as error:
            deliveries, self.trouble = [], str(error)
            self._workers.begin_again()
        for delivery in deliveries:
            self._take(delivery)
        if self._loss and time.monotonic() - self._announced_s >= GAP_INTERVAL_S:
            self._live.announce(gap(*self._loss))
            self._loss, self._announced_s = None, time.monotonic()
        self._live.tick("Redis cannot be reached" if self.trouble else "its capture or identity process is silent")

    def close(self) -> None:
        self._subscription.close()

    def _take(self, delivery: Delivery) -> None:
        match delivery:
            case Snapshot() if _is_sound(delivery):
                age_s = min(max(self._bus.now_s() - delivery.seen_at_s, 0), MAX_AGE_S)
                self._live.take(delivery, age_s)
                self._on_snapshot(delivery)
                self._heard_s = time.time() - age_s
            case WorkerStatus():
                self._workers.hear(delivery)
            case Preview():
                self._on_preview(delivery)
            case TrackPatch() if delivery.patch.depth_mm.ndim == 2 and delivery.patch.depth_mm.any():
                self._on_patch(delivery)
            case Snapshot() | TrackPatch():
                self._on_malformed(type(delivery).__name__)
            case Lost() if delivery.kind is Snapshot:
                self._loss = self._loss or ("messages_lost", self._heard_s)
            case Emptied():
                self._loss = self._loss or ("redis_restart", self._heard_s)
                self._workers.begin_again()
                self._on_emptied()


def _is_sound(snapshot: Snapshot) -> bool:
    """What the message's types cannot promise."""
    return (
        re.fullmatch(SENSOR_NAME_PATTERN, snapshot.sensor) is not None
        and math.isfinite(snapshot.seen_at_s + (snapshot.health.knocked_at_s or 0))
        and all(0 <= identity.track < 2**63 for identity in snapshot.identities)
    )
