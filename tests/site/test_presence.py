from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthid.domain.events import EventType
from depthid.domain.identity import Identity, State
from depthid.domain.messages import SensorHealth, Snapshot, Status
from depthid.domain.timing import Timing
from depthid.domain.zone import Zone
from depthid.site import Presence

TIMING = Timing(sensor_timeout_s=3, leave_after_s=10, settle_s=2, zone_dwell_s=1)
DESK = Zone(1, "hall", "Desk", ((0, 0), (2, 0), (2, 2), (0, 2)))
STEP_S = 0.25
PEOPLE = ("ada", "bo")


def someone(track, verdict, x_m=-3.0):
    """`verdict` is a person, "unknown" or "pending". The desk lies from x = 0 to 2."""
    state, person_id = (State.KNOWN, verdict) if verdict in PEOPLE else (State(verdict), None)
    return Identity(track, state, person_id, 0.9, 1.0, (0, 0, 1, 1), (0, 0), (x_m, 1.0), 1.7)


class Site:
    def __init__(self):
        self.now_s, self.events = 0.0, []
        self._start()

    def _start(self):
        self.presence = Presence(TIMING)
        self.presence.zones = [DESK]
        self.presence.set_enrolled(PEOPLE)

    def restart(self):
        standing = self.presence.standing()
        self._start()
        self.presence.resume(standing, self.now_s)

    def play(self, seconds, status=Status.UP, **sensors):
        for _ in range(round(seconds / STEP_S)):
            self.now_s += STEP_S
            for name, identities in sensors.items():
                snapshot = Snapshot(name, self.now_s, SensorHealth(status), tuple(identities))
                self.events += self.presence.update(snapshot, self.now_s, self.now_s).events
            self.events += self.presence.tick(self.now_s, "silent")

    def told(self, prefix):
        return [f"{each.type} {each.person_id or ''}".strip() for each in self.events if each.type.startswith(prefix)]


@pytest.fixture
def site():
    return Site()


def test_a_first_name_is_told_at_once_and_a_flickering_verdict_never(site):
    site.play(STEP_S, hall=[someone(1, "ada")])
    told = ["person.identified ada", "person.arrived ada"]
    assert site.told("person") == told
    for verdict in ("unknown", "ada", "bo", "ada") * 3:
        site.play(1.5, hall=[someone(1, verdict)])
    assert site.told("person") == told
    site.play(2.5, hall=[someone(1, "bo")])
    assert site.told("person")[2:] == ["person.retracted ada", "person.identified bo", "person.arrived bo"]


def test_someone_who_is_slow_to_be_named_raises_no_stranger_alert(site):
    site.play(1.5, hall=[someone(1, "unknown")])
    site.play(5, hall=[someone(1, "ada")])
    assert "person.unknown" not in site.told("person")


@pytest.mark.parametrize(("away_s", "x_m", "alerts"), [(2, -3.5, 1), (2, 3.0, 2), (20, -3.0, 2)])
def test_a_stranger_who_comes_back_nearby_is_one_alert(site, away_s, x_m, alerts):
    site.play(3, hall=[someone(1, "unknown")])
    site.play(away_s, hall=[])
    site.play(3, hall=[someone(2, "unknown", x_m)])
    assert site.told("person") == ["person.unknown"] * alerts


def test_a_visit_spans_tracks_and_sensors_and_counts_once(site):
    site.play(2, hall=[someone(1, "ada")], lab=[])
    site.play(8, hall=[], lab=[])
    site.play(1, hall=[], lab=[someone(1, "pending")])
    assert site.presence.occupancy().count == 1
    site.play(2, hall=[someone(2, "ada")], lab=[someone(1, "ada")])
    assert site.presence.occupancy().count == 1
    site.play(11, hall=[], lab=[])
    assert site.told(("person.arrived", "person.left")) == ["person.arrived ada", "person.left ada"]
    assert (site.events[-1].since_s, site.presence.occupancy().count) == (13, 0)


def test_standing_on_a_zones_edge_or_passing_its_corner_does_not_flap(site):
    site.play(2, hall=[someone(1, "ada")])
    site.play(0.5, hall=[someone(1, "ada", 0.5)])
    site.play(1, hall=[someone(1, "ada")])
    assert site.told("zone") == []
    for x_m in (0.1, -0.1) * 4:
        site.play(2, hall=[someone(1, "ada", x_m)])
    assert site.told("zone") == ["zone.entered ada"]
    site.play(2, hall=[someone(1, "ada", -0.5)])
    assert site.told("zone") == ["zone.entered ada", "zone.left ada"]


@pytest.mark.parametrize("is_paused", [False, True])
def test_a_blind_sensor_is_not_an_empty_room(site, is_paused):
    site.play(3, hall=[someone(1, "ada", 1.0)])
    site.play(60, Status.PAUSED, **({"hall": []} if is_paused else {}))
    assert site.told("sensor") == ["sensor.up", "sensor.paused" if is_paused else "sensor.down"]
    assert [each.stale for each in site.presence.identities()] == [True]
    assert site.presence.occupancy().count is site.presence.zone_occupancy(DESK).count is None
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


verdicts = st.lists(st.sampled_from([None, "unknown", "pending", *PEOPLE]), min_size=3, max_size=3).filter(
    lambda each: all(each.count(person) <= 1 for person in PEOPLE)
)
scenes = st.tuples(verdicts, st.sampled_from([-3.0, 1.0]), st.sampled_from([0.25, 1.5, 4]))
corrections = st.tuples(st.integers(0, 2), st.sampled_from([None, *PEOPLE]))


@given(st.lists(st.one_of(scenes, scenes, corrections, st.sampled_from(["restart", "silence"])), max_size=40))
def test_whatever_happens_every_beginning_has_one_end_and_no_name_is_shared(steps):
    site = Site()
    for step in steps:
        match step:
            case "restart":
                site.restart()
            case "silence":
                site.play(5)
            case (number, person_id):
                if track := site.presence.track("hall", number):
                    site.events += site.presence.correct(track, person_id, site.now_s)
            case (each, x_m, seconds):
                site.play(seconds, hall=[someone(track, verdict, x_m) for track, verdict in enumerate(each) if verdict])
        names = [each.identity.person_id for each in site.presence.identities() if each.identity.person_id]
        assert len(names) == len(set(names))
    site.play(11, hall=[])
    assert [each.time_s for each in site.events] == sorted(each.time_s for each in site.events)
    for begins, ends, key in (
        ({EventType.TRACK_STARTED}, {EventType.TRACK_ENDED}, lambda each: each.track),
        ({EventType.PERSON_ARRIVED}, {EventType.PERSON_LEFT}, lambda each: each.person_id),
        ({EventType.ZONE_ENTERED}, {EventType.ZONE_LEFT}, lambda each: (each.track, each.person_id)),
    ):
        open_now = Counter()
        for event in site.events:
            open_now[key(event)] += (event.type in begins) - (event.type in ends)
            assert open_now[key(event)] in (0, 1), event
        assert not open_now.total()
