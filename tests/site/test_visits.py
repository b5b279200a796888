from dataclasses import replace

import pytest

from depthid.domain.messages import Status
from depthid.domain.observation import Posture
from depthid.domain.plan import Plan
from depthid.domain.zone import Zone
from depthid.site import visits
from tests.site.rehearsal import DESK, PLACED, Rehearsal, Walking, someone

AT_DESK = (1.0, 1.0)
DOORWAY = Zone(2, "hall", "Door", ((0, 4), (0.8, 4), (0.8, 4.8), (0, 4.8)))
RUG = Zone(3, None, "Rug", ((-1, 1), (1, 1), (1, 5), (-1, 5)))


@pytest.fixture
def site():
    return Rehearsal()


def test_a_visit_begins_when_someone_is_first_seen_and_not_when_they_are_named(site):
    site.play(60, hall=[someone(1, "pending", AT_DESK)])
    site.play(5, hall=[someone(1, "ada", AT_DESK)])
    site.play(11, hall=[])
    assert (site.last("person.arrived").since_s, site.history()) == (0.25, [("ada", 0.25, 65.0)])
    assert site.stays() == [("hall", 0.25, 65.0), (DESK.zone_id, 0.25, 65.0)]


def test_a_visit_spans_tracks_and_sensors_and_counts_once(site):
    site.play(2, hall=[someone(1, "ada")], lab=[])
    site.play(8, hall=[], lab=[])
    site.play(1, hall=[], lab=[someone(1, "pending")])
    assert site.site.occupancy().count == 1
    site.play(2, hall=[someone(2, "ada")], lab=[someone(1, "ada")])
    assert site.site.occupancy().count == 1
    site.play(11, hall=[], lab=[])
    assert site.told(("person.arrived", "person.left")) == ["person.arrived ada", "person.left ada"]
    assert (site.events[-1].since_s, site.site.occupancy().count) == (13, 0)
    assert site.history() == [("ada", 0.25, 13.0)]


def test_a_stay_goes_on_across_a_broken_track(site):
    site.play(5, hall=[someone(1, "ada", AT_DESK)])
    site.play(2, hall=[])
    site.play(5, hall=[someone(2, "ada", AT_DESK)])
    assert site.site.subjects()[0].zones_since_s == {DESK.zone_id: 0.25}
    site.play(11, hall=[])
    assert site.stays() == [("hall", 0.25, 12.0), (DESK.zone_id, 0.25, 12.0)]


def test_a_stranger_is_announced_with_their_zone(site):
    site.play(3, hall=[someone(1, "unknown", AT_DESK)])
    assert site.last("person.unknown").zone_id == DESK.zone_id


def test_standing_on_a_zones_edge_or_passing_its_corner_does_not_flap(site):
    site.play(2, hall=[someone(1, "ada")])
    site.play(0.5, hall=[someone(1, "ada", (0.5, 1))])
    site.play(1, hall=[someone(1, "ada")])
    assert site.told("zone") == []
    for x_m in (0.1, -0.1) * 4:
        site.play(2, hall=[someone(1, "ada", (x_m, 1))])
    assert site.told("zone") == ["zone.entered ada"]
    site.play(2, hall=[someone(1, "ada", (-0.5, 1))])
    assert site.told("zone") == ["zone.entered ada", "zone.left ada"]


@pytest.mark.parametrize("step_s", [0.1, 1.0])
@pytest.mark.parametrize(("from_y_m", "to_y_m"), [(2.0, 6.5), (1.0, 4.5), (4.6, 1.0)])
def test_a_narrow_doorway_records_all_sixteen_who_walk_through(step_s, from_y_m, to_y_m):
    site = Rehearsal(Plan(zones=[DOORWAY]))
    for number in range(16):
        x_m = 0.1 + 0.04 * number
        walker = someone(number, "pending", (x_m, from_y_m))
        site.play(step_s, step_s=step_s, hall=[walker])
        site.play(3, step_s=step_s, hall=[Walking(walker, (x_m, to_y_m))])
        site.play(1, step_s=step_s, hall=[])
    assert site.told("zone") == ["zone.entered", "zone.left"] * 16


def test_a_step_into_a_doorway_and_back_is_no_passage():
    site = Rehearsal(Plan(zones=[DOORWAY]))
    site.play(2, hall=[Walking(someone(1, "ada", (0.4, 2)), (0.4, 4.2))])
    site.play(2, hall=[Walking(someone(1, "ada", (0.4, 4.2)), (0.4, 2))])
    assert site.told("zone") == []


def test_a_zone_of_the_plan_spans_sensors_and_is_blind_only_with_those():
    home = Rehearsal(replace(PLACED, zones=[RUG]))
    home.play(2, hall=[Walking(someone(1, "ada", (0, 1)), (0, 3))], lounge=[], bedroom=[])
    home.play(1, hall=[someone(1, "ada", (0, 3))], lounge=[someone(1, "pending", (0, 3))], bedroom=[])
    home.play(4, hall=[], lounge=[Walking(someone(1, "pending", (0, 3)), (0, 4.5))])
    assert (home.told("zone"), home.site.zone_occupancy(RUG).count) == (["zone.entered ada"], 1)
    assert sorted(home.stays(), key=str) == [("hall", 0.25, 3.0), ("lounge", 3.0, None), (RUG.zone_id, 0.25, None)]
    home.send("hall", [], Status.PAUSED)
    assert home.site.zone_occupancy(RUG).count is None


def test_going_down_and_getting_up_are_told_once_each(site):
    def hold(seconds, posture):
        site.play(seconds, hall=[someone(1, "ada", AT_DESK, posture=posture)])

    for seconds, posture in [(2, Posture.STANDING), (0.5, Posture.ON_FLOOR), (1.5, Posture.STANDING)]:
        hold(seconds, posture)
    for seconds, posture in [(3, Posture.ON_FLOOR), (0.5, Posture.SITTING), (1, Posture.ON_FLOOR), (5, None)]:
        hold(seconds, posture)
    site.restart()
    hold(2, Posture.ON_FLOOR)
    assert site.site.subjects()[0].on_floor_since_s == 4.25
    hold(3, Posture.STANDING)
    assert site.told(("person.on_floor", "person.got_up")) == ["person.on_floor ada", "person.got_up ada"]
    assert (site.last("person.on_floor").zone_id, site.last("person.got_up").since_s) == (DESK.zone_id, 15.75)


def test_an_endless_visit_is_written_in_bounded_parts(site, monkeypatch):
    monkeypatch.setattr(visits, "MAX_ENTRIES", 10)
    for _ in range(30):
        site.play(2, hall=[someone(1, "ada", AT_DESK)])
        site.play(2, hall=[someone(1, "ada")])
    site.play(11, hall=[])
    parts = site.history()
    assert [ended_s for _, _, ended_s in parts] == [began_s for _, began_s, _ in parts[1:]] + [120]
    assert max(len(visit.stays) for visit in site.visits.values()) <= 11
    assert site.told(("person.arrived", "person.left")) == ["person.arrived ada", "person.left ada"]


def test_a_stranger_who_hurries_through_a_door_is_announced_with_it():
    site = Rehearsal(Plan(zones=[DOORWAY]))
    site.play(1.5, hall=[Walking(someone(1, "unknown", (0.4, 3)), (0.4, 5.5))])
    site.play(11, hall=[])
    assert (site.told("person"), site.last("person.unknown").zone_id) == (["person.unknown"], DOORWAY.zone_id)
    assert site.history() == [("unknown", 0.25, 1.5)]
