"""Every database format that was ever released must keep opening whole. Never change a released fixture."""

import json
import shutil

import numpy as np
import pytest

from depthid.people.gallery import load_gallery
from depthid.recognition.sample import embed_sample
from depthid.recognition.scoring import Scorer
from depthid.store import (
    alerts,
    audit,
    calibration,
    events,
    history,
    people,
    profiles,
    rules,
    samples,
    sensors,
    tokens,
    visits,
    zones,
)
from depthid.store.database import DATABASE_FILE, MIGRATIONS, Database
from tests.store.make_fixture import BUNDLE_ID, FIGURES, FIXTURES, NIGHTS, NOW_S, PROFILE, TRIANGLE
from tests.support.figures import patches_of, stand
from tests.support.stand_in import THRESHOLD, make_stand_in


@pytest.fixture(params=sorted(FIXTURES.glob("*.db")), ids=lambda path: path.stem)
def database(request, tmp_path):
    shutil.copyfile(request.param, tmp_path / DATABASE_FILE)
    with Database(tmp_path) as opened:
        yield opened


def schema(database):
    with database.read() as connection:
        return {tuple(row) for row in connection.execute("SELECT name, sql FROM sqlite_schema")}


def test_todays_format_has_a_fixture():
    assert (FIXTURES / f"format-{len(list(MIGRATIONS.glob('*.sql')))}.db").exists()


def test_it_ends_up_like_a_new_database(database, tmp_path):
    with Database(tmp_path / "new") as new:
        assert schema(database) == schema(new), "a released migration was edited; add a new one instead"


def test_everything_in_it_can_be_read(database):
    with database.read() as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
        assert [person.name for person in people.list_people(connection)] == list(FIGURES)
        assert people.find_person(connection, "ZOE\u0308 O'NEIL")
        assert [(each.sensor, each.frames) for each in samples.list_samples(connection)] == [("hall", 3)] * 2
        assert calibration.read_calibration(connection, BUNDLE_ID).threshold == 0.85
        assert [(zone.name, zone.polygon_xy_m) for zone in zones.list_zones(connection)] == [("Door", TRIANGLE)]
        assert sensors.read_sensors(connection)["hall"].ignored == (TRIANGLE,)
        assert [token.name for token in tokens.list_tokens(connection)] == ["wall display"]
        assert {entry.person for entry in audit.read_audit(connection)} == set(FIGURES)
        stored = history.events_after(connection, 0, 10)
        assert [(each.person, each.zone) for each in stored] == [(name, "Door") for name in FIGURES]
        assert [json.loads(part.data)["time_s"] for part in events.read_standing(connection)] == [NOW_S + 2]


@pytest.mark.parametrize("database", sorted(FIXTURES.glob("*.db"))[1:], indirect=True, ids=lambda path: path.stem)
def test_what_came_with_format_3_can_be_read(database):
    with database.read() as connection:
        zoe = people.find_person(connection, "Zoë O'Neil").person_id
        assert profiles.read_profiles(connection) == {zoe: PROFILE}
        assert [stay.ended_s - stay.began_s for stay in visits.latest_visit(connection, zoe).stays] == [9, 3]
        [stored] = rules.read_rules(connection).values()
        assert (stored.name, stored.rule.person_id, stored.rule.schedule) == ("At the door", zoe, NIGHTS)
        assert rules.recipient_url(connection, 1) == "json://127.0.0.1:9000/hook"
        assert [each.acknowledged_by for each in alerts.alerts_about(connection, zoe)] == ["wall display"]


def test_its_people_are_recognised_by_a_later_model(database, tmp_path):
    bundle = make_stand_in(tmp_path / "bundle")
    scorer = Scorer(load_gallery(database, bundle), bundle.manifest)
    runs = [patches_of(stand(figure, 0.4, at=(0.4, 3))) for figure in FIGURES.values()]
    probes = [embed_sample(bundle, run).probe(bundle.manifest) for run in runs]
    np.testing.assert_array_equal(scorer.score(probes) > THRESHOLD, np.eye(2, dtype=bool))
