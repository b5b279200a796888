"""Corrections of visits that are over."""

import pytest

from depthid.domain.errors import NotFoundError
from depthid.domain.events import Event, EventType
from depthid.history.corrections import correct, correct_visit
from depthid.store import people
from depthid.store.events import append_events
from depthid.store.history import events_after
from depthid.store.visits import save_visits
from tests.history.made_up import START_S, found, outline, visit


def track(number, subject, person_id, began, seen):
    about = {"sensor": "hall", "track": number, "person_id": person_id, "subject": subject}
    return [
        Event(EventType.PERSON_IDENTIFIED, START_S + began, **about),
        Event(EventType.TRACK_ENDED, START_S + seen + 1, since_s=START_S + seen, **about),
    ]


def mistakes(database):
    with database.read() as connection:
        return [each.event.track for each in events_after(connection, 0, 99) if each.mistaken]


@pytest.fixture
def ada_and_bo(database):
    """One visit of Ada's, made of three bodies. The second has two tracks."""
    with database.write() as connection:
        ada, bo = (people.add_person(connection, name, 0).person_id for name in ("Ada", "Bo"))
        for number, *rest in ((1, 11, 0, 10), (2, 12, 15, 20), (3, 12, 22, 30), (4, 13, 35, 50)):
            append_events(connection, track(number, rest[0], ada, *rest[1:]))
        save_visits(connection, [visit(1, ada, ("hall", 0, 50), tracks=[("hall", number) for number in (1, 2, 3, 4)])])
    return ada, bo


def test_a_track_takes_its_own_body_to_the_right_person_and_leaves_the_rest(database, ada_and_bo):
    for _ in range(2):
        correct(database, "admin", "hall", 2, ada_and_bo[1])
        assert outline(found(database)) == [
            ("Ada", 0, 10, {"hall": 10}),
            ("Bo", 15, 30, {"hall": 15}),
            ("Ada", 35, 50, {"hall": 15}),
        ]
        assert mistakes(database) == [2, 3]
    assert [each.corrected for each in found(database).visits] == [False, True, False]


def test_a_whole_visit_can_be_given_away_disowned_and_given_back(database, ada_and_bo):
    for person_id, who, wrong in ((ada_and_bo[1], "Bo", 4), (None, "pending", 4), (ada_and_bo[0], "Ada", 0)):
        correct_visit(database, "admin", 1, person_id)
        assert (outline(found(database)), len(mistakes(database))) == ([(who, 0, 50, {"hall": 50})], wrong)
    with pytest.raises(NotFoundError):
        correct_visit(database, "admin", 2, None)


def test_a_track_that_passed_to_another_body_is_corrected_only_for_the_visit_that_is_meant(database):
    with database.write() as connection:
        ada, bo, cy = (people.add_person(connection, name, 0).person_id for name in ("Ada", "Bo", "Cy"))
        append_events(connection, [track(1, 11, ada, 0, 10)[0], *track(1, 11, bo, 12, 20)])
        tracks = [("hall", 1)]
        save_visits(
            connection, [visit(1, ada, ("hall", 0, 10), tracks=tracks), visit(2, bo, ("hall", 10, 20), tracks=tracks)]
        )
    correct_visit(database, "admin", 1, cy)
    assert [each[0] for each in outline(found(database))] == ["Cy", "Bo"]
    with database.read() as connection:
        assert [(each.person, each.mistaken) for each in events_after(connection, 0, 9)] == [
            ("Ada", True),
            ("Bo", False),
            ("Bo", False),
        ]
