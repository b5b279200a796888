from dataclasses import replace

import pytest

from depthid.domain.messages import Status
from depthid.domain.observation import Flaw
from depthid.site.following import FollowedSubject
from tests.site.rehearsal import PLACED, STEP_S, Rehearsal, Walking, someone

MIDDLE = (0.0, 3.0)  # both the hall's sensor and the lounge's see it


@pytest.fixture
def home():
    return Rehearsal(PLACED)


def test_a_body_in_an_overlap_counts_once_from_the_first_frame(home):
    for _ in range(20):
        home.play(STEP_S, hall=[someone(1, "unknown", MIDDLE)], lounge=[someone(7, "unknown", (0.1, 3.25))])
        assert home.site.occupancy().count == 1
    assert home.told("person") == ["person.unknown"]
    assert [each.tracks for each in home.site.subjects()] == [(("hall", 1), ("lounge", 7))]


def test_one_sensors_evidence_names_the_others_track(home):
    home.play(1, hall=[someone(1, "pending", MIDDLE)], lounge=[someone(7, "ada", MIDDLE)])
    home.play(30, hall=[someone(1, "pending", MIDDLE)], lounge=[])
    assert home.names() == {("hall", 1): "ada"}
    assert home.told(("person.arrived", "person.left")) == ["person.arrived ada"]


def test_a_runner_is_one_body_though_one_sensor_delivers_a_second_late(home):
    for step in range(30):
        home.now_s += 0.1
        home.send("hall", [someone(1, "unknown", (0.2 * step, 3))])
        if step >= 10:
            home.send("lounge", [someone(1, "unknown", (0.2 * (step - 10), 3))], late_s=1.0)
        assert home.site.occupancy().count == 1


def test_people_side_by_side_are_paired_with_themselves(home):
    beside = (0.5, 3.0)
    home.play(
        3,
        hall=[someone(1, "ada", MIDDLE), someone(2, "unknown", beside)],
        lounge=[someone(1, "pending", beside), someone(2, "pending", MIDDLE)],
    )
    assert [home.names()["lounge", track] for track in (1, 2)] == ["unknown", "ada"]


def test_two_who_were_taken_for_one_are_parted_when_they_walk_apart(home):
    home.play(1, hall=[someone(1, "ada", MIDDLE)], lounge=[someone(1, "pending", (0.5, 3))])
    home.play(3, hall=[someone(1, "ada", MIDDLE)], lounge=[Walking(someone(1, "pending", (0.5, 3)), (3, 3))])
    assert (home.names(), home.site.occupancy().count) == ({("hall", 1): "ada", ("lounge", 1): "pending"}, 2)


def test_a_knocked_sensor_joins_nobody_by_place():
    home = Rehearsal(replace(PLACED, knocked=frozenset({"lounge"})))
    home.play(3, hall=[someone(1, "ada", MIDDLE)], lounge=[someone(1, "pending", MIDDLE)])
    assert home.names()["lounge", 1] == "pending"


def test_a_name_follows_through_a_doorway_into_a_view_that_says_nothing(home):
    home.play(3, hall=[Walking(someone(1, "ada", (5, 3)), (8, 3))], bedroom=[])
    home.play(1.5, hall=[], bedroom=[])
    home.play(3, hall=[], bedroom=[Walking(someone(1, "pending", (9.5, 3)), (12.5, 3))])
    home.play(20, hall=[], bedroom=[someone(1, "pending", (12.5, 3))])
    assert (home.names(), home.history()) == ({("bedroom", 1): "ada"}, [("ada", 0.25, None)])
    assert home.stays() == [("hall", 0.25, 3.0), ("bedroom", 4.75, None)]


def test_whoever_comes_in_as_ada_goes_out_does_not_get_her_name(home):
    home.play(3, hall=[Walking(someone(1, "ada", (5, 3)), (8, 3))])
    home.play(1, hall=[])
    home.play(3, hall=[Walking(someone(2, "pending", (8, 3)), (5, 3))])
    assert home.names() == {("hall", 2): "pending"}


def test_a_name_is_not_handed_on_where_either_of_two_may_have_come_out(home):
    home.play(2, hall=[someone(1, "ada", (0, 3)), someone(2, "bo", (0.5, 3))])
    home.play(1, hall=[])
    home.play(4, hall=[someone(3, "pending", (0.25, 3))])
    assert home.names() == {("hall", 3): "pending"}


