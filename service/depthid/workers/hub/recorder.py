"""Events are committed first and sent second, so a client never hears of one that a crash then loses."""

import time
from collections.abc import Callable, Sequence
from sqlite3 import Connection

from depthid.store import events
from depthid.store.corrections import delete_corrections
from depthid.store.database import Database, StorageError
from depthid.store.history import StoredEvent, events_after
from depthid.workers.hub.live import Live, News, gap

SAVE_INTERVAL_S = 60.0  # after a kill, someone who sat still was last seen at most this much too early

# The new events; and whether clients need a snapshot, because something has changed that no event tells of.
Send = Callable[[Sequence[StoredEvent], bool], None]
Record = Callable[[Connection, Sequence[StoredEvent]], None]  # within the transaction of the new events


class Recorder:
    def __init__(self, database: Database, live: Live, bundle_id: str, record: Record, send: Send) -> None:
        self._database, self._live, self._bundle_id = database, live, bundle_id
        self._record, self._send = record, send
        self._lost_since_s: float | None = None
        self._saved_s = time.monotonic()
        with database.read() as connection:
            self.last_id = events.last_event_id(connection)
            if self.last_id:
                times_s = [each.time_s for each in events.read_standing(connection)]
                live.announce(gap("restart", max([events.last_event_time_s(connection) or 0, *times_s]) or None))

    def step(self, is_last: bool = False) -> None:
        is_due = is_last or time.monotonic() - self._saved_s > SAVE_INTERVAL_S
        has_failed = self._lost_since_s is not None
        with self._database.read() as connection:
            is_restored = events.last_event_id(connection) != self.last_id
        news = self._live.collect_news(with_standing=is_due or has_failed or is_restored)
        if news.standing is None:
            return
        try:
            stored = self._commit(news)
        except StorageError as error:
            self._lost_since_s = self._lost_since_s or min((each.time_s for each in news.events), default=time.time())
            self._live.storage_error = str(error)
            if news.events or news.has_lost_names:
                self._send((), True)  # without an id there can be no event, but the names can still get through
            raise
        self._lost_since_s = self._live.storage_error = None
        self._send(stored, news.has_lost_names or has_failed or is_restored)

    def _commit(self, news: News) -> list[StoredEvent]:
        lost = [] if self._lost_since_s is None else [gap("storage", self._lost_since_s)]
        with self._database.write() as connection:
            # Only a restore adds events behind this one's back. Its last is a gap, and the rest are not news.
            after_id = max(self.last_id, events.last_event_id(connection) - 1)
            events.append_events(connection, lost + news.events, self._bundle_id)
            events.save_standing(connection, news.standing or ())
            delete_corrections(connection, news.corrections_through)
            stored, last_id = events_after(connection, after_id, -1), events.last_event_id(connection)
            self._record(connection, stored)
        self.last_id, self._saved_s = last_id, time.monotonic()
        return stored
