"""One sensor's frames to reports on the bus."""

import math
import time
from contextlib import suppress
from dataclasses import replace

import structlog

from depthid.bundle.model import Bundle
from depthid.bus import Bus, BusError
from depthid.domain.frame import Frame
from depthid.domain.messages import Message, Preview, SensorControl, SensorHealth, SensorReport, Status, TrackPatch
from depthid.domain.observation import Sighting
from depthid.metrics import Metrics
from depthid.sources.live.source import LiveSource, SourceEnded
from depthid.vision.observer import Observer, ObserverOptions
from depthid.workers import preview
from depthid.workers.capture_meter import CaptureMeter
from depthid.workers.control import ControlFollower

HEARTBEAT_S = 0.5
MOVEMENT_INTERVAL_S = 0.09  # every third frame at 30 a second
PREVIEW_INTERVAL_S = 0.09  # every third frame at 30 a second
REACH_INTERVAL_S = 10.0
READ_TIMEOUT_S = 0.25
SILENCE_S = 2.0  # without a frame, before the sensor is down
MIN_S_BETWEEN_FAILURES = 10.0
TRACK_EPOCH_S = 1_735_689_600  # the start of 2025


def first_unused_track(last_known: int) -> int:
    """Ids start from the clock, ten a second, or after the last that the API knows of if the clock was set back."""
    return max(last_known + 1, math.ceil((time.time() - TRACK_EPOCH_S) * 10))