@pytest.mark.parametrize(("away_s", "x_m", "alerts"), [(2, -3.5, 1), (2, 3.0, 2), (20, -3.0, 2)])
def test_a_stranger_who_comes_back_nearby_is_one_alert(home, away_s, x_m, alerts):
    home.play(3, hall=[someone(1, "unknown")])
    home.play(away_s, hall=[])
    home.play(3, hall=[someone(2, "unknown", (x_m, 1))])
    assert home.told("person") == ["person.unknown"] * alerts


@pytest.mark.parametrize("has_looks", [True, False])
def test_five_strangers_through_one_door_are_five_alerts(home, has_looks):
    for number in range(5):
        stranger = someone(number, "unknown", (0, 4), looks=f"stranger {number}" if has_looks else None)
        home.play(3, hall=[Walking(stranger, (1.2, 4))])
        home.play(1, hall=[])
    assert home.told("person") == ["person.unknown"] * 5


def test_a_stranger_is_known_again_by_their_looks_on_an_unplaced_sensor():
    site = Rehearsal()
    site.play(3, hall=[someone(1, "unknown", looks="tall")], lab=[])
    site.play(4, hall=[], lab=[])
    site.play(3, hall=[], lab=[someone(1, "unknown", looks="tall")])
    assert (site.told("person"), site.history()) == (["person.unknown"], [("unknown", 0.25, None)])


def test_a_stranger_in_the_lounge_still_shows_while_the_bedroom_is_paused(home):
    home.play(3, lounge=[someone(1, "unknown", MIDDLE)], bedroom=[someone(1, "unknown", (12, 3))])
    home.send("bedroom", [], Status.PAUSED)
    occupancy = home.site.occupancy()
    assert (occupancy.count, occupancy.unknown) == (None, 2)
    assert (home.site.room_occupancy("lounge").count, home.site.room_occupancy("bedroom").count) == (1, None)


def test_a_stranger_counts_between_two_sensors_but_not_after_walking_off_the_plan(home):
    home.play(3, hall=[Walking(someone(1, "unknown", (5, 3)), (8, 3))], bedroom=[])
    home.play(1.5, hall=[], bedroom=[])
    assert home.site.occupancy().count == 1
    home.play(3, hall=[], bedroom=[Walking(someone(1, "unknown", (9.5, 3)), (12.5, 3))])
    home.play(3, hall=[], bedroom=[Walking(someone(1, "unknown", (12.5, 3)), (15.5, 3))])
    home.play(STEP_S, hall=[], bedroom=[])
    assert (home.site.occupancy().count, home.told("person")) == (0, ["person.unknown"])


def test_the_track_that_slides_onto_someone_else_is_the_one_that_changes_name(home):
    bo, ada = someone(1, "bo", (1, 3)), someone(2, "pending", MIDDLE)
    home.play(2, hall=[someone(1, "ada", MIDDLE)], lounge=[bo, ada])
    home.play(2, hall=[Walking(someone(1, "pending", MIDDLE), (1, 3))], lounge=[bo, ada])
    home.play(1, hall=[someone(1, "pending", (1, 3))], lounge=[bo, ada])
    assert home.names() == {("hall", 1): "bo", ("lounge", 1): "bo", ("lounge", 2): "ada"}


@pytest.mark.parametrize("first_s", [3, 40])
def test_a_name_that_was_wrongly_carried_across_a_gap_is_lost_from_there_on(home, first_s):
    home.play(first_s, hall=[someone(1, "ada")])
    home.play(1, hall=[])
    home.play(3, hall=[someone(2, "pending")])
    assert home.names() == {("hall", 2): "ada"}
    home.play(15, hall=[someone(2, "bo")])
    assert home.history() == [("ada", 0.25, first_s), ("bo", first_s + 1.25, None)]
    assert home.last("person.left").since_s == first_s


def test_a_stranger_who_was_taken_for_ada_beyond_a_gap_is_not_announced_again(home):
    home.play(3, hall=[someone(1, "ada", (0, 3)), someone(2, "unknown", (1.5, 3), looks="tall")])
    home.play(1, hall=[])
    home.play(2, hall=[someone(3, "pending", (0, 3))])
    assert home.names() == {("hall", 3): "ada"}
    home.play(15, hall=[someone(3, "unknown", (0, 3), looks="tall")])
    assert home.told("person.unknown") == ["person.unknown"]
    assert sorted(home.history()) == [("ada", 0.25, 3), ("unknown", 0.25, None)]


