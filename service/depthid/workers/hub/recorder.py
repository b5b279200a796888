"""Events are committed first and sent second, so a client never hears of one that a crash then loses."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from sqlite3 import Connection

from depthid.domain.visits import Visit
from depthid.history.corrections import credit_tracks, rewrite_history
from depthid.site import Subject
from depthid.store import blind, events, visits
from depthid.store.corrections import delete_corrections, waiting_corrections
from depthid.store.database import Database, StorageError
from depthid.store.history import StoredEvent, events_after
from depthid.store.marks import set_mark
from depthid.store.sensors import add_sensors
from depthid.store.times import to_ms
from depthid.workers.hub.live import Live, gap
from depthid.workers.hub.news import Applied, News

PROGRESS_INTERVAL_S = 1.5  # after a kill, a visit ends about this much too early at most
IDLE_INTERVAL_S = 30.0  # and, where nobody was in view, the blind time begins this much too early
MAX_UNSAVED = 20_000  # visits that wait for the disk

# The new events; and whether clients need a snapshot, because something has changed that no event tells of.
Send = Callable[[Sequence[StoredEvent], bool], None]


@dataclass(frozen=True, slots=True)
class Committed:
    last_id: int  # of the events
    subjects: Sequence[Subject]  # as they were just after that event, and as a restart would find them


class Recorder:
    def __init__(self, database: Database, live: Live, bundle_id: str, retention_s: float, send: Send) -> None:
        self._database, self._live, self._bundle_id, self._send = database, live, bundle_id, send
        self._retention_s = retention_s
        self._lost_since_s: float | None = None
        self._saved_s = time.monotonic()
        # These three outlast a failed commit: events can be told as a gap, but what they did should not be lost.
        self._unsaved: dict[int, Visit | None] = {}  # by id; None for one to delete
        self._open: dict[int, Visit] = {}
        self._corrections: dict[int, Applied] = {}
        with database.read() as connection:
            self.committed = Committed(events.last_event_id(connection), live.subjects())
            if self.last_id:
                live.announce(gap("restart", events.recorded_through_s(connection)))

    @property
    def last_id(self) -> int:
        return self.committed.last_id

    def step(self, is_last: bool = False) -> None:
        waited_s, has_failed = time.monotonic() - self._saved_s, self._lost_since_s is not None
        with self._database.read() as connection:
            is_restored = events.last_event_id(connection) != self.last_id
        is_due = is_last or has_failed or is_restored or waited_s > IDLE_INTERVAL_S
        news = self._live.collect_news(with_progress=waited_s > PROGRESS_INTERVAL_S, in_any_case=is_due)
        if news is None:
            return
        self._hold(news, is_restored)
        try:
            stored = self._commit(news)
        except StorageError as error:
            self._lost_since_s = self._lost_since_s or min((each.time_s for each in news.events), default=time.time())
            self._live.storage_error = str(error)
            if news.events or news.needs_snapshot:
                self._send((), True)  # without an id there can be no event, but the names can still get through
            raise
        self._lost_since_s = self._live.storage_error = None
        self._send(stored, news.needs_snapshot or has_failed or is_restored)

    def _hold(self, news: News, is_restored: bool) -> None:
        changed = dict.fromkeys(news.dropped_visit_ids) | {visit.visit_id: visit for visit in news.visits}
        enrolled = {None, *self._live.catalogue.names}
        self._open = {
            visit_id: visit
            for visit_id, visit in (self._open | changed).items()
            if visit and visit.ended_s is None and visit.person_id in enrolled
        }
        self._unsaved = dict(list(self._unsaved.items())[-MAX_UNSAVED:]) | changed | (self._open if is_restored else {})
        self._corrections |= news.corrections

    def _commit(self, news: News) -> list[StoredEvent]:
        lost = [] if self._lost_since_s is None else [gap("storage", self._lost_since_s)]
        with self._database.write() as connection:
            now_s = time.time()
            # Only a restore adds events behind this one's back. Its last is a gap, and the rest are not news.
            after_id = max(self.last_id, events.last_event_id(connection) - 1)
            self._credit_tracks(connection)
            events.append_events(connection, lost + news.events, self._bundle_id)
            events.save_standing(connection, news.standing)
            add_sensors(connection, news.new_sensors)  # or a restart would not wait for them
            blind.note_statuses(connection, news.statuses, now_s)
            dropped = [visit_id for visit_id, visit in self._unsaved.items() if visit is None]
            visits.save_visits(connection, filter(None, self._unsaved.values()), dropped, now_s - self._retention_s)
            visits.close_visits(connection, but=self._open)
            self._finish_corrections(connection)
            set_mark(connection, "recorded_through_ms", to_ms(now_s))
            stored, last_id = events_after(connection, after_id, -1), events.last_event_id(connection)
        self.committed, self._saved_s = Committed(last_id, news.subjects), time.monotonic()
        self._unsaved, self._corrections = {}, {}
        return stored

    def _credit_tracks(self, connection: Connection) -> None:
        """Before the new events, so that those which take a name back are not marked as mistakes themselves."""
        waiting = waiting_corrections(connection) if self._corrections else {}
        # One that is no longer waiting has gone with the person whom it named.
        self._corrections = {key: applied for key, applied in self._corrections.items() if key in waiting}
        for applied in self._corrections.values():
            credit_tracks(connection, applied.tracks, applied.correction.person_id)

    def _finish_corrections(self, connection: Connection) -> None:
        for applied in self._corrections.values():
            if not applied.tracks:  # the visit may have ended between the operator's word and the site's hearing it
                rewrite_history(connection, applied.correction)
        delete_corrections(connection, self._corrections)
