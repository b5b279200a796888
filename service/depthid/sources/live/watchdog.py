"""A sensor as a live source: its driver is watched, and started again whenever good frames stop."""

import math
import queue
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import structlog

from depthid.domain.frame import Frame
from depthid.sources.live.child import DriverProcess
from depthid.sources.live.drivers import choose_driver
from depthid.sources.live.drivers.interface import Opening, SensorError, Started
from depthid.sources.live.fallback import Fallback
from depthid.sources.live.timeline import Timeline
from depthid.sources.options import SENSOR_KINDS, SensorOptions

log = structlog.get_logger()

_MIN_VALID_SHARE = 0.005
_POLL_S = 0.1
_CLOSE_S = 6.0  # a process that is stuck in a USB call can outlive even a kill


@dataclass(frozen=True, slots=True)
class Patience:
    open_s: float = 30.0  # to load the driver, compile its GPU kernels and start the streams
    first_frame_s: float = 6.0
    stall_s: float = 3.0  # without a good frame; lower: a busy PC reopens a healthy sensor
    retry_s: float = 0.5  # doubles with each failure in a row
    max_retry_s: float = 5.0


@dataclass(slots=True)
class _Session:
    """What one run of the driver has come to."""

    deadline_s: float
    trouble: str = "the driver hung while opening the sensor"  # what to say if the deadline passes
    failure: str | None = None
    opening: Opening | None = None
    latest: Frame | None = None
    fps: float | None = None
    good_frames: int = 0
    ends_s: float = math.inf  # when to give up a slow pipeline, and try the faster ones again
    is_over: bool = False


def why_unusable(frame: Frame, previous: Frame | None) -> str | None:
    """Such frames are held back, or a dead sensor would pass for an empty or a motionless room."""
    if np.count_nonzero(frame.depth_mm) < _MIN_VALID_SHARE * frame.depth_mm.size:
        return "the sensor's frames are blank; it may be covered"
    # A working sensor's noise never repeats.
    if previous and (
        frame.captured_at_s == previous.captured_at_s or np.array_equal(frame.depth_mm, previous.depth_mm)
    ):
        return "the sensor is frozen: it repeats one frame"
    return None


class Watchdog:
    """Keeps the newest `backlog` frames for its reader, and counts those that it drops."""

    def __init__(self, options: SensorOptions, *, backlog: int = 2, patience: Patience | None = None) -> None:
        self.fault: str | None = None
        self.dropped = 0
        self.restarts = 0
        self.waited_s = 0.0
        self.failures = 0  # openings in a row that gave no good frame
        self._driver = choose_driver(options)
        self._fallback = Fallback(options)
        # Frames without their background are blank whenever nobody is there.
        self._may_be_blank = options.frames.segmented and options.source not in SENSOR_KINDS
        self._patience = patience or Patience()
        self._frames: queue.Queue[tuple[float, Frame]] = queue.Queue(backlog)  # with the time of arrival
        self._timeline = Timeline()
        self._good_at_s = time.monotonic()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._supervise, name="watchdog", daemon=True)
        self._thread.start()

    def read(self, timeout_s: float) -> Frame | None:
        try:
            arrived_s, frame = self._frames.get(timeout=timeout_s)
        except queue.Empty:
            return None
        self.waited_s = time.monotonic() - arrived_s
        return frame

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_CLOSE_S)

    def _supervise(self) -> None:
        retry_s = self._patience.retry_s
        while True:
            session = _Session(time.monotonic() + self._patience.open_s)
            try:
                self._watch(session, DriverProcess(self._driver, self._fallback.options, self._fallback.attempt))
            except OSError as error:
                self._set_fault(f"the driver's process could not start: {error}")
            self._fallback.ended(session.opening, session.good_frames, session.is_over)
            self.failures = 0 if session.good_frames or session.is_over else self.failures + 1
            if not self.failures:
                retry_s = self._patience.retry_s
            if self._closing.wait(retry_s):
                return
            retry_s = min(2 * retry_s, self._patience.max_retry_s)
            self.restarts += 1

    def _watch(self, session: _Session, driver: DriverProcess) -> None:
        # Receiving has its own thread, because a driver that hangs in mid-frame would block this one too.
        receiver = threading.Thread(target=self._receive, args=(session, driver), name="driver frames", daemon=True)
        receiver.start()
        while receiver.is_alive() and not self._closing.is_set() and time.monotonic() < session.deadline_s:
            receiver.join(_POLL_S)
        if self._closing.is_set():
            driver.stop()
        elif receiver.is_alive():
            self._set_fault(session.failure or session.trouble)
            driver.stop()
        else:
            exit_code = driver.stop()
            self._set_fault(session.failure or f"the driver crashed (exit code {exit_code}); run `depthid doctor`")
        receiver.join()

    def _receive(self, session: _Session, driver: DriverProcess) -> None:
        for report in driver.reports():
            match report:
                case Opening():
                    session.opening = report
                case Started():
                    session.fps = report.fps
                    session.trouble = "the sensor opened but sends no frames; run `depthid doctor`"
                    session.deadline_s = time.monotonic() + self._patience.first_frame_s
                case SensorError():
                    session.failure = str(report)
                case Frame() if not session.is_over:
                    previous, session.latest = session.latest, report
                    if not self._may_be_blank and (trouble := why_unusable(report, previous)):
                        session.trouble = trouble
                    else:
                        self._accept(session, report, previous)

    def _accept(self, session: _Session, frame: Frame, previous: Frame | None) -> None:
        now_s = time.monotonic()
        if session.opening and not session.good_frames:
            session.ends_s = now_s + self._fallback.how_long_s(session.opening)
        if now_s >= session.ends_s:
            session.is_over, session.deadline_s = True, now_s
            session.trouble = "only the CPU could decode depth, so the GPU is being tried again"
            return
        if session.opening and not session.good_frames:
            self._timeline.interrupt(now_s - self._good_at_s)
            self._announce(session.opening)
        elif previous and session.fps:
            self.dropped += max(0, round((frame.captured_at_s - previous.captured_at_s) * session.fps) - 1)
        session.good_frames += 1
        session.deadline_s = now_s + self._patience.stall_s
        session.trouble = "the sensor stopped sending frames; it may be unplugged"
        self._good_at_s, self.fault = now_s, None

        if self._frames.full():
            with suppress(queue.Empty):  # the reader was quicker
                self._frames.get_nowait()
                self.dropped += 1
        self._frames.put((now_s, replace(frame, captured_at_s=self._timeline.stamp(frame.captured_at_s))))

    def _announce(self, opening: Opening) -> None:
        log.info("sensor opened", serial=opening.serial, driver=self._driver.name, pipeline=opening.pipeline)
        if opening.pipeline == "cpu":
            log.warning("decoding depth on the CPU is too slow, about 5 frames a second; run `depthid doctor`")

    def _set_fault(self, reason: str) -> None:
        if reason != self.fault:
            log.warning("sensor is down; trying again", serial=self._fallback.options.serial, reason=reason)
        self.fault = reason
