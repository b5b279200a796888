"""Rules, judged on what the real site makes of snapshots, and tried again on the history that it leaves."""

from dataclasses import replace
from datetime import UTC, time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from depthid.domain.events import Event, EventType
from depthid.domain.messages import Status
from depthid.domain.observation import Posture
from depthid.domain.rule import Rule, WeeklySchedule, When
from depthid.site.alerts.bridging import REGAIN_S
from depthid.site.alerts.judge import judge
from depthid.site.alerts.moment import Household, Moment
from depthid.site.alerts.replay import EVENT_TYPES, replay
from tests.site.rehearsal import DESK, Rehearsal, Walking, someone

AT_DESK, AWAY = (1.0, 1.0), (-3.0, 1.0)
HOUSEHOLD = Household(time_zone=UTC, groups={"ada": "residents", "bo": "staff"})
SECOND_MINUTE = WeeklySchedule(start=time(0, 1), end=time(0, 2))


class Watched(Rehearsal):
    def __init__(self, when, **terms):
        super().__init__()
        self.rule, self.household = Rule(1, when, **terms), HOUSEHOLD
        self.alerts, self._notes, self._judged = [], {}, 0

    def record(self, with_progress=False):
        super().record(with_progress=True)
        statuses = {name: sensor.health.status for name, sensor in self.site.sensors.items()}
        moment = Moment.of(self.now_s, self.site.subjects(), self.events[self._judged :], statuses)
        alerts, self._notes = judge(self.rule, self._notes, moment, self.household)
        self.alerts += alerts
        self._judged = len(self.events)

    def raised(self):
        return [(alert.concern.person_id, alert.time_s) for alert in self.alerts]

    def replayed(self):
        events = [event for event in self.events if event.type in EVENT_TYPES]
        return replay(self.rule, self.household, (0, self.now_s), list(self.visits.values()), events, [])

    def assert_replay_agrees(self):
        replayed = self.replayed()
        assert [each.concern.person_id for each in replayed] == [each.concern.person_id for each in self.alerts]
        assert [each.time_s for each in replayed] == pytest.approx([each.time_s for each in self.alerts], abs=2.5)


def down(track, who, at=AWAY):
    return someone(track, who, at, posture=Posture.ON_FLOOR)


def up(track, who, at=AWAY):
    return someone(track, who, at, posture=Posture.STANDING)


def test_a_stranger_raises_one_alert_however_long_they_stay_and_a_resident_none():
    site = Watched(When.STRANGER)
    site.play(5, hall=[someone(1, "ada", AT_DESK), someone(2, "pending", (4, 4))])
    site.play(30, hall=[someone(1, "ada", AT_DESK), someone(3, "unknown")])
    assert site.raised() == [(None, site.last("person.unknown").time_s)]
    assert site.alerts[0].concern.track == 3
    site.assert_replay_agrees()


def test_a_stranger_who_was_found_again_just_before_a_long_outage_raises_no_second_alert():
    site = Watched(When.STRANGER, quiet_s=0)
    site.play(5, hall=[someone(1, "unknown", looks="other")])
    site.play(3, hall=[])
    last_judged = site._notes
    site.play(3, hall=[someone(2, "unknown", looks="other")])
    site.restart(down_s=25)
    site._notes = last_judged  # the kill came between the site's commit and the judge's
    site.play(10, hall=[someone(2, "unknown", looks="other")])
    assert (len(site.alerts), len(site.told("person.unknown"))) == (1, 1)


def test_a_stranger_who_is_named_within_the_rules_time_raises_none():
    site = Watched(When.STRANGER, for_s=10)
    site.play(6, hall=[someone(1, "unknown")])
    site.play(20, hall=[someone(1, "ada")])
    assert site.told("person.unknown")
    assert site.alerts == site.replayed() == []


