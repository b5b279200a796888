"""`python -m tests.store.make_fixture` saves a small database of today's format. Run it once for each new migration."""

import shutil
import tempfile
from datetime import date, time
from pathlib import Path

import msgspec
import numpy as np

from depthid.domain.alert import Alert, AlertConcern
from depthid.domain.events import Event, EventType
from depthid.domain.identity import State
from depthid.domain.rule import Day, Rule, WeeklySchedule, When
from depthid.domain.visits import SavedPart, Stay, Visit
from depthid.store import (
    alerts,
    audit,
    calibration,
    events,
    people,
    profiles,
    rules,
    samples,
    sensors,
    tokens,
    visits,
    zones,
)
from depthid.store.database import Database
from tests.support.figures import ADA, BO, patches_of, stand

FIXTURES = Path(__file__).parent / "fixtures"
BUNDLE_ID = "0123456789abcdef"
NOW_S = 1_800_000_000.0
FIGURES = {"Bo": BO, "Zoë O'Neil": ADA}
TEMPLATES = np.array([[0.6, 0.8, 0.0]], np.float32)
TRIANGLE = ((0.0, 0.0), (1.0, 0.0), (0.5, 1.0))
NIGHTS = WeeklySchedule((Day.SAT, Day.SUN), time(22), time(6))
PROFILE = profiles.StoredProfile("residents", "Room 4", date(2026, 12, 1))


def fill(connection):
    zone = zones.save_zone(connection, None, "hall", "Door", TRIANGLE)
    sensors.save_sensor(connection, sensors.StoredSensor("hall", paused=True, ignored=(TRIANGLE,)))
    tokens.add_token(connection, tokens.Token("wall display", tokens.Role.ADMIN, NOW_S))
    calibration.save_calibration(connection, calibration.Calibration(BUNDLE_ID, 0.85, 0.01, 2, NOW_S))
    for track, (name, figure) in enumerate(FIGURES.items(), 1):
        person_id = people.add_person(connection, name, NOW_S).person_id
        patches = patches_of(stand(figure, seconds=0.4))
        sample_id = samples.add_sample(connection, person_id, samples.pack_patches(patches), 3, NOW_S, "hall")
        samples.save_templates(connection, sample_id, BUNDLE_ID, TEMPLATES)
        audit.record(connection, audit.LOCAL, "person.enrol", person_id)
        entered = Event(EventType.ZONE_ENTERED, NOW_S + track, "hall", track, person_id, zone.zone_id, 0.9)
        events.append_events(connection, [entered], BUNDLE_ID)
    events.save_standing(connection, [SavedPart(person_id, msgspec.json.encode(entered))])
    fill_since_format_3(connection, person_id, zone.zone_id)


def fill_since_format_3(connection, person_id, zone_id):
    profiles.save_profile(connection, person_id, PROFILE)
    stays = (Stay("hall", None, NOW_S, NOW_S + 9), Stay(None, zone_id, NOW_S + 2, NOW_S + 5))
    visit = Visit(1, State.KNOWN, person_id, NOW_S, NOW_S + 9, NOW_S + 9, stays, (("hall", 2),))
    visits.save_visits(connection, [visit])
    rule = Rule(0, When.ENTERS, person_id, zone_id=zone_id, schedule=NIGHTS)
    rule_id = rules.save_rule(connection, rules.StoredRule(rule, "At the door", True, 60, False))
    rules.add_recipient(connection, rule_id, "JSON", "json://127.0.0.1:9000/hook")
    alert = Alert(rule_id, When.ENTERS, NOW_S + 2, NOW_S + 2, AlertConcern(person_id, 1, "hall", 2, zone_id))
    alerts.acknowledge(connection, alerts.add_alert(connection, alert, NOW_S + 2), "wall display", NOW_S + 30)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        with Database(Path(scratch)) as database, database.write() as connection:
            fill(connection)
            version = connection.execute("PRAGMA user_version").fetchone()[0]
        print(shutil.copyfile(database.path, FIXTURES / f"format-{version}.db"))
