import pytest

from tests.site.rehearsal import PLACED, STEP_S, Rehearsal, someone

FAR = (12.0, 3.0)  # in the bedroom


@pytest.fixture
def home():
    return Rehearsal(PLACED)


def test_a_first_name_is_told_at_once_and_a_flickering_verdict_never(home):
    home.play(STEP_S, hall=[someone(1, "ada")])
    told = ["person.identified ada", "person.arrived ada"]
    assert home.told("person") == told
    for verdict in ("unknown", "ada", "bo", "ada") * 3:
        home.play(1.5, hall=[someone(1, verdict)])
    assert home.told("person") == told
    home.play(2.5, hall=[someone(1, "bo")])
    assert home.told("person")[2:] == ["person.retracted ada", "person.identified bo", "person.arrived bo"]


def test_someone_who_is_slow_to_be_named_raises_no_stranger_alert(home):
    home.play(1.5, hall=[someone(1, "unknown")])
    home.play(5, hall=[someone(1, "ada")])
    assert "person.unknown" not in home.told("person")


def test_two_people_in_two_rooms_are_not_both_ada(home):
    home.play(3, bedroom=[someone(1, "ada", FAR)], hall=[])
    home.play(3, bedroom=[someone(1, "ada", FAR)], hall=[someone(1, "ada", ratio=6)])
    assert home.names() == {("bedroom", 1): "ada", ("hall", 1): "unknown"}
    assert (home.site.occupancy().count, home.last("person.unknown").sensor) == (2, "hall")


def test_the_better_claim_takes_the_name_and_the_visit_is_hers_alone(home):
    home.play(3, bedroom=[], hall=[someone(1, "ada", ratio=5)])
    home.play(5, bedroom=[someone(1, "ada", FAR)], hall=[someone(1, "ada", ratio=5)])
    assert home.names() == {("bedroom", 1): "ada", ("hall", 1): "unknown"}
    assert home.history() == [("unknown", 0.25, None), ("ada", 3.25, None)]


def test_unplaced_sensors_may_both_see_ada_who_counts_once():
    site = Rehearsal()
    site.play(5, hall=[someone(1, "ada")], lab=[someone(1, "ada", FAR)])
    assert (set(site.names().values()), site.site.occupancy().count) == ({"ada"}, 1)
    assert site.history() == [("ada", 0.25, None)]


def test_someone_who_comes_back_is_not_blocked_by_her_own_hidden_track(home):
    home.play(3, hall=[someone(1, "ada")])
    home.play(2, hall=[someone(1, "ada", hidden=True)])
    home.play(3, hall=[someone(1, "ada", hidden=True), someone(2, "ada", (0, 4), ratio=6)])
    assert (home.names(), home.site.occupancy().count) == ({("hall", 2): "ada"}, 1)
    assert home.told(("person.retracted", "person.unknown")) == []


def test_tracks_that_change_bodies_change_names_and_both_visits_go_on(home):
    home.play(40, hall=[someone(1, "ada"), someone(2, "bo", (-2.5, 1))])
    home.play(STEP_S, hall=[someone(1, "bo", breaks=1), someone(2, "ada", (-2.5, 1), breaks=1)])
    assert home.names() == {("hall", 1): "bo", ("hall", 2): "ada"}
    home.play(12, hall=[someone(1, "bo", breaks=1), someone(2, "ada", (-2.5, 1), breaks=1)])
    assert home.history() == [("ada", 0.25, None), ("bo", 0.25, None)]
    assert home.told(("person.left", "person.unknown")) == []


def test_a_track_pinned_to_ada_does_not_take_bos_name(home):
    home.play(1, hall=[someone(1, "bo", ratio=20)])
    home.correct("hall", 1, "ada")
    home.play(5, hall=[someone(1, "bo", ratio=20), someone(2, "bo", (1, 4), ratio=6)])
    assert home.names() == {("hall", 1): "ada", ("hall", 2): "bo"}


def test_a_correction_just_after_someone_has_walked_out_moves_the_visit(home):
    home.play(5, hall=[someone(1, "ada")])
    home.play(3, hall=[])
    home.correct("hall", 1, "bo")
    assert home.site.occupancy().person_ids == ("bo",)
    assert home.last("person.left").reason == "corrected"
    home.play(10, hall=[])
    assert home.history() == [("bo", 0.25, 5.0)]
    assert home.told(("person.arrived", "person.left"))[1:] == [
        "person.left ada",
        "person.arrived bo",
        "person.left bo",
    ]
    assert home.correct("hall", 1, "ada") is None


def test_a_correction_of_an_early_part_of_a_visit_leaves_the_rest(home):
    home.play(5, hall=[someone(1, "ada")], bedroom=[])
    home.play(20, hall=[], bedroom=[someone(1, "ada", FAR)])
    home.correct("hall", 1, "bo")
    assert home.history() == [("bo", 0.25, 5.0), ("ada", 5.25, None)]


def test_a_name_that_is_ruled_out_stays_out_across_a_restart(home):
    home.play(3, hall=[someone(1, "ada")])
    home.correct("hall", 1, None)
    home.restart()
    home.play(3, hall=[someone(1, "ada")])
    assert (home.names(), home.history()) == ({("hall", 1): "unknown"}, [("unknown", 0.25, None)])


def test_nothing_is_kept_or_told_of_an_erased_person(home):
    home.play(3, hall=[someone(1, "ada", (1, 1)), someone(2, "unknown")])
    home.correct("hall", 2, "ada")
    home.site.set_enrolled(["bo"])
    home.events.clear()
    home.play(15, hall=[someone(1, "ada", (1, 1)), someone(2, "unknown")])
    assert "'ada'" not in repr((home.events, home.site.identities(), home.site.subjects()))
    assert not any(b'"ada"' in part.data for part in home.site.save(0))


def test_a_name_is_not_shared_when_a_hidden_track_that_bore_it_comes_back(home):
    home.play(3, hall=[someone(1, "ada", ratio=6)])
    home.play(1, hall=[someone(1, "ada", ratio=6, hidden=True)])
    home.play(1, hall=[someone(1, "ada", ratio=6, hidden=True), someone(2, "ada", (-1.5, 1))])
    home.play(STEP_S, hall=[someone(1, "ada", ratio=6), someone(2, "ada", (-1.5, 1))])
    assert [each.track for each in home.site.subjects() if each.person_id == "ada"] == [2]
