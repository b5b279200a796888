from types import SimpleNamespace

import pytest

from depthid.recognition import visitors as visitors_module
from depthid.recognition.visitors import Visitors
from tests.recognition.views import Room


@pytest.fixture
def clock():
    return SimpleNamespace(now_s=0.0)


@pytest.fixture
def visitors(bundle, clock):
    return Visitors(bundle.manifest, clock=lambda: clock.now_s)


@pytest.fixture
def hall(bundle, visitors):
    return Room(bundle, visitors=visitors)


def visit(room, track, stranger):
    return room.play(3, {track: room.like(stranger)})[track].visitor


def test_visitors_are_off_unless_asked_for(bundle):
    assert visit(Room(bundle), 1, stranger=1) is None


def test_a_stranger_who_returns_or_moves_on_keeps_their_id(bundle, hall, visitors):
    first, second = visit(hall, 1, stranger=1), visit(hall, 2, stranger=2)
    assert None not in (first, second)
    assert first != second
    assert visit(hall, 3, stranger=1) == first
    kitchen = Room(bundle, visitors=visitors)
    kitchen.now_s = 1e6
    assert visit(kitchen, 1, stranger=2) == second


def test_look_alikes_in_one_view_are_two_visitors(hall):
    first = visit(hall, 2, stranger=1)
    seen = hall.play(3, {1: hall.like(1), 2: hall.like(1)})
    assert seen[2].visitor == first
    assert seen[1].visitor not in (first, None)


def test_a_visitor_expires_ten_minutes_after_last_being_in_view(hall, visitors, clock):
    first = visit(hall, 1, stranger=1)
    for _ in range(3):
        clock.now_s += 500
        assert hall.play(0.1, {1: None})[1].visitor == first
    clock.now_s += 601
    hall.play(0.1, {})
    assert len(visitors) == 0
    assert visit(hall, 2, stranger=1) != first


def test_enrolled_people_are_never_visitors(hall, visitors):
    seen = hall.play(3, {1: hall.like(ada=1), 2: hall.like(cy=1)})
    assert (seen[1].visitor, len(visitors)) == (None, 1)
    hall.identifier.set_gallery(hall.gallery("ada", "cy"))
    assert (hall.play(0.1, {1: None, 2: None})[2].visitor, len(visitors)) == (None, 0)


def test_their_number_is_bounded(hall, visitors, monkeypatch):
    monkeypatch.setattr(visitors_module, "MAX_VISITORS", 3)
    ids = [visit(hall, number, stranger=number) for number in range(1, 7)]
    assert len(visitors) == 3
    assert visit(hall, 7, stranger=5) == ids[4]
