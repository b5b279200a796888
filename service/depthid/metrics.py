"""The Prometheus metrics of the workers and the bus. No label ever holds a person's name or id."""

from collections.abc import Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector

STAGE_BUCKETS_S = (0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.033, 0.1, 0.5)
LAG_BUCKETS_S = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


class Metrics:
    """One for each process. A metric with labels stays out of sight until a worker in that process uses it."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(namespace="depthid", registry=self.registry)
        self.model = Info("depthid_model", "The bundle, and what really runs its CNN", ["part"], registry=self.registry)
        self.stage_seconds = self._histogram("stage_seconds", "Time a frame", ["sensor", "stage"], STAGE_BUCKETS_S)

        self.frames = self._counter("frames", "Frames observed", "sensor")
        self.frames_dropped = self._counter("frames_dropped", "Frames that were skipped to stay live", "sensor")
        self.frames_failed = self._counter("frames_failed", "Frames that raised an error", "sensor")
        self.embeddings = self._counter("embeddings", "Views of people that went through the CNN", "sensor")
        self.sensor_status = self._gauge("sensor_status", "1 for the status that capture reports", "sensor", "status")
        self.sensor_restarts = self._counter("sensor_restarts", "Times the watchdog reopened the sensor", "sensor")
        self.sensor_knocks = self._counter("sensor_knocks", "Times the sensor was moved", "sensor")
        self.people_over_limit = self._gauge("people_over_limit", "People left out of the latest frame", "sensor")

        self.tracks = self._gauge("tracks", "People being followed", "sensor", "state")
        self.decisions = self._counter("decisions", "Times a track became known or unknown", "sensor", "state")
        self.gallery_people = self._gauge("gallery_people", "Enrolled people in the worker's gallery", "bundle")

        self.bus_up = self._gauge("bus_up", "1 while the bus answers")
        self.bus_lost = self._counter("bus_lost", "Messages that never reached this process", "kind")
        self.bus_malformed = self._counter("bus_malformed", "Entries that were skipped as unreadable", "kind")
        self.bus_lag_seconds = self._histogram("bus_lag_seconds", "A frame's age when read", ["kind"], LAG_BUCKETS_S)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(name, meaning, labels, "depthid", registry=self.registry)

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(name, meaning, labels, "depthid", registry=self.registry)

    def _histogram(self, name: str, meaning: str, labels: Sequence[str], buckets: Sequence[float]) -> Histogram:
        return Histogram(name, meaning, labels, "depthid", registry=self.registry, buckets=buckets)
