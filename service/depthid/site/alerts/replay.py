"""What a rule would have raised: the same judge, led through the history."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from depthid.domain.alert import Alert
from depthid.domain.events import Event, EventType
from depthid.domain.messages import Status
from depthid.domain.rule import Rule
from depthid.domain.visits import Visit
from depthid.site.alerts import findings, hours
from depthid.site.alerts.judge import turning_points_s
from depthid.site.alerts.moment import Household, Moment, Occupant
from depthid.site.alerts.watch import Watch

EVENT_TYPES = findings.EVENT_TYPES | {EventType.PERSON_IDENTIFIED}

Outage = tuple[str, float, float]  # a sensor, and from when to when it was down


@dataclass(slots=True)
class _Caller:
    """A visit under way. It has its final name throughout, except while events call it a stranger."""

    visit: Visit
    subject: int
    is_stranger: bool = False
    on_floor_since_s: float | None = None
    places: dict[str | int, float] = field(default_factory=dict)  # by sensor or zone: since when

    def hear(self, event: Event) -> None:
        self.subject = event.subject or self.subject
        if event.type in (EventType.PERSON_UNKNOWN, EventType.PERSON_IDENTIFIED):
            self.is_stranger = event.type is EventType.PERSON_UNKNOWN
        elif event.type is EventType.PERSON_ON_FLOOR:
            self.on_floor_since_s = event.since_s or event.time_s
        elif event.type is EventType.PERSON_GOT_UP:
            self.on_floor_since_s = None

    def occupant(self) -> Occupant | None:
        rooms = [(since_s, place) for place, since_s in self.places.items() if isinstance(place, str)]
        if not rooms:
            return None
        visit, (room_since_s, sensor) = self.visit, max(rooms)
        zones = {place: since_s for place, since_s in self.places.items() if isinstance(place, int)}
        who = (self.subject, visit.visit_id, None if self.is_stranger else visit.person_id, self.is_stranger)
        return Occupant(*who, visit.began_s, sensor, None, room_since_s, zones, self.on_floor_since_s)


class _Past:
    """The site as history has it, moved on from one change to the next."""

    def __init__(self, visits: Sequence[Visit], events: Sequence[Event], outages: Sequence[Outage]) -> None:
        self._moves: dict[float, list[tuple[_Caller, str | int, bool]]] = defaultdict(list)
        self._by_track: dict[tuple[str | None, int | None], list[_Caller]] = defaultdict(list)
        for visit in visits:
            caller = _Caller(visit, -visit.visit_id)
            for time_s, place, is_entry in _moves(visit):
                self._moves[time_s].append((caller, place, is_entry))
            for track in visit.tracks:
                self._by_track[track].append(caller)
        self._events: dict[float, list[Event]] = defaultdict(list)
        for event in events:
            # Events from before there were subjects are told apart by their tracks.
            self._events[event.time_s].append(event if event.subject else replace(event, subject=event.track))
        self._new_statuses = _statuses(outages)
        self._statuses: dict[str, Status] = {}
        self._present: dict[int, _Caller] = {}
        self.changes_s = {*self._moves, *self._events, *self._new_statuses}

    def move_to(self, now_s: float) -> Moment:
        for caller, place, is_entry in self._moves.get(now_s, ()):
            if is_entry:
                caller.places[place], self._present[caller.visit.visit_id] = now_s, caller
            elif caller.places.pop(place, None) is not None and not caller.places:
                del self._present[caller.visit.visit_id]
        events = self._events.get(now_s, ())
        for event in events:
            callers = self._by_track.get((event.sensor, event.track), ())
            if begun := [each for each in callers if each.visit.began_s <= now_s]:
                max(begun, key=lambda each: each.visit.began_s).hear(event)
        self._statuses |= self._new_statuses.get(now_s, {})
        there = [occupant for caller in self._present.values() if (occupant := caller.occupant())]
        return Moment(now_s, there, events, self._statuses)


def replay(
    rule: Rule,
    household: Household,
    period: tuple[float, float],
    visits: Sequence[Visit],
    events: Sequence[Event],
    outages: Sequence[Outage],
) -> list[Alert]:
    """Oldest first. `events` are those of `EVENT_TYPES`, in the order in which they were made."""
    since_s, until_s = period
    rule = replace(rule, in_force_s=since_s)
    past, watch = _Past(visits, events, outages), Watch([rule], household)
    edges_s = (edge_s for each in hours.periods(rule.schedule, household.time_zone, *period) for edge_s in each)
    planned_s = {since_s, *edges_s, *past.changes_s}
    times_s, alerts = sorted(planned_s), []
    while times_s and (now_s := heapq.heappop(times_s)) <= until_s:
        moment = past.move_to(now_s)
        if now_s >= since_s:
            alerts += watch.take(moment)
            for time_s in set(turning_points_s(rule, watch.notes[rule])) - planned_s:
                if time_s > now_s:
                    planned_s.add(time_s)
                    heapq.heappush(times_s, time_s)
    return alerts


def _moves(visit: Visit) -> Iterator[tuple[float, str | int, bool]]:
    for stay in visit.stays:
        place = stay.sensor or stay.zone_id or 0
        yield stay.began_s, place, True
        if stay.ended_s is not None:
            yield stay.ended_s, place, False


def _statuses(outages: Sequence[Outage]) -> dict[float, dict[str, Status]]:
    changes: dict[float, dict[str, Status]] = defaultdict(dict)
    for sensor, began_s, ended_s in sorted(outages):
        changes[began_s][sensor] = Status.DOWN
        changes[ended_s][sensor] = Status.UP
    return changes
