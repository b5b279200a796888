"""Whether every identity worker has dropped an erased person."""

import time

from depthid.domain.messages import WorkerStatus

ROLL_CALL_S = 1.5  # every running worker reports within this time
GONE_S = 10.0  # of silence, after which a worker counts as stopped


class RollCall:
    """Which gallery each running identity worker holds. One thread may `hear` while another asks."""

    def __init__(self) -> None:
        self._heard: dict[str, tuple[int | None, float]] = {}
        self._began_s = time.monotonic()

    def hear(self, status: WorkerStatus) -> None:
        self._heard = self._running() | {status.worker: (status.gallery_revision, time.monotonic())}

    def begin_again(self) -> None:
        """While the bus was away, silence meant nothing."""
        self._began_s = time.monotonic()

    def all_hold(self, revision: int | None) -> bool:
        has_listened = time.monotonic() - self._began_s >= ROLL_CALL_S
        return has_listened and all(held == revision for held, _ in self._running().values())

    def _running(self) -> dict[str, tuple[int | None, float]]:
        limit_s = time.monotonic() - GONE_S
        return {worker: heard for worker, heard in self._heard.items() if heard[1] > limit_s}
