"""Finishes every erasure that has begun, whoever began it and however long ago."""

import time
from collections.abc import Callable, Collection
from functools import partial

from depthid.people.erasure import erasing
from depthid.store import erasures
from depthid.store.database import Database

RETRY_S = 2.0


class Eraser:
    """`drop_copies` removes people from the rest of this process and from the broker."""

    def __init__(self, database: Database, drop_copies: erasing.EraseCopies, clear_bus: Callable[[], None]) -> None:
        self._database, self._drop_copies, self._clear_bus = database, drop_copies, clear_bus
        self._scrubbed = set[str]()
        self._retry_s = 0.0

    def step(self) -> None:
        with self._database.read() as connection:
            unfinished = erasures.unfinished_erasures(connection)
        self._scrubbed.intersection_update(unfinished)  # a restore can call an erasure off, and bring the bytes back
        if not unfinished or (time.monotonic() < self._retry_s and all(unfinished.values())):
            return
        steps = (partial(self._drop_copies, unfinished), partial(self._scrub, unfinished), self._clear_bus)
        if erasing.attempt(self._database, unfinished, steps):
            self._scrubbed.clear()
        self._retry_s = time.monotonic() + RETRY_S

    def _scrub(self, person_ids: Collection[str]) -> None:
        if not self._scrubbed.issuperset(person_ids):
            erasures.scrub(self._database)
            self._scrubbed.update(person_ids)
