import csv
import io
import random
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthid.config.api import HistorySettings
from depthid.domain.events import Event, EventType
from depthid.domain.plan import Placement
from depthid.history.expiry import expire
from depthid.history.export import visits_csv
from depthid.history.labels import read_labels
from depthid.history.occupancy import occupancy_history
from depthid.history.visits import page_of_visits
from depthid.store import people, sensors, zones
from depthid.store.database import Database
from depthid.store.events import append_events
from depthid.store.visit_search import VisitSearch
from depthid.store.visits import save_visits
from tests.history.made_up import START_S, found, outline, span, visit, window

TRIANGLE = ((-1, 2), (1, 2), (0, 3))


def outage(sensor, began, ended):
    down = Event(EventType.SENSOR_DOWN, START_S + began + 3, sensor, since_s=START_S + began)
    return [down] if ended is None else [down, Event(EventType.SENSOR_UP, START_S + ended, sensor)]


@pytest.fixture
def home(database):
    """Ada is in the lounge and then the hall, a stranger passes, and each sensor is down once."""
    with database.write() as connection:
        ada = people.add_person(connection, "=Ada", 0).person_id
        sensors.save_sensor(connection, sensors.StoredSensor("a", placement=Placement(), room_name="Lounge"))
        sensors.save_sensor(connection, sensors.StoredSensor("hall", placement=Placement(30, 0, 0)))
        zones.save_zone(connection, None, None, "Sofa", TRIANGLE)
        append_events(connection, [Event(EventType.SENSOR_UP, START_S, "a"), *outage("hall", 20, 40)])
        append_events(connection, outage("a", 50, 60))
        stays = (("a", 10, 50), (1, 20, 31), ("a", 60, 70), ("hall", 70, 100))
        save_visits(connection, [visit(1, ada, *stays), visit(2, None, ("hall", 80, 90))])
    return ada


def test_a_window_inside_a_visit_gives_the_visit_and_totals_for_the_window(database, home):
    visits = found(database, 25, 45, person_id=home)
    assert outline(visits) == [("=Ada", 10, 100, {"Lounge": 50, "hall": 30, "Sofa": 11})]
    totals = visits.totals
    assert (totals.visits, totals.seconds, totals.rooms[0].seconds, totals.zones[0].seconds) == (1, 20, 20, 6)
    assert visits.visits[0].blind_seconds == 10, "the hall's outage was while she was seen in the lounge"


def test_blind_time_is_that_of_the_sensors_that_bear_on_the_question(database, home):
    def blind(*edges, **filters):
        return [each.room for each in found(database, *edges, **filters).blind]

    assert blind(person_id=home) == ["Lounge", "hall"]
    assert blind(zone_id=1) == blind(sensors=frozenset("a")) == blind(52, 55) == ["Lounge"]
    assert blind(60, 200) == []
    assert blind(-100, -50) == [None]


def test_two_sensors_that_see_one_room_at_once_count_it_once(database):
    with database.write() as connection:
        for name in "ab":
            sensors.save_sensor(connection, sensors.StoredSensor(name, room_name="Lounge"))
        save_visits(connection, [visit(1, None, ("a", 0, 30), ("b", 20, 40))])
    visits = found(database, 10)
    assert (visits.visits[0].rooms[0].seconds, visits.totals.rooms[0].seconds) == (40, 30)


def test_occupancy_over_time_is_null_where_nothing_could_be_seen(database, home):
    def steps(since, until, **place):
        with database.read() as connection:
            history = occupancy_history(connection, VisitSearch(window(since, until), **place), 20)
        return [(each.mean, each.peak, each.blind_seconds) for each in history.steps]

    assert steps(-20, 110) == [
        *((None, None, 20), (0.5, 1, 0), (1, 1, 20), (1, 1, 10)),
        *((1, 1, 0), (1.5, 2, 0), (0, 0, 0)),
    ]
    assert steps(20, 60, sensors=frozenset(["hall"])) == [(None, None, 20), (0, 0, 0)]
    assert steps(20, 60, zone_id=1) == [(0.55, 1, 0), (0, 0, 10)]
    assert steps(10**9, 10**9 + 20) == [(None, None, 0)], "the future"


