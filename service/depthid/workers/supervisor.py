"""Runs each worker's loop in a thread. If one fails or hangs, the process ends, for its starter to restart it."""

import threading
import time
from typing import Protocol

import structlog

log = structlog.get_logger()

STUCK_S = 60.0  # longer than the first compilation of the kernels on a slow PC
HUNG_S = 300.0  # Docker and systemd restart a process that exits, but not one that is only unhealthy
STOP_TIMEOUT_S = 5.0


class Worker(Protocol):
    def step(self) -> None:
        """Wait half a second at most for work, and do it."""

    def close(self) -> None: ...


class Supervisor:
    def __init__(self) -> None:
        self.failed = threading.Event()
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []
        self._stepped_s: dict[str, float] = {}

    def start(self, name: str, worker: Worker) -> None:
        self._stepped_s[name] = time.monotonic()
        thread = threading.Thread(target=self._run, args=(name, worker), name=name, daemon=True)
        self._threads.append(thread)
        thread.start()

    def stuck(self, for_s: float = STUCK_S) -> list[str]:
        """The workers whose loops have stopped turning."""
        return [name for name, stepped_s in list(self._stepped_s.items()) if time.monotonic() - stepped_s > for_s]

    def wait_for_failure(self) -> None:
        while not self.failed.wait(1):  # without a time-out, Windows would not notice Ctrl-C
            if hung := self.stuck(HUNG_S):
                log.error("worker hung", workers=hung)
                return

    def stop(self) -> None:
        self._stopping.set()
        deadline_s = time.monotonic() + STOP_TIMEOUT_S
        for thread in self._threads:
            thread.join(max(0.0, deadline_s - time.monotonic()))

    def _run(self, name: str, worker: Worker) -> None:
        try:
            while not self._stopping.is_set():
                worker.step()
                self._stepped_s[name] = time.monotonic()
        except Exception:
            log.exception("worker failed", worker=name)
            self.failed.set()
        finally:
            worker.close()
