from contextlib import closing
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from depthid.bundle.model import Bundle
from depthid.cli.demo import enrol_demo_people
from depthid.cli.demo_home import ASSETS, DAYS, furnish, read_index
from depthid.domain.plan import Plan
from depthid.domain.timing import Timing
from depthid.people.gallery import load_named_gallery
from depthid.pipeline.stages import Pipeline
from depthid.site import Site
from depthid.sources.recordings.recording import open_recording
from depthid.store import people, sensors, visits
from depthid.store.database import Database


@pytest.mark.parametrize("hour", [0, 14])
def test_the_made_up_week_is_placed_and_lies_in_the_past(tmp_path, hour):
    now = datetime(2026, 3, 29, hour, 5, tzinfo=ZoneInfo("Europe/Warsaw"))
    with closing(Database(tmp_path)) as database:
        with database.write() as connection:
            ada = people.add_person(connection, "Ada", 0)
        furnish(tmp_path, now)
        with database.read() as connection:
            latest = visits.latest_visit(connection, ada.person_id)
            count = connection.execute("SELECT count(*) FROM visits").fetchone()[0]
            placed = sensors.plan_of(sensors.read_sensors(connection), ()).placements
    assert (set(placed), count > 3 * DAYS) == ({"hall", "lounge", "kitchen"}, True)
    assert now.timestamp() - 86400 < latest.ended_s < now.timestamp()
    in_rooms_s = sum(stay.ended_s - stay.began_s for stay in latest.stays if stay.sensor)
    assert in_rooms_s == pytest.approx(latest.ended_s - latest.began_s, abs=0.1)


@pytest.mark.slow
def test_each_of_the_demos_four_people_makes_one_visit_across_the_rooms(tmp_path):
    bundle, index, site = Bundle(None), read_index(), Site(Timing())
    enrol_demo_people(tmp_path, bundle)
    gallery, names = load_named_gallery(tmp_path, bundle)
    site.plan = Plan({name: sensor.placement for name, sensor in index.sensors.items()})
    pipelines = [Pipeline(bundle, gallery, site=site, sensor=name) for name in index.sensors]
    events = []
    for frames in zip(*(open_recording(ASSETS / each.recording) for each in index.sensors.values()), strict=True):
        events += [
            event for pipeline, frame in zip(pipelines, frames, strict=True) for event in pipeline.step(frame).events
        ]
    assert not any(subject.tracks for subject in site.subjects()), "the loop must end in an empty home"
    events += [event for pipeline in pipelines for event in pipeline.finish()]
    made, _ = site.take_visits()
    assert sorted(names.get(visit.person_id, visit.state) for visit in made) == ["Ada", "Bo", "Cy", "unknown"]
    assert all({"hall", "lounge"} <= {stay.sensor for stay in visit.stays} for visit in made)
    assert sum(event.type == "person.unknown" for event in events) == 1
