"""Visits, which outlast a subject: someone may be lost from sight, and be recognised afresh a moment later."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from depthid.domain.events import CORRECTED, Event, EventType
from depthid.domain.identity import State
from depthid.domain.timing import Timing
from depthid.domain.visits import Visit
from depthid.site.following import FollowedSubject
from depthid.site.itinerary import Itinerary, stays_of

MAX_ENTRIES = 1000  # stays and tracks in one visit, which is written whole; a longer one goes on as a new visit
MAX_UNTAKEN = 10_000  # finished visits that nobody has asked for


@dataclass(slots=True, eq=False)
class OpenVisit:
    visit_id: int
    person_id: str | None
    itineraries: list[Itinerary] = field(default_factory=list)  # none once all have turned out to be someone else's
    last: Event | None = None  # `person.arrived`, once told, with the time and place of the latest sighting
    followed_s: float = 0.0
    is_recorded: bool = False

    @property
    def began_s(self) -> float:
        return min(each.began_s for each in self.itineraries)

    @property
    def seen_s(self) -> float:
        return max(each.seen_s for each in self.itineraries)


class VisitBook:
    """An enrolled person has one open visit at most. Each subject without a name has its own."""

    def __init__(self, timing: Timing, new_id: Callable[[], int]) -> None:
        self.open: list[OpenVisit] = []
        self._timing, self._new_id = timing, new_id
        self._finished: list[Visit] = []
        self._dropped: list[int] = []
        self._taken: dict[int, tuple[object, float]] = {}  # the outline and latest sighting, as last handed out

    def of_person(self, person_id: str) -> OpenVisit | None:
        return next((visit for visit in self.open if visit.person_id == person_id), None)

    def holding(self, itinerary: Itinerary) -> OpenVisit | None:
        return next((visit for visit in self.open if itinerary in visit.itineraries), None)

    def file(self, itinerary: Itinerary, person_id: str | None) -> None:
        """Make it part of that person's visit, or a visit of its own, and of no other."""
        held, visit = self.holding(itinerary), self.of_person(person_id) if person_id else None
        if held and held.person_id == person_id:
            return
        if held and not held.person_id and not visit:
            held.person_id = person_id
            return
        self.withdraw(itinerary)
        if visit is None:
            visit = OpenVisit(self._new_id(), person_id, followed_s=itinerary.followed_s)
            self.open.append(visit)
        visit.itineraries.append(itinerary)

    def file_finished(self, itinerary: Itinerary, person_id: str | None) -> None:
        self.withdraw(itinerary)
        self._finish(OpenVisit(self._new_id(), person_id, [itinerary], is_recorded=True))

    def withdraw(self, itinerary: Itinerary) -> None:
        if not (visit := self.holding(itinerary)):
            return
        visit.itineraries.remove(itinerary)
        if not visit.itineraries:
            if visit.is_recorded:
                self._dropped.append(visit.visit_id)
            visit.is_recorded = False
            self._taken.pop(visit.visit_id, None)
            if visit.last is None:
                self.open.remove(visit)

    def take_back(self, person_id: str, now_s: float) -> list[Event]:
        """After a correction: end the visit at once if nothing is left of it."""
        visit = self.of_person(person_id)
        return self._end(visit, now_s, CORRECTED) if visit and not visit.itineraries else []

    def forget(self, person_id: str) -> None:
        self.open = [visit for visit in self.open if visit.person_id != person_id]
        self._finished = [visit for visit in self._finished if visit.person_id != person_id]

    def update(self, subjects: Iterable[FollowedSubject], now_s: float, reason: str | None = None) -> list[Event]:
        events = []
        by_itinerary = {subject.itinerary: subject for subject in subjects}
        for visit in list(self.open):
            bearers = [by_itinerary[each] for each in visit.itineraries if each in by_itinerary]
            if visit.itineraries:
                visit.followed_s = max(each.followed_s for each in visit.itineraries)
            if visit.person_id and bearers:
                latest = max(bearers, key=lambda subject: subject.seen_s)
                sighting = latest.event(EventType.PERSON_ARRIVED, latest.seen_s)
                if visit.last is None:
                    events.append(replace(sighting, time_s=now_s, since_s=visit.began_s, reason=reason))
                visit.last = replace(sighting, zone_id=latest.last_zone_id)
            is_followed = any(subject.tracks for subject in bearers)
            if not is_followed and now_s - visit.followed_s >= self._timing.leave_after_s:
                events += self._end(visit, now_s)
            elif sum(len(each.spells) + len(each.tracks) for each in visit.itineraries) > MAX_ENTRIES and bearers:
                self._turn_page(visit, bearers)
        return events

    def take(self, with_progress: bool) -> tuple[list[Visit], list[int]]:
        visits, dropped, self._finished, self._dropped = self._finished, self._dropped, [], []
        taken = {}
        for each in filter(self._is_worth_recording, self.open):
            visit = self.describe(each)
            taken[visit.visit_id] = before = self._taken.get(visit.visit_id, (None, 0.0))
            outline = replace(visit, seen_s=0.0)
            if outline != before[0] or (with_progress and visit.seen_s != before[1]):
                visits.append(visit)
                taken[visit.visit_id], each.is_recorded = (outline, visit.seen_s), True
        self._taken = taken
        written = {visit.visit_id for visit in visits}
        return visits, [visit_id for visit_id in dropped if visit_id not in written]

    def describe(self, visit: OpenVisit) -> Visit:
        parts = visit.itineraries
        nameless = State.UNKNOWN if any(each.is_stranger for each in parts) else State.PENDING
        return Visit(
            visit_id=visit.visit_id,
            state=State.KNOWN if visit.person_id else nameless,
            person_id=visit.person_id,
            began_s=visit.began_s,
            ended_s=None,
            seen_s=visit.seen_s,
            stays=stays_of(parts, self._timing.leave_after_s),
            tracks=tuple(dict.fromkeys(track for each in parts for track in each.tracks)),
            corrected=any(each.is_corrected for each in parts),
        )

    def _is_worth_recording(self, visit: OpenVisit) -> bool:
        """A glimpse of something that could not be judged is no visit."""
        if not visit.itineraries:
            return False
        is_judged = visit.person_id is not None or any(each.is_stranger for each in visit.itineraries)
        return visit.is_recorded or is_judged or visit.seen_s - visit.began_s >= self._timing.settle_s

    def _end(self, visit: OpenVisit, now_s: float, reason: str | None = None) -> list[Event]:
        self.open.remove(visit)
        self._finish(visit)
        if visit.last is None:
            return []
        seen_s = visit.seen_s if visit.itineraries else visit.last.time_s
        return [replace(visit.last, type=EventType.PERSON_LEFT, time_s=now_s, since_s=seen_s, reason=reason)]

    def _finish(self, visit: OpenVisit) -> None:
        if self._is_worth_recording(visit):
            for itinerary in visit.itineraries:
                itinerary.be_in({}, is_lost=True)
            self._finished.append(replace(self.describe(visit), ended_s=visit.seen_s))
            del self._finished[:-MAX_UNTAKEN]

    def _turn_page(self, visit: OpenVisit, bearers: list[FollowedSubject]) -> None:
        going_on = [subject.itinerary for subject in bearers]
        past = [each for each in visit.itineraries if each not in going_on]
        past += [each.itinerary.cut(each.seen_s, (track.key for track in each.tracks)) for each in bearers]
        self._finish(replace(visit, itineraries=past))
        visit.visit_id, visit.itineraries, visit.is_recorded = self._new_id(), going_on, False