def test_a_stranger_counts_only_in_the_rules_zone():
    site = Watched(When.STRANGER, zone_id=DESK.zone_id)
    site.play(10, hall=[someone(1, "unknown")])
    assert site.alerts == []
    site.play(4, hall=[Walking(someone(1, "unknown"), AT_DESK)])
    site.play(4, hall=[someone(1, "unknown", AT_DESK)])
    assert [alert.concern.zone_id for alert in site.alerts] == [DESK.zone_id]
    site.assert_replay_agrees()


def test_a_stranger_who_came_and_went_unjudged_is_raised_from_the_event():
    site = Rehearsal()
    site.play(4, hall=[someone(1, "unknown")])
    site.play(20, hall=[])
    moment, unknown_s = Moment(site.now_s, [], site.events), site.last("person.unknown").time_s
    assert [alert.time_s for alert in judge(Rule(1, When.STRANGER), {}, moment, HOUSEHOLD)[0]] == [unknown_s]
    assert judge(Rule(1, When.STRANGER, in_force_s=unknown_s + 1), {}, moment, HOUSEHOLD) == ([], {})


def test_what_still_holds_when_the_quiet_period_ends_is_raised_then():
    site = Watched(When.STRANGER, quiet_s=30)
    site.play(5, hall=[someone(1, "unknown")])
    site.play(5, hall=[someone(1, "unknown"), someone(2, "unknown", (4, 4))])
    site.play(40, hall=[someone(1, "unknown"), someone(3, "unknown", (4, -4))])
    first, second = site.alerts
    assert (second.time_s - first.time_s, second.concern.track) == (30, 3)
    site.assert_replay_agrees()


def test_a_clock_that_is_set_back_does_not_silence_a_rule_until_it_has_caught_up():
    rule, notes, raised_s = Rule(1, When.ENTERS, person_id="ada", quiet_s=60, in_force_s=9000), {}, []
    for now_s in (9001, 100, 130, 161):
        arrival = Event(EventType.PERSON_ARRIVED, now_s, person_id="ada")
        alerts, notes = judge(rule, notes, Moment(now_s, [], [arrival]), HOUSEHOLD)
        raised_s += [alert.time_s for alert in alerts]
    assert raised_s == [9001, 161]


def test_one_persons_quiet_period_does_not_silence_anothers():
    site = Watched(When.ENTERS, zone_id=DESK.zone_id, quiet_s=600)
    for track, who in enumerate(["ada", "bo", "ada"]):
        site.play(4, hall=[someone(track, who, AT_DESK)])
        site.play(12, hall=[])
    assert [who for who, _ in site.raised()] == ["ada", "bo"]


def test_someone_who_is_there_when_the_hours_begin_is_raised_but_has_not_entered():
    for when, expected in (When.STRANGER, [(None, 60)]), (When.ENTERS, []):
        site = Watched(when, zone_id=DESK.zone_id, schedule=SECOND_MINUTE)
        site.play(70, step_s=1, hall=[someone(1, "unknown", AT_DESK)])
        assert site.raised() == expected
        site.assert_replay_agrees()


@pytest.mark.parametrize(("always", "expected_s"), [(False, 10.25), (True, 2.25)])
def test_disarming_holds_back_all_but_the_rules_that_always_count(always, expected_s):
    site = Watched(When.STRANGER, always=always)
    site.household = replace(HOUSEHOLD, is_armed=False)
    site.play(10, hall=[someone(1, "unknown")])
    site.household = HOUSEHOLD
    site.play(10, hall=[someone(1, "unknown")])
    assert site.raised() == [(None, expected_s)]


@pytest.mark.parametrize("when", [When.ENTERS, When.LEAVES])
@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ({"zone_id": 1}, ["ada", "bo", None]),
        ({"zone_id": 1, "person_id": "bo"}, ["bo"]),
        ({"zone_id": 1, "group": "residents"}, ["ada"]),
        ({"group": "staff"}, ["bo"]),
        ({"zone_id": 2}, []),
    ],
)
def test_entering_and_leaving_are_about_those_whom_the_rule_names(when, terms, expected):
    site = Watched(when, **terms)
    for track, who in enumerate(["ada", "bo", "unknown"]):
        site.play(4, hall=[someone(track, who, AT_DESK)])
        site.play(12, hall=[])
    assert [who for who, _ in site.raised()] == expected
    site.assert_replay_agrees()


