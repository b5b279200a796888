"""What each kind of rule finds in one moment, before times, hours and arming have their say."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from depthid.domain.alert import AlertConcern
from depthid.domain.events import Event, EventType
from depthid.domain.messages import Status
from depthid.domain.plan import Point
from depthid.domain.rule import Rule, When
from depthid.site.alerts.moment import Household, Moment, Occupant

# All that the judge looks at.
EVENT_TYPES = frozenset(
    {
        EventType.TRACK_ENDED,
        EventType.PERSON_UNKNOWN,
        EventType.PERSON_ARRIVED,
        EventType.PERSON_LEFT,
        EventType.PERSON_ON_FLOOR,
        EventType.PERSON_GOT_UP,
        EventType.ZONE_ENTERED,
        EventType.ZONE_LEFT,
    }
)


@dataclass(frozen=True, slots=True)
class Finding:
    key: str  # the same for as long as it is the same matter
    concern: AlertConcern
    since_s: float | None = None  # None if nobody has kept the time, so that it begins when it is first found
    at_s: float | None = None  # set for what has happened and is over; None for what holds now
    is_current: bool = True  # False while it is only the last that was known
    floor_xy_m: Point | None = None  # of someone on the floor


def find(rule: Rule, moment: Moment, household: Household) -> Iterator[Finding]:
    there = [
        each
        for each in moment.occupants
        if each.there_since_s(rule) is not None and household.includes(rule, each.person_id)
    ]
    match rule.when:
        case When.STRANGER:
            yield from _strangers(rule, moment, there)
        case When.ENTERS | When.LEAVES:
            yield from _crossings(rule, moment.events, household)
        case When.STAYS:
            for each in there:
                since_s = each.there_since_s(rule)
                yield Finding(f"visit {each.visit_id}", each.concern(rule), since_s, is_current=not each.is_stale)
        case When.ON_FLOOR:
            # A sensor that fails does not help anyone up. One that is paused was paused by someone who is there.
            for each in there:
                status = moment.statuses.get(each.sensor)
                if each.on_floor_since_s is not None and status is not Status.PAUSED:
                    about = (subject_key(each.subject), each.concern(rule), each.on_floor_since_s)
                    yield Finding(*about, is_current=status is not Status.STARTING, floor_xy_m=each.floor_xy_m)
        case When.CROWD:
            if _heads(there) > rule.more_than:
                count = _heads([each for each in there if not each.is_stale])
                concern = AlertConcern(sensor=rule.sensor, zone_id=rule.zone_id, count=count)
                yield Finding("crowd", concern, is_current=count > rule.more_than)
        case When.SENSOR_DOWN:
            for sensor, status in moment.statuses.items():
                if rule.sensor in (None, sensor) and status in (Status.DOWN, Status.STARTING):
                    yield Finding(f"sensor {sensor}", AlertConcern(sensor=sensor), is_current=status is Status.DOWN)


def falls(rule: Rule, events: Sequence[Event], household: Household) -> Iterator[Finding]:
    """As events tell of them, for whoever went down and out of sight since the moment before."""
    kinds = (EventType.PERSON_ON_FLOOR, EventType.PERSON_GOT_UP)
    for event in {event.subject: event for event in events if event.type in kinds}.values():
        is_meant = _is_in_place(rule, event) and household.includes(rule, event.person_id)
        if event.type is EventType.PERSON_ON_FLOOR and is_meant and event.time_s >= rule.in_force_s:
            yield Finding(subject_key(event.subject), concern_of(event), event.since_s, is_current=False)


def _is_in_place(rule: Rule, event: Event) -> bool:
    return rule.zone_id in (None, event.zone_id) and rule.sensor in (None, event.sensor)


def subject_key(subject: int | None) -> str:
    return f"subject {subject}"


def _heads(occupants: Sequence[Occupant]) -> int:
    """Sensors that are not placed may each have a subject for the same person."""
    return len({each.person_id or each.subject for each in occupants})


def _strangers(rule: Rule, moment: Moment, there: Sequence[Occupant]) -> Iterator[Finding]:
    # Events tell of those who have gone again since the moment before.
    strangers = {each.subject for each in moment.occupants if each.is_stranger}
    for event in moment.events if rule.for_s == 0 else ():
        if event.type is EventType.PERSON_UNKNOWN:
            strangers.add(event.subject or 0)
        elif event.type is not EventType.ZONE_ENTERED or event.subject not in strangers or event.person_id:
            continue
        if _is_in_place(rule, event):
            yield Finding(subject_key(event.subject), concern_of(event), at_s=event.time_s)
    for each in there:
        if each.is_stranger:
            yield Finding(subject_key(each.subject), each.concern(rule), is_current=not each.is_stale)


def _crossings(rule: Rule, events: Sequence[Event], household: Household) -> Iterator[Finding]:
    if rule.zone_id is None:
        wanted = EventType.PERSON_ARRIVED if rule.when is When.ENTERS else EventType.PERSON_LEFT
        crossings = [replace(event, zone_id=None) for event in events if event.type is wanted]
    else:
        crossings = _zone_crossings(rule, [event for event in events if event.zone_id == rule.zone_id], household)
    for event in crossings:
        if household.includes(rule, event.person_id):
            yield Finding("", concern_of(event), event.since_s, event.time_s)


def _zone_crossings(rule: Rule, events: Sequence[Event], household: Household) -> list[Event]:
    """Someone whose name changes leaves under the old one and enters under the new, without having moved."""
    entered: list[Event] = []
    left: dict[tuple[int | None, float], list[Event]] = {}
    for event in events:
        just_left = left.setdefault((event.subject, event.time_s), [])
        if event.type is EventType.ZONE_LEFT:
            just_left.append(event)
        elif event.type is EventType.ZONE_ENTERED:
            before = just_left.pop() if just_left else None
            if before is None or not household.includes(rule, before.person_id):
                entered.append(event)
    return entered if rule.when is When.ENTERS else [event for events in left.values() for event in events]


def concern_of(event: Event) -> AlertConcern:
    return AlertConcern(event.person_id, event.subject, event.sensor, event.track, event.zone_id)
