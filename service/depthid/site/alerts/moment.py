"""All that the judge is told."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Self

from depthid.domain.alert import AlertConcern
from depthid.domain.events import Event
from depthid.domain.identity import State
from depthid.domain.messages import Status
from depthid.domain.observation import Posture
from depthid.domain.plan import Point
from depthid.domain.rule import Rule
from depthid.site.subject import Subject


@dataclass(frozen=True, slots=True)
class Occupant:
    """What rules ask of a subject. History can tell this much too."""

    subject: int
    visit_id: int
    person_id: str | None
    is_stranger: bool
    began_s: float
    sensor: str
    track: int | None
    room_since_s: float
    zones_since_s: Mapping[int, float]
    on_floor_since_s: float | None = None
    floor_xy_m: Point | None = None
    is_stale: bool = False
    posture: Posture | None = None  # of the latest frame; being on the floor is announced only once it has lasted

    @classmethod
    def of(cls, subject: Subject) -> Self:
        return cls(
            subject.subject_id,
            subject.visit_id,
            subject.person_id,
            subject.state is State.UNKNOWN,
            subject.began_s,
            subject.sensor,
            subject.track,
            subject.room_since_s,
            subject.zones_since_s,
            subject.on_floor_since_s,
            subject.floor_xy_m,
            subject.stale,
            subject.posture,
        )

    def there_since_s(self, rule: Rule) -> float | None:
        """None unless they are in the rule's place."""
        if rule.zone_id is not None:
            return self.zones_since_s.get(rule.zone_id)
        if rule.sensor is not None:
            return self.room_since_s if self.sensor == rule.sensor else None
        return self.began_s

    def concern(self, rule: Rule) -> AlertConcern:
        zone_id = rule.zone_id or next(reversed(list(self.zones_since_s)), None)
        return AlertConcern(self.person_id, self.subject, self.sensor, self.track, zone_id)


@dataclass(frozen=True, slots=True)
class Moment:
    now_s: float
    occupants: Sequence[Occupant] = ()  # those whom a sensor follows
    events: Sequence[Event] = ()  # since the moment before
    statuses: Mapping[str, Status] = field(default_factory=dict)  # by sensor
    out_of_sight: Sequence[int] = ()  # the subjects that the site may yet find again

    @classmethod
    def of(
        cls, now_s: float, subjects: Sequence[Subject], events: Sequence[Event], statuses: Mapping[str, Status]
    ) -> Self:
        occupants = [Occupant.of(subject) for subject in subjects if subject.tracks]
        return cls(now_s, occupants, events, statuses, [each.subject_id for each in subjects if not each.tracks])


# Whether a person (None: anyone) was in a rule's place between two times. None for no, if a sensor was blind meanwhile.
WasSeen = Callable[[Rule, str | None, float, float], bool | None]


@dataclass(frozen=True, slots=True)
class Household:
    """What changes rarely."""

    is_armed: bool = True
    time_zone: tzinfo | None = None  # None for the machine's
    groups: Mapping[str, str] = field(default_factory=dict)  # by `person_id`
    was_seen: WasSeen = lambda *_: None

    def includes(self, rule: Rule, person_id: str | None) -> bool:
        if rule.person_id is not None:
            return person_id == rule.person_id
        return rule.group is None or self.groups.get(person_id or "") == rule.group

    def meant_by(self, rule: Rule) -> list[str | None]:
        """None stands for anyone."""
        if rule.group is None:
            return [rule.person_id]
        return [person_id for person_id, group in self.groups.items() if group == rule.group]
