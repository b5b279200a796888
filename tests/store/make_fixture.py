"""`python -m tests.store.make_fixture` saves a small database of today's format. Run it once for each new migration."""

import shutil
import tempfile
from pathlib import Path

import msgspec
import numpy as np

from depthid.domain.events import Event, EventType
from depthid.domain.visits import SavedPart
from depthid.store import audit, calibration, events, people, samples, sensors, tokens, zones
from depthid.store.database import Database
from tests.support.figures import ADA, BO, patches_of, stand

FIXTURES = Path(__file__).parent / "fixtures"
BUNDLE_ID = "0123456789abcdef"
NOW_S = 1_800_000_000.0
FIGURES = {"Bo": BO, "Zoë O'Neil": ADA}
TEMPLATES = np.array([[0.6, 0.8, 0.0]], np.float32)
TRIANGLE = ((0.0, 0.0), (1.0, 0.0), (0.5, 1.0))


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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        with Database(Path(scratch)) as database, database.write() as connection:
            fill(connection)
            version = connection.execute("PRAGMA user_version").fetchone()[0]
        print(shutil.copyfile(database.path, FIXTURES / f"format-{version}.db"))
