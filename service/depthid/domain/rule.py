"""What an operator wants to be told of. People appear by `person_id`, never by name."""

import enum
from dataclasses import dataclass
from datetime import time


class When(enum.StrEnum):
    STRANGER = "stranger"
    ENTERS = "enters"
    LEAVES = "leaves"
    STAYS = "stays"
    NOT_SEEN = "not_seen"
    ON_FLOOR = "on_floor"
    CROWD = "crowd"
    SENSOR_DOWN = "sensor_down"


class Day(enum.StrEnum):
    MON = "mon"
    TUE = "tue"
    WED = "wed"
    THU = "thu"
    FRI = "fri"
    SAT = "sat"
    SUN = "sun"


@dataclass(frozen=True, slots=True)
class WeeklySchedule:
    """By the site's wall clock. An end that is not after the start is on the next day."""

    days: tuple[Day, ...] = tuple(Day)  # on which it starts
    start: time = time(0)
    end: time = time(0)


@dataclass(frozen=True, slots=True)
class Rule:
    rule_id: int
    when: When
    person_id: str | None = None  # with neither this nor a group, it is about anyone
    group: str | None = None
    zone_id: int | None = None  # with neither this nor a sensor, it is about the whole site
    sensor: str | None = None
    for_s: float = 0.0
    more_than: int = 0
    schedule: WeeklySchedule = WeeklySchedule()
    quiet_s: float = 0.0  # after an alert, for the same person or sensor; all who have no name count as one
    always: bool = False  # also while the site is disarmed
    in_force_s: float = 0.0  # since when; what happened earlier is not held against it