def test_two_who_walk_in_single_file_from_one_view_to_the_next_stay_themselves(home):
    def pair(from_x_m, to_x_m, ahead, behind):
        return [
            Walking(replace(each, position_xy_m=(from_x_m - back_m, 3)), (to_x_m - back_m, 3))
            for each, back_m in ((ahead, 0), (behind, 0.6))
            if each
        ]

    stranger, ada = someone(1, "unknown"), someone(2, "ada")
    home.play(3, hall=pair(5, 8, stranger, ada), bedroom=[])
    home.play(0.5, hall=pair(8, 8.5, None, ada), bedroom=[])
    home.play(0.5, hall=pair(8.5, 9, None, ada), bedroom=pair(8.5, 9, someone(1, "pending"), None))
    assert home.names()["bedroom", 1] != "ada"
    home.play(4, hall=[], bedroom=pair(9, 13, stranger, ada))
    assert home.told("person.unknown") == ["person.unknown"]
    assert sorted(home.history()) == [("ada", 0.25, None), ("unknown", 0.25, None)]


@pytest.mark.parametrize("breaks", [0, 1], ids=["unnoticed", "noticed"])
def test_a_stranger_whose_track_ada_takes_over_in_a_doorway_goes_on_as_themselves(home, breaks):
    leaving, coming = someone(1, "unknown", (4, 3)), someone(1, "ada", (13, 3))
    home.play(4, hall=[Walking(leaving, (8, 3))], bedroom=[Walking(coming, (9, 3))])
    home.play(1, hall=[Walking(someone(1, "unknown", (8, 3)), (7.5, 3))], bedroom=[])
    home.play(
        0.75,
        hall=[Walking(someone(1, "unknown", (7.5, 3)), (7, 3))],
        bedroom=[Walking(someone(2, "pending", (9, 3)), (9.75, 3))],
    )
    home.play(
        4,
        hall=[Walking(someone(1, "ada", (7, 3), breaks=breaks), (3, 3))],
        bedroom=[Walking(someone(2, "unknown", (9.75, 3)), (13, 3))],
    )
    assert home.told("person.unknown") == ["person.unknown"]
    assert sorted(home.history()) == [("ada", 0.25, None), ("unknown", 0.25, None)]


@pytest.mark.parametrize(("back_m", "name"), [(1.9, "bo"), (1.7, "ada")])
def test_a_track_that_comes_back_with_the_height_of_someone_expected_there_is_theirs(home, back_m, name):
    ada, bo = someone(1, "ada", (4, 3)), someone(1, "bo", (13, 3), height_m=1.9)
    home.play(4, hall=[Walking(ada, (8, 3))], bedroom=[Walking(bo, (9, 3))])
    home.play(0.75, hall=[someone(1, "ada", (8.2, 3), flaws=(Flaw.CUT,))], bedroom=[])
    home.play(2, hall=[Walking(someone(1, "ada", (8.2, 3), height_m=back_m), (6.2, 3))], bedroom=[])
    assert home.names() == {("hall", 1): name}
    home.play(3, hall=[someone(1, name, (6.2, 3), height_m=back_m, breaks=name == "bo")], bedroom=[])
    assert [each.person_id for each in home.site.subjects() if each.tracks] == [name]
    assert sorted(who for who, _, _ in home.history()) == ["ada", "bo"]


def test_two_strangers_of_one_height_who_meet_in_a_doorway_are_announced_once_each(home):
    one, other = someone(1, "unknown", (4, 3)), someone(1, "unknown", (13, 3.4))
    home.play(4, hall=[Walking(one, (8, 3))], bedroom=[Walking(other, (9, 3.4))])
    home.play(0.75, hall=[someone(1, "unknown", (8.2, 3), flaws=(Flaw.CUT,))], bedroom=[])
    back = someone(1, "unknown", (8.2, 3.4))
    home.play(1, hall=[Walking(back, (7.2, 3.4))], bedroom=[])
    back, on = someone(1, "unknown", (7.2, 3.4)), someone(2, "unknown", (9.5, 3))
    home.play(6, hall=[Walking(back, (2, 3.4))], bedroom=[Walking(on, (14, 3))])
    assert (len(home.told("person.unknown")), len(home.history())) == (2, 2)


