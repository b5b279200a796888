"""What happened, as history keeps it and subscribers hear it. People appear by `person_id`, never by name."""

import enum
from dataclasses import dataclass, replace

CORRECTED = "corrected"  # the reason of an event that an operator caused


class EventType(enum.StrEnum):
    TRACK_STARTED = "track.started"
    TRACK_ENDED = "track.ended"
    PERSON_IDENTIFIED = "person.identified"
    PERSON_RETRACTED = "person.retracted"
    PERSON_UNKNOWN = "person.unknown"
    PERSON_ARRIVED = "person.arrived"
    PERSON_LEFT = "person.left"
    PERSON_ON_FLOOR = "person.on_floor"
    PERSON_GOT_UP = "person.got_up"
    ZONE_ENTERED = "zone.entered"
    ZONE_LEFT = "zone.left"
    SENSOR_UP = "sensor.up"
    SENSOR_DOWN = "sensor.down"
    SENSOR_PAUSED = "sensor.paused"
    SENSOR_MOVED = "sensor.moved"
    GAP = "gap"


@dataclass(frozen=True, slots=True)
class Event:
    """It concerns one person at most, so that erasing a person never alters someone else's history."""

    type: EventType
    time_s: float
    sensor: str | None = None
    track: int | None = None
    person_id: str | None = None
    zone_id: int | None = None
    score: float | None = None
    visitor: str | None = None
    since_s: float | None = None  # for what is noticed late: when it really began
    reason: str | None = None
    subject: int | None = None  # the body that it is about, across tracks and sensors

    def shifted(self, offset_s: float) -> "Event":
        """The same event on another clock."""
        since_s = None if self.since_s is None else self.since_s + offset_s
        return replace(self, time_s=self.time_s + offset_s, since_s=since_s)
