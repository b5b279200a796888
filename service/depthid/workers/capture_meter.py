"""One sensor's share of the metrics."""

import time
from collections import deque

from depthid.domain.messages import Status
from depthid.domain.observation import Sighting
from depthid.metrics import Metrics
from depthid.sources.live.source import LiveSource
from depthid.vision.observer import Observer

RATE_FRAMES = 60  # over which the frame rate is averaged


class CaptureMeter:
    def __init__(self, sensor: str, metrics: Metrics) -> None:
        self._sensor, self._metrics = sensor, metrics
        self.failed = metrics.frames_failed.labels(sensor)
        self.knocks = metrics.sensor_knocks.labels(sensor)
        self._frames = metrics.frames.labels(sensor)
        self._dropped = metrics.frames_dropped.labels(sensor)
        self._restarts = metrics.sensor_restarts.labels(sensor)
        self._embeddings = metrics.embeddings.labels(sensor)
        self._over_limit = metrics.people_over_limit.labels(sensor)
        self._counted = (0, 0)  # the source's drops and restarts
        self._times_s = deque[float](maxlen=RATE_FRAMES)
        self.show(Status.STARTING)

    @property
    def fps(self) -> float:
        span_s = self._times_s[-1] - self._times_s[0] if self._times_s else 0.0
        return round((len(self._times_s) - 1) / span_s, 1) if span_s else 0.0

    def count_source(self, source: LiveSource) -> None:
        counts = (source.dropped, source.restarts)
        if counts != self._counted:
            self._dropped.inc(counts[0] - self._counted[0])
            self._restarts.inc(counts[1] - self._counted[1])
            self._counted = counts

    def count_frame(self, observer: Observer, sighting: Sighting) -> None:
        self._times_s.append(time.monotonic())
        self._frames.inc()
        self._embeddings.inc(sum(seen.embedding is not None for seen in sighting.observations))
        self._over_limit.set(observer.over_limit)
        for stage, seconds in observer.timings_s.items():
            self._metrics.stage_seconds.labels(self._sensor, stage).observe(seconds)

    def show(self, status: Status) -> None:
        self._times_s.clear()
        self._over_limit.set(0)
        for each in Status:
            self._metrics.sensor_status.labels(self._sensor, each).set(each is status)