@pytest.mark.parametrize(
    ("when", "terms", "expected"),
    [(When.ENTERS, {}, [None]), (When.ENTERS, {"person_id": "ada"}, ["ada"]), (When.LEAVES, {}, [])],
)
def test_getting_a_name_in_a_zone_is_neither_leaving_it_nor_entering_twice(when, terms, expected):
    site = Watched(when, zone_id=DESK.zone_id, **terms)
    site.play(5, hall=[someone(1, "pending", AT_DESK)])
    site.play(5, hall=[someone(1, "ada", AT_DESK)])
    assert site.told("zone") == ["zone.entered", "zone.left", "zone.entered ada"]
    assert [who for who, _ in site.raised()] == expected


@pytest.mark.parametrize("terms", [{}, {"person_id": "ada"}])
@pytest.mark.parametrize(("when", "count"), [(When.ENTERS, 1), (When.LEAVES, 0)])
@pytest.mark.parametrize(
    ("seconds", "status", "sensors"),
    [(1, Status.UP, {"hall": []}), (60, Status.PAUSED, {"hall": []}), (60, Status.UP, {})],
    ids=["a broken track", "a pause", "a sensor that was down"],
)
def test_someone_who_is_found_again_in_a_zone_has_neither_left_nor_entered(
    terms, when, count, seconds, status, sensors
):
    site = Watched(when, zone_id=DESK.zone_id, **terms)
    site.play(6, hall=[someone(1, "ada", AT_DESK)])
    site.play(seconds, status, **sensors)
    site.play(1.5, hall=[someone(2, "pending", AT_DESK)])
    site.play(15, hall=[someone(2, "ada", AT_DESK)])
    assert len(site.alerts) == count
    site.assert_replay_agrees()


def test_leaving_a_zone_is_raised_at_once_if_it_is_seen_and_after_a_wait_if_sight_ends_there():
    site = Watched(When.LEAVES, zone_id=DESK.zone_id)
    site.play(4, hall=[someone(1, "ada", AT_DESK), someone(2, "bo", (0.3, 1.8))])
    site.play(4, hall=[Walking(someone(1, "ada", AT_DESK), AWAY)])
    site.play(10, hall=[someone(1, "ada")])
    assert site.raised() == [("ada", site.last("zone.left").time_s), ("bo", 4.25 + REGAIN_S)]
    site.assert_replay_agrees()


def test_a_stranger_who_appears_where_a_resident_has_just_vanished_has_entered():
    site = Watched(When.ENTERS, zone_id=DESK.zone_id)
    site.play(4, hall=[someone(1, "ada", AT_DESK, looks="ada")])
    site.play(2, hall=[])
    site.play(6, hall=[someone(2, "unknown", AT_DESK, looks="other")])
    assert [who for who, _ in site.raised()] == ["ada", None]


def test_a_stay_is_timed_across_a_broken_track_and_a_restart_and_raised_once():
    site = Watched(When.STAYS, zone_id=DESK.zone_id, for_s=20)
    site.play(10, hall=[someone(1, "ada", AT_DESK)])
    site.play(1, hall=[])
    site.play(15, hall=[someone(2, "ada", AT_DESK)])
    site.play(1, hall=[])
    site.play(5, hall=[someone(3, "ada", AT_DESK)])
    site.assert_replay_agrees()
    site.restart()
    site.play(10, hall=[someone(3, "ada", AT_DESK)])
    assert site.raised() == [("ada", 20.25)]


def test_a_dead_sensors_last_word_does_not_make_a_stay_too_long():
    site = Watched(When.STAYS, zone_id=DESK.zone_id, for_s=20)
    site.play(10, hall=[someone(1, "ada", AT_DESK)])
    site.play(30)
    assert site.alerts == []


