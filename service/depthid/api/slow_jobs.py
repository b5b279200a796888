"""Slow work for a request ends when its client goes, or the service stops."""

import asyncio
import threading
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import Depends, Request

from depthid.domain.errors import ConflictError
from depthid.people.progress import Item

MAX_RUNNING = 4
STOP_PATIENCE_S = 2.0


class SlowJobs:
    """Python aborts if it exits while a thread is inside ONNX Runtime, so the service waits for these."""

    def __init__(self) -> None:
        self.stopping = threading.Event()
        self._running = 0
        self._changed = threading.Condition()

    @contextmanager
    def running(self) -> Iterator[None]:
        with self._changed:
            if self._running >= MAX_RUNNING:
                raise ConflictError(f"{MAX_RUNNING} enrolments are being worked on already; try again shortly")
            self._running += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def stop(self) -> None:
        self.stopping.set()
        with self._changed:
            self._changed.wait_for(lambda: not self._running, STOP_PATIENCE_S)


class SlowJob:
    def __init__(self, jobs: SlowJobs) -> None:
        self._jobs, self.running = jobs, jobs.running
        self.abandoned = threading.Event()

    def progress(self, items: Iterable[Item], label: str) -> Iterator[Item]:
        for item in items:
            if self.abandoned.is_set() or self._jobs.stopping.is_set():
                raise ConflictError("the service is stopping, or the client has gone; nothing was added")
            yield item


async def _slow_job(request: Request) -> AsyncIterator[SlowJob]:
    job = SlowJob(request.app.state.slow_jobs)

    async def watch() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        job.abandoned.set()

    watching = asyncio.create_task(watch())  # dependencies run once the body has been read
    try:
        yield job
    finally:
        watching.cancel()
        job.abandoned.set()


TheSlowJob = Annotated[SlowJob, Depends(_slow_job)]