class CaptureWorker:
    def __init__(
        self,
        sensor: str,
        source: LiveSource,
        options: ObserverOptions,
        *,
        bundle: Bundle,
        bus: Bus,
        control: ControlFollower,
        metrics: Metrics,
    ) -> None:
        self._sensor, self._source, self._options = sensor, source, options
        self._bundle, self._bus, self._control = bundle, bus, control
        self._log = structlog.get_logger().bind(sensor=sensor)
        self._meter = CaptureMeter(sensor, metrics)
        self._observer = Observer(bundle, options)
        self._has_observed = False
        self._health = SensorHealth(Status.STARTING)
        self._told_tracks: list[int] | None = None
        self._told_frame_s = -math.inf  # by the sensor's clock
        self._reach_due_s = -math.inf
        self._frame_s = self._reported_s = self._previewed_s = self._failed_s = -math.inf  # time.monotonic()

    def step(self) -> None:
        try:
            frame = self._source.read(READ_TIMEOUT_S)
        except SourceEnded:
            self._report_idle(Status.DOWN, "the recording has ended")
            time.sleep(READ_TIMEOUT_S)
            return
        self._meter.count_source(self._source)
        control = self._control.of(self._sensor)
        if frame is not None:
            self._frame_s = time.monotonic()
        if control and control.paused:
            self._observer.end_tracks()
            self._report_idle(Status.PAUSED)
        elif frame is None:
            self._report_silence()
        elif control is None:
            self._report_idle(Status.STARTING, "waiting for the API")
        else:
            self._observe(frame, control)

    def close(self) -> None:
        self._report_idle(Status.DOWN, "capture was stopped")

    def _observe(self, frame: Frame, control: SensorControl) -> None:
        now_s = self._bus.now_s() - self._source.waited_s  # so that latency includes the wait for this worker
        if not self._has_observed:  # only now has the API spoken
            self._has_observed = True
            self._observer = Observer(self._bundle, self._options, first_unused_track(self._control.last_track))
        observer = self._observer
        observer.ignore = control.ignore
        knocks = observer.knocks
        wanted = [track for track, until_s in control.patches_until_s.items() if until_s > now_s]
        try:
            sighting = observer.observe(frame, patches_for=wanted)
        except Exception:
            self._recover()
            return
        self._meter.count_frame(observer, sighting)
        if observer.knocks > knocks:
            self._log.warning("sensor was moved; learning the room again")
            self._meter.knocks.inc()
            self._health = replace(self._health, knocked_at_s=now_s)
        self._report_sighting(frame, _without_patches(sighting) if wanted else sighting, now_s)
        for seen in sighting.observations:
            if seen.patch is not None:
                self._publish(TrackPatch(self._sensor, seen.track, seen.patch))
        if control.preview_until_s > now_s and self._frame_s - self._previewed_s >= PREVIEW_INTERVAL_S:
            self._previewed_s = self._frame_s
            self._publish(self._preview(frame, sighting, now_s))

    def _recover(self) -> None:
        """One odd frame must not end months of service, but a fault that repeats needs a fresh process."""
        if self._frame_s - self._failed_s < MIN_S_BETWEEN_FAILURES:
            raise
        self._failed_s = self._frame_s
        self._log.exception("frame failed; tracking starts again")
        self._meter.failed.inc()
        self._observer = Observer(self._bundle, self._options, self._observer.next_track)

    def _report_sighting(self, frame: Frame, sighting: Sighting, seen_at_s: float) -> None:
        if not self._is_worth_telling(sighting):
            return
        self._told_tracks, self._told_frame_s = _tracks_of(sighting), sighting.captured_at_s
        height, width = frame.depth_mm.shape
        reach_xy_m = self._health.reach_xy_m
        if time.monotonic() >= self._reach_due_s:
            reach_xy_m = preview.reach(frame, self._observer.floor, self._options.max_range_m)
            self._reach_due_s = time.monotonic() + REACH_INTERVAL_S
        health = SensorHealth(
            Status.UP,
            fps=self._meter.fps,
            size_wh_px=(width, height),
            intrinsics=frame.intrinsics,
            floor=self._observer.floor,
            over_limit=self._observer.over_limit,
            knocked_at_s=self._health.knocked_at_s,
            warnings=self._observer.warnings,
            reach_xy_m=reach_xy_m,
        )
        self._report(health, seen_at_s, sighting)

    def _is_worth_telling(self, sighting: Sighting) -> bool:
        if (
            self._health.status is not Status.UP
            or _tracks_of(sighting) != self._told_tracks
            or self._is_heartbeat_due()
        ):
            return True
        has_moved_on = abs(sighting.captured_at_s - self._told_frame_s) >= MOVEMENT_INTERVAL_S
        return any(has_moved_on or seen.embedding is not None for seen in sighting.observations)

    def _report_silence(self) -> None:
        if time.monotonic() - self._frame_s < SILENCE_S:
            return  # saying "up" without a sighting would look like an empty room
        if self._source.fault is None and self._frame_s == -math.inf:
            self._report_idle(Status.STARTING)
        else:
            self._report_idle(Status.DOWN, self._source.fault or "no frames are arriving")

    def _report_idle(self, status: Status, reason: str | None = None) -> None:
        if (status, reason) != (self._health.status, self._health.reason) or self._is_heartbeat_due():
            self._report(replace(self._health, status=status, reason=reason, fps=0.0, over_limit=0), self._bus.now_s())

    def _is_heartbeat_due(self) -> bool:
        return time.monotonic() - self._reported_s >= HEARTBEAT_S

    def _report(self, health: SensorHealth, seen_at_s: float, sighting: Sighting | None = None) -> None:
        if (health.status, health.reason) != (self._health.status, self._health.reason):
            say = self._log.warning if health.status is Status.DOWN else self._log.info
            say(f"sensor {health.status}", **({"reason": health.reason} if health.reason else {}))
            self._meter.show(health.status)
        for warning in health.warnings:
            if all(warning.code != known.code for known in self._health.warnings):
                self._log.warning(warning.message, code=warning.code)
        self._health, self._reported_s = health, time.monotonic()
        self._publish(SensorReport(self._sensor, seen_at_s, health, self._bundle.id, sighting))

    def _preview(self, frame: Frame, sighting: Sighting, seen_at_s: float) -> Preview:
        height, width = frame.depth_mm.shape
        labels = self._observer.label_image()
        return Preview(
            self._sensor,
            seen_at_s,
            (width, height),
            preview.depth_jpeg(frame.depth_mm),
            {seen.track: preview.outlines(labels, seen) for seen in sighting.observations},
            preview.reach(frame, self._observer.floor, self._options.max_range_m),
        )

    def _publish(self, message: Message) -> None:
        with suppress(BusError):  # the next frame replaces it, and readers see the gap in the numbers
            self._bus.publish(message)


def _tracks_of(sighting: Sighting) -> list[int]:
    """The hidden ones are negative."""
    return [seen.track for seen in sighting.observations] + [-track for track in sighting.hidden]


def _without_patches(sighting: Sighting) -> Sighting:
    return replace(sighting, observations=tuple(replace(seen, patch=None) for seen in sighting.observations))