def test_someone_on_the_floor_is_raised_at_the_rules_time_and_again_for_another_fall():
    site = Watched(When.ON_FLOOR, for_s=5)
    for seconds, pose in (3, up), (3, down), (3, up), (12, down), (3, up), (6, down):
        site.play(seconds, hall=[pose(1, "ada")])
    assert site.raised() == [("ada", 14.25), ("ada", 29.25)]
    assert not any(alert.is_unsure for alert in site.alerts)
    site.assert_replay_agrees()


def test_someone_who_drops_out_of_sight_while_down_is_raised_all_the_same():
    site = Watched(When.ON_FLOOR, for_s=30)
    site.play(3, hall=[down(1, "ada")])
    site.play(60, hall=[])
    assert [(alert.concern.person_id, alert.time_s, alert.is_unsure) for alert in site.alerts] == [("ada", 30.25, True)]
    site.assert_replay_agrees()


@pytest.mark.parametrize(
    ("poses", "terms", "count"),
    [
        ([down], {}, 1),
        ([down, up], {}, 0),
        ([down, up, down], {}, 1),
        ([down], {"group": "residents", "sensor": "hall"}, 1),
        ([down], {"group": "staff"}, 0),
        ([down], {"zone_id": DESK.zone_id}, 0),
    ],
)
def test_a_fall_is_raised_though_the_judge_hears_of_it_only_after_its_track_has_ended(poses, terms, count):
    site = Rehearsal()
    for pose in poses:
        site.play(4, hall=[pose(1, "ada")])
    site.play(20, hall=[])
    rule, moment = Rule(1, When.ON_FLOOR, for_s=10, **terms), Moment(site.now_s, events=site.events)
    alerts, notes = judge(rule, {}, moment, HOUSEHOLD)
    assert [(alert.concern.person_id, alert.is_unsure) for alert in alerts] == [("ada", True)] * count
    assert judge(rule, notes, Moment(site.now_s + 1), HOUSEHOLD)[0] == []


@pytest.mark.parametrize(("pose", "expected"), [(up, []), (down, [(None, 30.25)])])
def test_a_new_track_on_the_spot_carries_on_the_fall_or_ends_it(pose, expected):
    site = Watched(When.ON_FLOOR, for_s=30)
    site.play(3, hall=[down(1, "pending")])
    site.play(15, hall=[])
    site.play(60, hall=[pose(2, "pending")])
    assert site.raised() == expected


@pytest.mark.parametrize("terms", [{"person_id": "ada"}, {"group": "residents"}])
@pytest.mark.parametrize("track", [1, 2], ids=["corrected", "found again"])
def test_a_fall_is_raised_though_the_name_that_the_rule_is_about_is_lost_on_the_floor(terms, track):
    site = Watched(When.ON_FLOOR, for_s=30, **terms)
    site.play(3, hall=[down(1, "ada"), down(3, "pending", (4, 4))])
    if track == 1:
        site.correct("hall", 1, None)
    else:
        site.play(15, hall=[down(3, "pending", (4, 4))])
    site.play(60, hall=[down(track, "pending"), down(3, "pending", (4, 4))])
    assert [(alert.concern.track, alert.time_s, alert.is_unsure) for alert in site.alerts] == [(track, 30.25, False)]


def test_a_room_mate_who_walks_past_does_not_call_off_a_fall_that_is_out_of_sight():
    site, mate = Watched(When.ON_FLOOR, for_s=30), up(2, "pending", AT_DESK)
    site.play(2, hall=[up(1, "ada"), mate])
    site.play(3, hall=[down(1, "ada"), mate])
    site.play(6, hall=[Walking(mate, AWAY)])
    site.play(30, hall=[up(2, "pending")])
    assert site.raised() == [("ada", 32.25)]