def test_csv_has_rows_for_places_and_blind_time_and_no_formula(database, home):
    content = b"".join(visits_csv(database, VisitSearch(person_id=home))).decode("utf-8-sig")
    rows = [
        (row["kind"], row["person"], row["room"] or row["zone"], row["seconds"] or row["blind_seconds"])
        for row in csv.DictReader(io.StringIO(content))
    ]
    assert content.splitlines()[1].endswith('"stopped"'), "no service is running"
    assert rows[1:] == [
        *(("blind", "", "Lounge", "10.0"), ("blind", "", "hall", "20.0"), ("visit", "'=Ada", "", "90.0")),
        *(("room", "'=Ada", "Lounge", "50.0"), ("room", "'=Ada", "hall", "30.0"), ("zone", "'=Ada", "Sofa", "11.0")),
    ]


def test_expiry_takes_visits_stays_and_blind_time_and_says_that_the_time_is_not_known(database, home):
    expire(database, HistorySettings(retention_days=(time.time() - START_S - 95) / 86_400))
    visits = found(database, 0)
    assert outline(visits) == [("=Ada", 10, 100, {"hall": 30})]
    assert [(each.reason, *span(each)) for each in visits.blind] == [("no_history", 0, pytest.approx(95, abs=4))]
    expire(database, HistorySettings())
    with database.read() as connection:
        for table in ("visits", "stays", "visit_tracks"):
            assert not connection.execute(f"SELECT * FROM {table}").fetchall()


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    rng, made = random.Random(0), []
    with Database(tmp_path_factory.mktemp("data")) as database:
        with database.write() as connection:
            ids = [None, *(people.add_person(connection, name, 0).person_id for name in "ab")]
            for visit_id in range(1, 120):
                began, middle, ended = sorted(rng.sample(range(start := rng.randrange(60), start + 40), 3))
                stays = ((rng.choice("xy"), began, middle), ("z", middle, ended), (rng.choice((1, 2)), began, middle))
                made.append(visit(visit_id, rng.choice(ids), *stays, is_open=rng.random() < 0.05))
            save_visits(connection, made)
        yield database, ids, made


@given(data=st.data())
def test_pages_and_totals_hold_exactly_what_overlaps_the_window(crowded, data):
    database, ids, made = crowded
    since = data.draw(st.integers(-5, 110))
    asked = window(since, since + data.draw(st.integers(1, 60)))
    places = st.sampled_from((None, frozenset("x"), frozenset("yz"))), st.sampled_from((None, 1))
    search = data.draw(st.builds(VisitSearch, st.just(asked), st.sampled_from(ids), st.none(), *places))

    def overlaps(each):
        return each.began_s < asked.until_s and (each.ended_s is None or each.ended_s > asked.since_s)

    expected = [
        each
        for each in sorted(made, key=lambda each: (each.began_s, each.visit_id), reverse=True)
        if overlaps(each) and search.person_id in (None, each.person_id)
        if not search.sensors or any(stay.sensor in search.sensors and overlaps(stay) for stay in each.stays)
        if not search.zone_id or any(stay.zone_id == search.zone_id and overlaps(stay) for stay in each.stays)
    ]
    listed, before = [], None
    with database.read() as connection:
        while before or not listed:
            page, before = page_of_visits(connection, search, read_labels(connection), 7, before)
            listed += [each["visit_id"] for each in page] or [None]
    assert listed == ([each.visit_id for each in expected] or [None])
    filters = {"person_id": search.person_id, "sensors": search.sensors, "zone_id": search.zone_id}
    totals = found(database, since, asked.until_s - START_S, **filters).totals
    seconds = sum(max(0, min(each.seen_s, asked.until_s) - max(each.began_s, asked.since_s)) for each in expected)
    assert (totals.visits, totals.seconds) == (len(expected), seconds)
    assert sum(room.seconds for room in totals.rooms) == seconds
