"""The whole site: every sensor, and the subjects and visits that span them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from depthid.domain.events import CORRECTED, Event
from depthid.domain.messages import Snapshot, Status
from depthid.domain.plan import Plan
from depthid.domain.timing import Timing
from depthid.domain.visits import SavedPart, Visit
from depthid.domain.zone import Zone
from depthid.site import saving
from depthid.site.announcing import announce
from depthid.site.crowd import Crowd
from depthid.site.following import FollowedSubject
from depthid.site.intake import end_tracks, take_in
from depthid.site.itinerary import Itinerary
from depthid.site.naming import give_names, pin
from depthid.site.occupancy import Occupancy, count_people, is_passing, may_see
from depthid.site.overlap import match_overlaps
from depthid.site.sensor import SiteSensor
from depthid.site.subject import Subject
from depthid.site.succession import match_successions
from depthid.site.takeover import undo_takeovers
from depthid.site.views import Seen, describe_subjects, describe_track, told_zone_ids

# A snapshot that changes only positions is followed for its own sensor's subjects alone, or the cost would grow with
# the square of the sensors. What comes with time alone is looked for this often.
ROUND_S = 0.19


@dataclass(frozen=True, slots=True)
class Change:
    events: list[Event]
    has_new_status: bool  # a sensor that comes back after a restart has one, but makes no event


class Site:
    """Subjects and visits get ids from `first_id` up."""

    def __init__(self, timing: Timing, first_id: int = 1) -> None:
        self.sensors: dict[str, SiteSensor] = {}
        self._timing = timing
        self._crowd = Crowd(timing, first_id)
        self._enrolled: frozenset[str] = frozenset()
        self._saved_statuses: dict[str, Status] = {}
        self._now_s = self._last_event_s = self._round_s = -math.inf

    @property
    def plan(self) -> Plan:
        return self._crowd.plan

    @plan.setter
    def plan(self, plan: Plan) -> None:
        self._crowd.plan = plan

    def expect(self, sensor: str, now_s: float) -> SiteSensor:
        """From now on, this sensor's silence means that it is down."""
        return self.sensors.get(sensor) or self.sensors.setdefault(sensor, SiteSensor(sensor, now_s))

    def remove(self, sensor: str, now_s: float) -> list[Event]:
        ended = end_tracks(self.sensors.pop(sensor), self._crowd, now_s)
        return self._finish([], now_s, ended)

    def set_enrolled(self, person_ids: Iterable[str]) -> None:
        """Only these people can be named, and nothing is kept of anyone else."""
        self._enrolled = frozenset(person_ids)
        for sensor in self.sensors.values():
            for track in sensor.tracks.values():
                track.keep_only(self._enrolled)
        self._crowd.keep_only(self._enrolled)

    def update(self, snapshot: Snapshot, seen_s: float, now_s: float) -> Change:
        """Take in a snapshot of a frame from `seen_s` that arrived at `now_s`."""
        sensor = self.expect(snapshot.sensor, now_s)
        if sensor.is_overtaken(snapshot.seen_at_s):
            return Change([], False)
        crowd, status, outline = self._crowd, sensor.health.status, self._crowd.outline()
        events, ended = sensor.hear(snapshot.health, seen_s, now_s), []
        if not sensor.is_stale:
            ended = end_tracks(sensor, crowd, seen_s, snapshot)
            events += take_in(sensor, crowd, snapshot, self._enrolled, seen_s)
            undo_takeovers(crowd, sensor.name, seen_s)
            match_overlaps(crowd, sensor.name, seen_s)
            match_successions(crowd, sensor.name, seen_s)
            give_names(crowd, seen_s, crowd.before(sensor.name) if crowd.outline() == outline else crowd.subjects)
        has_new_status = sensor.health.status is not status
        if events or ended or has_new_status or crowd.outline() != outline or self._is_round_due(seen_s):
            return Change(self._finish(events, seen_s, ended), has_new_status)
        return Change(self._dated(self._follow(crowd.before(sensor.name), seen_s), seen_s), False)

    def tick(self, now_s: float, why_silent: str) -> list[Event]:
        """Let time pass: sensors fall silent and visits end without any snapshot."""
        silences = [sensor.check_silence(now_s, self._timing, why_silent) for sensor in self.sensors.values()]
        events = [event for each in silences for event in each]
        return self._finish(events, now_s) if events or self._is_round_due(now_s) else []

    def correct(self, sensor: str, track: int, person_id: str | None, now_s: float) -> list[Event] | None:
        """The track's subject is that person or, for None, not who it was taken for. None if its visit is over."""
        itinerary, visits = self._itinerary(sensor, track), self._crowd.visits
        visit = itinerary and visits.holding(itinerary)
        if not (itinerary and visit) or (person_id and person_id not in self._enrolled):
            return None
        mistaken = visit.person_id
        if subject := next((each for each in self._crowd.subjects if each.itinerary is itinerary), None):
            pin(subject, person_id, self._crowd, now_s)
        elif person_id != mistaken:
            itinerary.is_corrected = True
            visits.file_finished(itinerary, person_id)
        taken_back = visits.take_back(mistaken, now_s) if mistaken else []
        return self._finish([], now_s, taken_back, CORRECTED)

    def tracks_with(self, sensor: str, track: int) -> list[tuple[str, int]]:
        """All that a correction of this one reaches."""
        itinerary = self._itinerary(sensor, track)
        return list(itinerary.tracks) if itinerary else [(sensor, track)]

    def identities(self) -> list[Seen]:
        tracks = (track for _, sensor in sorted(self.sensors.items()) for track in sensor.tracks.values())
        return [seen for track in tracks if (seen := describe_track(track, self._crowd))]

    def subjects(self) -> list[Subject]:
        return describe_subjects(self._crowd)

    def occupancy(self) -> Occupancy:
        visiting = self.visiting()
        present = [
            each
            for each in self._crowd.subjects
            if each.tracks
            or (
                each.person_id in visiting if each.person_id else is_passing(each, self.plan, self.sensors, self._now_s)
            )
        ]
        return count_people(present, self.plan, self._is_blind(self.sensors), visiting)

    def room_occupancy(self, sensor: str) -> Occupancy:
        present = [subject for subject in self._crowd.subjects if subject.tracks and subject.lead.sensor == sensor]
        return count_people(present, self.plan, self._is_blind([sensor]))

    def zone_occupancy(self, zone: Zone) -> Occupancy:
        present = [subject for subject in self._crowd.subjects if zone.zone_id in told_zone_ids(subject)]
        return count_people(present, self.plan, self._is_blind(self.watchers(zone)))

    def watchers(self, zone: Zone) -> list[str]:
        """The sensors that may see part of a zone."""
        if zone.sensor is not None:
            return [zone.sensor]
        placed = {name: placement for name, placement in self.plan.placements.items() if name in self.sensors}
        return [name for name, placement in placed.items() if may_see(placement, self.sensors[name].health, zone)]

    def visiting(self) -> dict[str, Event]:
        """For each person who has not left, the time and place of their latest sighting."""
        return {visit.person_id: visit.last for visit in self._crowd.visits.open if visit.person_id and visit.last}

    def take_visits(self, with_progress: bool = False) -> tuple[list[Visit], list[int]]:
        """Those that have changed since the last call, and the ids of those that turned out to be part of others.

        A visit that has only grown longer counts as changed `with_progress`.
        """
        return self._crowd.visits.take(with_progress)

    def save(self, offset_s: float) -> list[SavedPart]:
        """After `resume` with these, nothing is announced again and everything is closed in time."""
        return saving.save(self.sensors.values(), self._crowd, offset_s)

    def resume(self, parts: Iterable[SavedPart], offset_s: float, now_s: float) -> None:
        """`offset_s`, here and in `save`, leads from the site's clock to one that outlasts a restart."""
        self._saved_statuses = saving.resume(parts, lambda name: self.expect(name, now_s), self._crowd, offset_s, now_s)

    def saved_statuses(self) -> dict[str, Status]:
        return self._saved_statuses

    def _itinerary(self, sensor: str, number: int) -> Itinerary | None:
        track = self.sensors[sensor].tracks.get(number) if sensor in self.sensors else None
        if subject := track and self._crowd.owner(track):
            return subject.itinerary
        found = [
            each for visit in self._crowd.visits.open for each in visit.itineraries if (sensor, number) in each.tracks
        ]
        return max(found, key=lambda each: each.seen_s, default=None)

    def _is_blind(self, names: Iterable[str]) -> bool:
        sensors = [self.sensors.get(name) for name in names]
        return not sensors or any(sensor is None or sensor.is_stale for sensor in sensors)

    def _finish(
        self, events: list[Event], now_s: float, endings: Iterable[Event] = (), reason: str | None = None
    ) -> list[Event]:
        crowd, self._round_s = self._crowd, max(self._round_s, now_s)
        events += self._follow(crowd.subjects, now_s, reason)
        events += [*endings, *crowd.visits.update(crowd.subjects, now_s, reason)]
        crowd.let_go(now_s)
        return self._dated(events, now_s)

    def _is_round_due(self, now_s: float) -> bool:
        return now_s - self._round_s >= ROUND_S

    def _follow(self, subjects: Sequence[FollowedSubject], now_s: float, reason: str | None = None) -> list[Event]:
        self._now_s = max(self._now_s, now_s)
        for subject in subjects:
            subject.move(self.plan, now_s, self._timing.zone_dwell_s)
        return announce(subjects, now_s, self._timing, reason)

    def _dated(self, events: list[Event], now_s: float) -> list[Event]:
        """Frames of different sensors arrive out of order, but an effect must not be dated before its cause."""
        if events:
            self._last_event_s = max(self._last_event_s, now_s)
        return [replace(event, time_s=self._last_event_s) for event in events]
