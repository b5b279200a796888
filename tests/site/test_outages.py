from collections import Counter
from dataclasses import replace

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthid.domain.events import Event, EventType
from depthid.domain.identity import Reason
from depthid.domain.messages import Status
from depthid.domain.visits import SavedPart
from tests.site.rehearsal import DESK, PEOPLE, PLACED, UNIX_S, Rehearsal, fitting, someone

AT_DESK = (1.0, 1.0)
ALARMING = ("person.retracted", "person.unknown", "person.left")


@pytest.fixture
def site():
    return Rehearsal()


@pytest.mark.parametrize("is_paused", [False, True])
def test_a_blind_sensor_is_not_an_empty_room(site, is_paused):
    site.play(3, hall=[someone(1, "ada", AT_DESK)])
    site.play(60, Status.PAUSED, **({"hall": []} if is_paused else {}))
    assert site.told("sensor") == ["sensor.up", "sensor.paused" if is_paused else "sensor.down"]
    assert [each.stale for each in site.site.identities()] == [True]
    assert site.site.occupancy().count is site.site.zone_occupancy(DESK).count is None
    assert site.told("person.left") == []


def test_someone_seen_elsewhere_is_not_held_by_a_dead_sensor(site):
    site.play(1, hall=[someone(1, "ada")], lab=[])
    site.play(6, lab=[someone(1, "ada")])
    site.play(11, lab=[])
    assert site.told("person.left") == ["person.left ada"]


def test_a_silence_too_short_to_be_down_is_a_gap(site):
    site.play(1, hall=[])
    site.play(2)
    site.play(1, hall=[])
    assert [(each.type, each.since_s) for each in site.events] == [("sensor.up", None), ("gap", 1)]


@pytest.mark.parametrize("silent_s", [0.5, 2, 8])
@pytest.mark.parametrize("new_track", [0, 100], ids=["identity", "capture"])
def test_a_workers_restart_is_neither_an_intruder_nor_a_departure(site, silent_s, new_track):
    site.play(3, hall=[someone(1, "ada", AT_DESK), someone(2, "unknown")])
    site.events.clear()
    site.play(silent_s)
    site.play(5, hall=[someone(1 + new_track, "pending", AT_DESK), someone(2 + new_track, "pending")])
    site.play(15, hall=[someone(1 + new_track, "pending", AT_DESK), someone(2 + new_track, "unknown")])
    assert (site.told(ALARMING), list(site.names().values())) == ([], ["ada", "unknown"])


def test_a_new_identity_worker_that_sees_ada_only_seated_does_not_outweigh_her_walk_in(site):
    def seated(evidence_s):
        likelihoods = replace(fitting("unknown"), evidence_s=evidence_s, shortfall=Reason.POSTURE)
        return someone(1, "pending", likelihoods=likelihoods)

    site.play(3, hall=[someone(1, "ada")])
    site.play(1, hall=[seated(0.1)])
    site.play(60, hall=[seated(1.6)])
    assert (site.told(ALARMING), site.names()) == ([], {("hall", 1): "ada"})
    site.play(3, hall=[someone(1, "bo")])
    assert site.names() == {("hall", 1): "bo"}


def test_a_new_identity_worker_ends_no_hidden_track_and_a_late_old_one_starts_none(site):
    site.play(3, hall=[someone(1, "ada")])
    site.send("hall", [], hidden=(1,))
    site.play(1, hall=[someone(1, "pending")])
    site.play(0.25, hall=[])
    site.send("hall", [someone(1, "ada")], late_s=0.133)
    assert site.told("track") == ["track.started", "track.ended ada"]


def test_after_a_crash_a_stay_ends_at_the_last_sighting(site):
    site.play(11.25, hall=[someone(1, "ada", AT_DESK)])
    site.restart(down_s=26)
    assert site.site.occupancy().count is None
    site.play(11, hall=[])
    assert (site.last("zone.left").since_s, site.history()) == (11.25, [("ada", 0.25, 11.25)])
    assert site.stays() == [("hall", 0.25, 11.25), (DESK.zone_id, 0.25, 11.25)]


def test_a_visit_outlasts_a_crash_but_its_stays_leave_the_blind_time_out(site):
    site.play(5, hall=[someone(1, "ada")])
    site.events.clear()
    site.restart(down_s=60)
    site.play(5, hall=[someone(1, "pending")])
    assert (site.events, site.history()) == ([], [("ada", 0.25, None)])
    assert site.stays() == [("hall", 0.25, 5.0), ("hall", 65.25, None)]


