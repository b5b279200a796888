"""A bus that counts and logs its troubles, so that its users need not."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

import structlog

from depthid.bus.interface import BACKLOG, Bus, BusError, Delivery, Emptied, Kind, Lost, Malformed, Subscription
from depthid.domain.messages import Message, SensorReport, Snapshot
from depthid.metrics import Metrics

log = structlog.get_logger()

QUIET_S = 10.0  # between two log lines about the same trouble


class MeteredBus:
    def __init__(self, bus: Bus, metrics: Metrics) -> None:
        self._bus = bus
        self._metrics = metrics
        self._up: bool | None = None
        self._logged_s: dict[str, float] = {}

    def publish(self, message: Message) -> None:
        with self.watched():
            self._bus.publish(message)

    def subscribe(self, *kinds: Kind) -> Subscription:
        for kind in kinds:  # a counter that starts above zero hides its first rise from Prometheus
            self._metrics.bus_malformed.labels(kind.__name__)
            if kind in BACKLOG:
                self._metrics.bus_lost.labels(kind.__name__)
        return _MeteredSubscription(self, self._bus.subscribe(*kinds))

    def purge(self) -> None:
        with self.watched():
            self._bus.purge()

    def now_s(self) -> float:
        return self._bus.now_s()

    def close(self) -> None:
        self._bus.close()

    @contextmanager
    def watched(self) -> Iterator[None]:
        try:
            yield
        except BusError as error:
            self._up = False
            self._metrics.bus_up.set(0)
            self._warn("bus unreachable", error=str(error))
            raise
        if not self._up:
            if self._up is not None:
                log.info("bus reachable")
            self._up = True
            self._metrics.bus_up.set(1)

    def count(self, delivery: Delivery) -> None:
        match delivery:
            case SensorReport() | Snapshot():
                lag_s = self.now_s() - delivery.seen_at_s
                self._metrics.bus_lag_seconds.labels(type(delivery).__name__).observe(max(0.0, lag_s))
            case Lost(kind, count):
                self._metrics.bus_lost.labels(kind.__name__).inc(count)
                self._warn("messages lost", kind=kind.__name__, count=count)
            case Malformed(kind, error):
                self._metrics.bus_malformed.labels(kind.__name__).inc()
                self._warn("malformed message skipped", kind=kind.__name__, error=error)
            case Emptied():
                self._warn("Redis came back empty")

    def _warn(self, event: str, **details: object) -> None:
        if time.monotonic() - self._logged_s.get(event, -math.inf) >= QUIET_S:
            self._logged_s[event] = time.monotonic()
            log.warning(event, **details)


class _MeteredSubscription:
    def __init__(self, bus: MeteredBus, subscription: Subscription) -> None:
        self._bus = bus
        self._subscription = subscription

    def read(self, timeout_s: float) -> list[Delivery]:
        with self._bus.watched():
            deliveries = self._subscription.read(timeout_s)
        for delivery in deliveries:
            self._bus.count(delivery)
        return deliveries

    def close(self) -> None:
        self._subscription.close()
