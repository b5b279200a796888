"""Histories with round times, in seconds from `START_S`."""

from depthid.domain.identity import State
from depthid.domain.visits import Stay, Visit
from depthid.history.visits import find_visits
from depthid.store.times import Window
from depthid.store.visit_search import VisitSearch

START_S = 1_700_000_000


def visit(visit_id, person_id, *stays, tracks=(), is_open=False):
    """Each stay is a sensor or a zone's id, with a beginning and an end."""
    began_s, seen_s = (START_S + pick(stay[index] for stay in stays) for pick, index in ((min, 1), (max, 2)))
    made = tuple(
        Stay(
            *((place, None) if isinstance(place, str) else (None, place)),
            START_S + from_s,
            None if is_open and START_S + to_s == seen_s else START_S + to_s,
        )
        for place, from_s, to_s in stays
    )
    state = State.KNOWN if person_id else State.UNKNOWN
    return Visit(visit_id, state, person_id, began_s, None if is_open else seen_s, seen_s, made, tuple(tracks))


def window(since=None, until=None):
    return Window(*(None if edge is None else START_S + edge for edge in (since, until)))


def found(database, since=None, until=None, is_serving=True, **filters):
    with database.read() as connection:
        return find_visits(connection, VisitSearch(window(since, until), **filters), 1000, is_serving=is_serving)


def span(record):
    return tuple(edge and edge.timestamp() - START_S for edge in (record.began, record.ended))


def outline(visits):
    """Oldest first: who, when, and the seconds in each room and zone."""
    return [
        (
            each.person or each.state,
            *span(each),
            {room.room: room.seconds for room in each.rooms} | {zone.zone: zone.seconds for zone in each.zones},
        )
        for each in visits.visits[::-1]
    ]
