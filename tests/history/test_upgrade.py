"""The events in a database of format 2, as that release wrote them, give visits and blind time."""

import json
import sqlite3
from contextlib import closing

import pytest

from depthid.store import erasures, zones
from depthid.store.database import APPLICATION_ID, DATABASE_FILE, MIGRATIONS, Database
from tests.history.made_up import START_S, found, outline, span


def event(type_, at, track=None, who=None, sensor="hall", since=None, zone=None, reason=None, mistaken=False):
    times_ms = (None if each is None else round(1000 * (START_S + each)) for each in (at, since))
    return type_, *times_ms, sensor, track, who, zone, reason, mistaken


def walk(track, who, began, named, seen, sensor="hall", arrives=True):
    return [
        event("track.started", began, track, None, sensor),
        event("person.identified", named, track, who, sensor),
        *([event("person.arrived", named, track, who, sensor)] if arrives else []),
        event("track.ended", seen + 1, track, who, sensor, since=seen),
    ]


@pytest.fixture
def upgrade(tmp_path):
    opened = []

    def run(events, standing=()):
        with closing(sqlite3.connect(tmp_path / DATABASE_FILE)) as old, old:
            for script in sorted(MIGRATIONS.glob("*.sql"))[:2]:
                old.executescript(script.read_text("utf-8"))
            old.executescript(f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 2")
            old.executemany("INSERT INTO people VALUES (?1, ?1, lower(?1), 0)", [("Ada",), ("Bo",)])
            old.execute("INSERT INTO zones VALUES (7, 'hall', 'Door', '[[0,0],[1,0],[0,1]]', 1)")
            old.executemany(
                "INSERT INTO events (type, time_ms, since_ms, sensor, track, person_id, zone_id, reason, mistaken)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                sorted(events, key=lambda row: row[1]),
            )
            old.executemany(
                "INSERT INTO standing VALUES (NULL, ?)", [(json.dumps(each).encode(),) for each in standing]
            )
        opened.append(Database(tmp_path))
        return opened[0]

    yield run
    opened[0].close()


def test_a_visit_begins_with_its_first_track_and_spans_breaks_and_sensors(upgrade):
    database = upgrade(
        [
            *walk(1, "Ada", 0, 60, 100),
            *walk(2, "Ada", 104, 105, 130, arrives=False),
            *walk(3, "Ada", 120, 121, 200, "lab", arrives=False),
            event("person.left", 211, 3, "Ada", "lab", since=200),
            *walk(4, "Ada", 500, 501, 510),
            *walk(5, "Bo", 50, 51, 70),
        ]
    )
    assert outline(found(database)) == [
        ("Ada", 0, 200, {"hall": 126, "lab": 70}),
        ("Bo", 50, 70, {"hall": 20}),
        ("Ada", 500, 510, {"hall": 10}),
    ]


def test_a_stay_that_a_crash_cut_short_ends_at_the_last_sighting_and_the_outage_is_kept(upgrade):
    database = upgrade(
        [
            event("sensor.up", -5),
            *walk(1, "Ada", 0, 1, 13)[:-1],
            event("zone.entered", 2, 1, "Ada", zone=7),
            event("gap", 38, sensor=None, since=13, reason="restart"),
            event("zone.left", 39, 1, "Ada", zone=7, since=13),
            event("track.ended", 39, 1, "Ada", zone=7, since=13),
            event("sensor.down", 53, since=50),
            event("sensor.paused", 60, since=50),
            event("sensor.up", 70),
            event("sensor.paused", 80, since=80),
        ]
    )
    visits = found(database, since=-10)
    assert outline(visits) == [("Ada", 0, 13, {"hall": 13, "Door": 11})]
    assert [(each.sensor, each.reason, *span(each)) for each in visits.blind[::-1]] == [
        (None, "no_history", -10, -5),
        (None, "restart", 13, 38),
        ("hall", "down", 50, 60),
        ("hall", "paused", 60, 70),
        ("hall", "paused", 80, None),
    ]


def test_lost_names_swaps_corrections_and_strangers(upgrade):
    database = upgrade(
        [
            *walk(1, "Ada", 0, 1, 0)[:-1],
            event("person.retracted", 20, 1, "Ada"),
            event("person.unknown", 20, 1),
            event("track.ended", 31, 1, since=30),
            *walk(2, "Ada", 100, 101, 0)[:-1],
            event("person.retracted", 110, 2, "Ada"),
            event("person.identified", 110, 2, "Bo"),
            event("track.ended", 121, 2, "Bo", since=120),
            event("track.started", 200, 3),
            event("person.identified", 201, 3, "Ada", mistaken=True),
            event("track.ended", 211, 3, "Bo", since=210, reason="corrected"),
            event("track.started", 300, 4),
            event("track.ended", 302, 4, since=301),
        ]
    )
    assert [each[:3] for each in outline(found(database))] == [
        ("Ada", 0, 20),
        ("unknown", 20, 30),
        ("Ada", 100, 110),
        ("Bo", 110, 120),
        ("Bo", 200, 210),
        ("pending", 300, 301),
    ]
    with database.write() as connection:
        erasures.begin_erasure(connection, "Ada")
    assert [each[0] for each in outline(found(database))] == ["Bo", "Bo", "pending"]


def test_someone_who_was_in_view_at_the_upgrade_is_there_until_the_last_save(upgrade):
    saved = {"type": "track.started", "time_s": START_S + 90.5, "sensor": "hall", "track": 1}
    visits = found(upgrade(walk(1, "Ada", 0, 1, 0)[:-1], [saved]), is_serving=False)
    assert outline(visits) == [("Ada", 0, 90.5, {"hall": 90.5})]
    assert [(each.reason, *span(each)) for each in visits.blind] == [("stopped", 90.5, None)]


def test_zones_keep_their_sensors_and_ids(upgrade):
    with upgrade([]).write() as connection:
        assert [(zone.zone_id, zone.sensor) for zone in zones.list_zones(connection, removed=True)] == [(7, "hall")]
        assert zones.save_zone(connection, None, None, "Table", ((0, 0), (1, 0), (0, 1))).zone_id == 8
