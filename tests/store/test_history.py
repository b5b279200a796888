import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthid.domain.events import Event, EventType
from depthid.store import events, people, tokens
from depthid.store.database import Database
from depthid.store.erasures import scrub
from depthid.store.history import Search, events_after, search_events

TYPES = list(EventType)[:5]


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    """300 events, out of order and with many ties in time."""
    pick = random.Random(0).choice
    with Database(tmp_path_factory.mktemp("data")) as database, database.write() as connection:
        ids = [None, *(people.add_person(connection, name, 0).person_id for name in "ab")]
        made = [Event(pick(TYPES), pick(range(20)), pick("xy"), 1, pick(ids), pick((None, 1, 2))) for _ in range(300)]
        events.append_events(connection, made)
        yield connection, ids, made


@given(data=st.data())
def test_pages_hold_exactly_the_matching_events_newest_first(filled, data):
    connection, ids, made = filled
    moments = st.none() | st.integers(0, 20)
    choices = (st.sampled_from(values) for values in (ids, (None, "x"), (None, 1)))
    search = data.draw(st.builds(Search, *choices, st.frozensets(st.sampled_from(TYPES)), moments, moments))
    expected = [
        (event.time_s * 1000, event_id)
        for event_id, event in enumerate(made, 1)
        if all(getattr(search, key) in (None, getattr(event, key)) for key in ("person_id", "sensor", "zone_id"))
        and event.type in (search.types or TYPES)
        and (search.since_s or 0) <= event.time_s < (99 if search.until_s is None else search.until_s)
    ]
    places, limit = [], data.draw(st.integers(3, 50))
    while page := search_events(connection, search, limit, places[-1] if places else None):
        places += (each.place for each in page)
    assert places == sorted(expected, reverse=True)


def test_an_id_is_never_used_again_and_an_erased_persons_event_is_dropped(tmp_path):
    with Database(tmp_path) as database, database.write() as connection:
        events.append_events(connection, [Event(EventType.GAP, 1), Event(EventType.GAP, 2)])
        assert (events.expire_events(connection, 3), events.expired_through(connection)) == (2, 2)
        events.append_events(connection, [Event(EventType.PERSON_LEFT, 4, person_id="gone"), Event(EventType.GAP, 5)])
        assert [(each.event_id, each.event.time_s) for each in events_after(connection, 0, 10)] == [(3, 5)]


def test_the_oldest_sessions_make_way(tmp_path, monkeypatch):
    monkeypatch.setattr(tokens, "MAX_SESSIONS", 2)
    with Database(tmp_path) as database, database.write() as connection:
        for now_s, secret in enumerate("abc"):
            tokens.add_session(connection, secret, None, now_s, lifetime_s=10)
        assert [tokens.has_session(connection, secret, 5) for secret in "abc"] == [False, True, True]


def test_a_scrub_waits_for_another_connections_checkpoint(tmp_path):
    def keep_checkpointing():
        with database.connection() as connection:
            while not done.wait(0.0005):
                connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    done = threading.Event()
    with Database(tmp_path) as database, ThreadPoolExecutor() as pool:
        with database.write() as connection:
            connection.execute("INSERT INTO marks VALUES ('ballast', zeroblob(1000000))")
        pool.submit(keep_checkpointing)
        try:
            for _ in range(30):
                scrub(database)
        finally:
            done.set()
        assert (tmp_path / "depthid.db-wal").stat().st_size == 0