def test_a_track_that_slides_from_ada_to_a_stranger_does_not_bring_her_name_along(home):
    stranger, slid = someone(1, "unknown", (1.5, 3), ratio=3), someone(1, "ada", (1.5, 3), ratio=30)
    home.play(3, hall=[someone(1, "ada", MIDDLE)], lounge=[stranger, someone(2, "ada", MIDDLE)])
    home.play(1, hall=[slid], lounge=[stranger, someone(2, "ada", MIDDLE)])
    home.play(20, hall=[slid], lounge=[stranger])
    assert home.names() == {("hall", 1): "unknown", ("lounge", 1): "unknown"}
    assert home.told(("person.unknown", "person.left")) == ["person.unknown", "person.left ada"]


@pytest.mark.parametrize(("height_m", "name"), [(1.9, "pending"), (1.75, "ada")])
def test_whoever_comes_in_at_the_front_door_on_adas_track_is_ada_only_with_her_height(home, height_m, name):
    home.play(4, hall=[Walking(someone(1, "ada", (4, 3)), (8, 3))])
    home.play(0.5, hall=[someone(1, "ada", (8.2, 3), flaws=(Flaw.CUT,))])
    home.play(2, hall=[Walking(someone(1, "ada", (8.2, 3), height_m=height_m), (6.2, 3))])
    assert home.names() == {("hall", 1): name}


def test_two_tracks_that_one_sensor_exchanges_do_not_take_adas_name_from_where_another_sees_her(home):
    far = (3.0, 3.0)
    home.play(4, hall=[someone(1, "ada", MIDDLE), someone(2, "bo", far)], lounge=[someone(1, "ada", MIDDLE)])
    home.play(10, hall=[someone(1, "ada", far), someone(2, "bo", MIDDLE)], lounge=[someone(1, "ada", MIDDLE)])
    assert [home.names()[track] for track in (("lounge", 1), ("hall", 2))] == ["ada", "ada"]
    assert home.names()["hall", 1] != "ada"


def test_a_stranger_is_one_though_each_sensors_identity_worker_gives_another_id(home):
    home.play(3, hall=[Walking(someone(1, "unknown", (5, 3), visitor="a"), (8, 3))], bedroom=[])
    home.play(1.5, hall=[], bedroom=[])
    home.play(3, hall=[], bedroom=[Walking(someone(1, "unknown", (9.5, 3), visitor="b"), (12.5, 3))])
    assert (home.told("person"), home.history()) == (["person.unknown"], [("unknown", 0.25, None)])


@pytest.mark.parametrize(("plan", "strangers"), [(PLACED, 2), (None, 1)])
def test_one_anonymous_id_makes_two_tracks_one_unless_they_are_in_two_places(plan, strangers):
    home = Rehearsal(plan)
    home.play(3, hall=[someone(1, "unknown", visitor="a")], bedroom=[someone(1, "unknown", (12, 3), visitor="a")])
    assert (len(home.told("person")), home.site.occupancy().count) == (strangers, strangers)


def test_a_snapshot_judges_only_its_own_sensors_people(home, monkeypatch):
    crowd = [someone(number, "unknown", (10 + number, 3)) for number in range(5)]
    home.play(3, hall=[someone(1, "ada")], bedroom=crowd)
    followed, move = [], FollowedSubject.move
    monkeypatch.setattr(FollowedSubject, "move", lambda self, *given: followed.append(self) or move(self, *given))
    home.now_s += 0.1
    home.send("hall", [someone(1, "ada", (-2.9, 1))])
    home.site.tick(home.now_s, "silent")
    assert [each.person_id for each in followed] == ["ada"]


@pytest.mark.parametrize(
    ("who", "looks", "count"), [("ada", (None, None), 1), ("unknown", ("tall", "tall"), 1), ("unknown", ("a", "b"), 2)]
)
def test_sensors_that_were_placed_a_metre_out_still_see_one_person_as_one(home, who, looks, count):
    home.play(5, hall=[someone(1, who, MIDDLE, looks=looks[0])], lounge=[someone(1, who, (1.2, 3), looks=looks[1])])
    assert len(home.site.subjects()) == count
