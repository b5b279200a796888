"""The hub's Prometheus metrics. No label ever holds a person's name or id."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from depthid.domain.events import EventType
from depthid.domain.messages import Status
from depthid.metrics import LAG_BUCKETS_S


class Meters(Collector):
    def __init__(self, registry: CollectorRegistry, data: Path, statuses: Callable[[], Mapping[str, Status]]) -> None:
        self._statuses = statuses
        self.events = Counter("depthid_events", "Events made", ["type"], registry=registry)
        for type_ in EventType:  # a counter that starts above zero hides its first rise from Prometheus
            self.events.labels(type_)
        self.storage_errors = Counter("depthid_storage_errors", "Writes that failed", registry=registry)
        self.frame_to_event = Histogram(
            "depthid_frame_to_event_seconds",
            "From a frame's arrival until its events are sent",
            registry=registry,
            buckets=LAG_BUCKETS_S,
        )
        self.websocket_clients = Gauge("depthid_websocket_clients", "Open event streams", registry=registry)
        free = Gauge("depthid_data_free_bytes", "Free space for the data folder", registry=registry)
        free.set_function(lambda: shutil.disk_usage(data).free)
        registry.register(self)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        family = GaugeMetricFamily("depthid_sensor_up", "1 when up or paused, otherwise 0", labels=["sensor"])
        for name, status in self._statuses().items():
            family.add_metric([name], status in (Status.UP, Status.PAUSED))
        yield family