@pytest.mark.parametrize(("status", "count"), [(Status.DOWN, 1), (Status.PAUSED, 0)])
def test_a_fall_outlasts_the_sensors_failing_but_not_its_being_paused(status, count):
    site = Watched(When.ON_FLOOR, for_s=10)
    site.play(3, hall=[down(1, "ada")])
    site.play(30, status, hall=[])
    site.restart()
    site.play(1)
    site.play(5, status, hall=[])
    assert len(site.alerts) == count


def test_a_crowd_must_last_and_is_not_raised_again_when_someone_steps_out_for_a_moment():
    site = Watched(When.CROWD, zone_id=DESK.zone_id, more_than=1, for_s=5)
    ada = someone(1, "ada", (0.4, 0.4))
    for seconds, others in (3, [2]), (12, []), (10, [3]), (2, []), (10, [4]):
        site.play(seconds, hall=[ada, *(someone(track, "bo", (1.6, 1.6)) for track in others)])
    assert [alert.concern.count for alert in site.alerts] == [2]
    assert 20 <= site.alerts[0].time_s <= 22
    site.assert_replay_agrees()


def test_a_sensor_that_is_down_is_raised_once_even_across_a_restart_and_a_paused_one_never():
    site = Watched(When.SENSOR_DOWN, for_s=10)
    site.play(2, hall=[], lounge=[])
    site.play(20, Status.PAUSED, lounge=[])
    site.restart(down_s=60)
    site.play(30, Status.PAUSED, lounge=[])
    assert [alert.concern.sensor for alert in site.alerts] == ["hall"]
    outages = [("hall", 10, 15), ("hall", 100, 200), ("lounge", 150, 161)]
    replayed = replay(site.rule, HOUSEHOLD, (0, 300), [], [], outages)
    assert [(alert.concern.sensor, alert.time_s) for alert in replayed] == [("hall", 110), ("lounge", 160)]


def test_each_member_who_was_not_seen_is_raised_once_when_the_hours_end_or_as_soon_after_as_can_be():
    answers = {"ada": True, "bo": False, "cy": None}
    household = Household(True, UTC, dict.fromkeys(answers, "residents"), lambda _, who, *__: answers[who])
    rule, notes, raised = Rule(1, When.NOT_SEEN, group="residents", schedule=SECOND_MINUTE), {}, []
    for now_s in (119, 120, 121, 86_400 + 4000, 86_400 + 4001):
        alerts, notes = judge(rule, notes, Moment(now_s), household)
        raised += [(now_s, alert.time_s, alert.concern.person_id, alert.is_unsure) for alert in alerts]
    assert raised == [
        (120, 120, "bo", False),
        (120, 120, "cy", True),
        (90_400, 86_520, "bo", False),
        (90_400, 86_520, "cy", True),
    ]
    assert judge(replace(rule, in_force_s=130), {}, Moment(140), household)[0] == []
    assert len(replay(rule, household, (200, 200 + 7 * 86_400), [], [], [])) == 14


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.sampled_from([When.STRANGER, When.ENTERS, When.LEAVES, When.STAYS, When.ON_FLOOR]),
    st.sampled_from([0, 45]),
    st.lists(st.tuples(st.sampled_from(["ada", "bo", "unknown"]), st.sampled_from([4, 14]), st.booleans()), max_size=4),
)
def test_trying_a_rule_on_the_history_raises_what_it_raised_live(when, quiet_s, visits):
    for_s = 8 if when in (When.STAYS, When.ON_FLOOR) else 0
    site = Watched(when, zone_id=DESK.zone_id, for_s=for_s, quiet_s=quiet_s)
    for track, (who, seconds, has_fallen) in enumerate(visits):
        site.play(seconds, step_s=0.5, hall=[(down if has_fallen else up)(track, who, AT_DESK)])
        site.play(2, step_s=0.5, hall=[up(track, who, AT_DESK)])
        site.play(37, step_s=0.5, hall=[])
    site.assert_replay_agrees()