def test_each_saved_part_mentions_only_the_person_whose_erasure_deletes_it(site):
    site.play(3, hall=[someone(1, "ada", AT_DESK, looks="tall")])
    site.correct("hall", 1, "bo")
    parts = site.site.save(UNIX_S)
    for part in parts:
        assert {each for each in PEOPLE if f'"{each}"'.encode() in part.data} == {part.person_id} - {None}
    site.restart(parts=[part for part in parts if part.person_id != "bo"])
    site.play(3, hall=[someone(1, "unknown")])
    assert (site.names(), site.told("track")) == ({("hall", 1): "unknown"}, ["track.started"])


def test_the_standing_events_of_a_format_2_database_resume(site):
    def standing(type_, track=None, person_id=None, **fields):
        event = msgspec.to_builtins(Event(type_, UNIX_S - 30, "hall", track, person_id, **fields))
        del event["subject"]
        return SavedPart(person_id, msgspec.json.encode(event))

    parts = [standing(type_, 1, "ada") for type_ in (EventType.TRACK_STARTED, EventType.PERSON_IDENTIFIED)]
    parts += [standing(EventType.ZONE_ENTERED, 1, "ada", zone_id=DESK.zone_id)]
    parts += [standing(EventType.TRACK_STARTED, 2), standing(EventType.PERSON_UNKNOWN, 2)]
    parts += [standing(EventType.PERSON_RETRACTED, 2, "bo"), standing(EventType.SENSOR_UP)]
    parts += [standing(EventType.PERSON_ARRIVED, 1, "ada"), standing(EventType.PERSON_ARRIVED, 0, "bo")]
    site.restart(parts=parts)
    assert (site.site.saved_statuses(), site.site.occupancy().person_ids) == ({"hall": Status.UP}, ("ada", "bo"))
    site.play(5, hall=[someone(1, "pending", AT_DESK), someone(2, "bo")])
    assert (site.events, site.names()) == ([], {("hall", 1): "ada", ("hall", 2): "unknown"})
    site.play(11, hall=[])
    assert site.told(("zone", "person")) == ["zone.left ada", "person.left bo", "person.left ada"]


sights = st.tuples(
    st.sampled_from(["unknown", "pending", *PEOPLE]),
    st.sampled_from([(-3.0, 1.0), AT_DESK, (1.4, 1.0), (0.0, 3.0)]),
    st.sampled_from([False, False, True]),
    st.integers(0, 1),
)
views = st.dictionaries(st.integers(0, 2), sights)
scenes = st.tuples(st.dictionaries(st.sampled_from(["hall", "lounge"]), views), st.sampled_from([0.25, 1.5, 4]))
corrections = st.tuples(st.sampled_from(["hall", "lounge"]), st.integers(0, 2), st.sampled_from([None, *PEOPLE]))


@given(st.lists(st.one_of(scenes, scenes, corrections, st.just("restart")), max_size=20))
def test_whatever_happens_every_beginning_has_one_end_and_no_name_is_shared(steps):
    home = Rehearsal(PLACED)
    for step in steps:
        match step:
            case "restart":
                home.restart(down_s=1)
            case (sensor, number, person_id):
                home.correct(sensor, number, person_id)
            case (sensors, seconds):
                seen = {
                    name: [someone(n, who, at, hidden=hid, breaks=breaks) for n, (who, at, hid, breaks) in view.items()]
                    for name, view in sensors.items()
                }
                home.play(seconds, **seen)
        tracks = [each for each in home.site.identities() if not each.stale and not each.identity.hidden]
        bearers = {(each.identity.person_id, each.subject_id) for each in tracks if each.identity.person_id}
        assert len(bearers) == len({person_id for person_id, _ in bearers})
        told = [each.person_id for each in home.site.subjects() if each.person_id and not each.hidden]
        assert len(told) == len(set(told))
    home.play(12, step_s=1, hall=[], lounge=[])
    assert [each.time_s for each in home.events] == sorted(each.time_s for each in home.events)
    for begins, ends, key in (
        (EventType.TRACK_STARTED, EventType.TRACK_ENDED, lambda each: (each.sensor, each.track)),
        (EventType.PERSON_ARRIVED, EventType.PERSON_LEFT, lambda each: each.person_id),
        (EventType.ZONE_ENTERED, EventType.ZONE_LEFT, lambda each: (each.sensor, each.track, each.person_id)),
    ):
        open_now = Counter()
        for event in home.events:
            open_now[key(event)] += (event.type is begins) - (event.type is ends)
            assert open_now[key(event)] in (0, 1), event
        assert not open_now.total()
    for visit in home.visits.values():
        assert all(visit.began_s <= stay.began_s <= stay.ended_s <= visit.ended_s for stay in visit.stays), visit
        assert visit.began_s <= visit.ended_s
