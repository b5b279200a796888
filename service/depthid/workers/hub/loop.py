"""A job that is done again and again."""

import math
import threading
import time
from collections.abc import Callable

import structlog

from depthid.bus import BusError
from depthid.store.database import StorageError

log = structlog.get_logger()

QUIET_S = 10.0  # between two log lines about a lasting trouble
BACK_OFF_S = 0.5


class Loop:
    """Runs `step` every `interval_s`, and at once when woken. An error is logged, and the job goes on."""

    def __init__(
        self, name: str, step: Callable[[], None], interval_s: float, on_storage_error: Callable[[], None]
    ) -> None:
        self._step, self._interval_s, self._on_storage_error = step, interval_s, on_storage_error
        self._woken, self._stopping = threading.Event(), threading.Event()
        self._logged_s = -math.inf
        self.thread = threading.Thread(target=self._run, name=name, daemon=True)

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopping.set()
        self._woken.set()

    def _run(self) -> None:
        while not self._stopping.is_set():
            self._woken.clear()
            try:
                self._step()
            except Exception as error:
                self._report(error)
                self._stopping.wait(BACK_OFF_S)
            if not self._stopping.is_set():
                self._woken.wait(self._interval_s)

    def _report(self, error: Exception) -> None:
        if isinstance(error, StorageError):
            self._on_storage_error()
        # The bus logs its own troubles.
        if not isinstance(error, BusError) and time.monotonic() - self._logged_s >= QUIET_S:
            self._logged_s = time.monotonic()
            log.error(str(error), job=self.thread.name, exc_info=not isinstance(error, StorageError))
