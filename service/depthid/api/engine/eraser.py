"""Finishes every erasure that has begun, whoever began it and however long ago."""

import time
from collections.abc import Callable, Collection
from functools import partial

from depthid.api.engine.follower import Follower
from depthid.api.engine.publishing import GalleryPublisher
from depthid.bus import Bus, BusError
from depthid.operations import erasure
from depthid.store import erasures
from depthid.store.database import Database

RETRY_S = 2.0


class Eraser:
    """`drop_copies` removes people from the rest of this process and from the broker."""

    def __init__(
        self,
        database: Database,
        bus: Bus,
        follower: Follower,
        gallery: GalleryPublisher,
        workers: erasure.RollCall,
        drop_copies: Callable[[Collection[str]], None],
    ) -> None:
        self._database, self._bus, self._follower = database, bus, follower
        self._gallery, self._workers, self._drop_copies = gallery, workers, drop_copies
        self._scrubbed = set[str]()
        self._retry_s = 0.0

    def step(self) -> None:
        with self._database.read() as connection:
            unfinished = erasures.unfinished_erasures(connection)
        self._scrubbed.intersection_update(unfinished)  # a restore can call an erasure off, and bring the bytes back
        if not unfinished or (time.monotonic() < self._retry_s and all(unfinished.values())):
            return
        steps = (partial(self._drop_copies, unfinished), partial(self._scrub, unfinished), self._clear_bus)
        if erasure.attempt(self._database, unfinished, steps):
            self._scrubbed.clear()
        self._retry_s = time.monotonic() + RETRY_S

    def _scrub(self, person_ids: Collection[str]) -> None:
        if not self._scrubbed.issuperset(person_ids):
            erasures.scrub(self._database)
            self._scrubbed.update(person_ids)

    def _clear_bus(self) -> None:
        """Workers first: until they have the new gallery, they send more about the person."""
        deadline_s = time.monotonic() + 2 * erasure.GONE_S
        while True:
            if self._follower.trouble:
                raise BusError(self._follower.trouble)
            revision = self._database.gallery_revision()
            if self._gallery.revision == revision and self._workers.all_hold(revision):
                break
            if time.monotonic() > deadline_s:
                raise BusError("an identity worker still holds the old gallery")
            time.sleep(0.02)
        self._bus.purge()
