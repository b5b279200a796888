"""One track: which of the recogniser's changing verdicts, and which of its steps, are worth announcing."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from depthid.domain.events import CORRECTED, Event, EventType
from depthid.domain.identity import Identity, State
from depthid.domain.timing import Timing
from depthid.domain.zone import Zone

ZONE_MARGIN_M = 0.2  # someone who stands on a zone's edge has to step this far out to leave it


class AnnouncedTrack:
    def __init__(self, sensor: str, number: int, now_s: float) -> None:
        self.sensor = sensor
        self.number = number
        self.started_s = self.seen_s = now_s
        self.identity: Identity | None = None  # None for a track that is remembered from before a restart
        self.first_xy_m: tuple[float, float] | None = None
        self.person_id: str | None = None  # as announced
        self.is_stranger = False  # as announced
        self.zones: list[int] = []  # as announced, the latest last
        self.ruled_out: set[str] = set()
        self.is_pinned = False  # an operator gave the name, so the recogniser has no say
        self.is_outdated = False  # its sensor is down, and another has seen the person since
        self._score: float | None = None  # the latest under the announced name
        self._was_named = False
        self._verdict: tuple[State, str | None] = (State.PENDING, None)
        self._verdict_since_s = now_s
        self._crossing_since_s: dict[int, float] = {}

    @property
    def latest_zone(self) -> int | None:
        return self.zones[-1] if self.zones else None

    def observe(self, identity: Identity, zones: Sequence[Zone], now_s: float, timing: Timing) -> list[Event]:
        self.identity = identity = self._corrected(identity)
        self.first_xy_m = self.first_xy_m or identity.position_xy_m
        if not identity.hidden:
            self.seen_s = now_s
        if identity.person_id == self.person_id:
            self._score = identity.score
        return self._settle_name(identity, now_s, timing) + self._settle_zones(identity, zones, now_s, timing)

    def rename(self, person_id: str | None, now_s: float, reason: str | None = None) -> list[Event]:
        """Zones are left under the old name and entered under the new, so that each person's events pair up."""
        if person_id == self.person_id:
            return []
        events = [self.event(EventType.ZONE_LEFT, now_s, zone, reason) for zone in self.zones]
        if self.person_id:
            events.append(self.event(EventType.PERSON_RETRACTED, now_s, reason=reason))
        self.person_id, self.is_stranger, self._was_named = person_id, False, True
        self._score = self.identity.score if self.identity else None
        if person_id:
            events.append(self.event(EventType.PERSON_IDENTIFIED, now_s, reason=reason))
        return events + [self.event(EventType.ZONE_ENTERED, now_s, zone, reason) for zone in self.zones]

    def correct(self, person_id: str | None, now_s: float) -> list[Event]:
        """Take an operator's word: this is that person or, for None, not who it was taken for."""
        taken_for = {self.person_id, self.identity.person_id if self.identity else None}
        self.ruled_out = {other for other in self.ruled_out | taken_for if other and other != person_id}
        self.is_pinned = person_id is not None
        if self.identity and (person_id or self.identity.person_id):
            self.identity = replace(unnamed(self.identity), score=None)
        events = self.rename(person_id, now_s, CORRECTED)
        self.identity = self.identity and self._corrected(self.identity)
        return events

    def give_up_name(self, now_s: float) -> list[Event]:
        self.is_pinned = False
        return self.rename(None, now_s)

    def forget(self, person_id: str) -> None:
        """Drop every mention of an erased person. No event tells of it, since that would be a new mention."""
        self.ruled_out.discard(person_id)
        if self.identity and self.identity.person_id == person_id:
            self.identity = replace(unnamed(self.identity), score=None)
        if self.person_id == person_id:
            self.person_id, self.is_pinned, self._score, self.zones = None, False, None, []

    def end(self, now_s: float) -> list[Event]:
        events = [self.event(EventType.ZONE_LEFT, now_s, zone) for zone in self.zones]
        events.append(self.event(EventType.TRACK_ENDED, now_s, self.latest_zone))
        return [replace(event, since_s=self.seen_s) for event in events]

    def event(self, type_: EventType, now_s: float, zone_id: int | None = None, reason: str | None = None) -> Event:
        score = self._score if self.person_id and not self.is_pinned else None
        visitor = self.identity.visitor if self.identity and not self.person_id else None
        return Event(type_, now_s, self.sensor, self.number, self.person_id, zone_id, score, visitor, reason=reason)

    def standing(self) -> list[Event]:
        """The events about this track that still hold. `resume` takes them back."""
        events = [self.event(EventType.TRACK_STARTED, self.seen_s)]
        if self.person_id:
            reason = CORRECTED if self.is_pinned else None
            events.append(self.event(EventType.PERSON_IDENTIFIED, self.seen_s, reason=reason))
        if self.is_stranger:
            events.append(self.event(EventType.PERSON_UNKNOWN, self.seen_s))
        retracted = self.event(EventType.PERSON_RETRACTED, self.seen_s)
        events += [replace(retracted, person_id=other) for other in sorted(self.ruled_out)]
        events += [self.event(EventType.ZONE_ENTERED, self.seen_s, zone) for zone in self.zones]
        return events

    def resume(self, event: Event) -> None:
        self.seen_s = event.time_s
        match event.type:
            case EventType.PERSON_IDENTIFIED:
                self.person_id, self._score, self._was_named = event.person_id, event.score, True
                self.is_pinned = event.reason == CORRECTED
            case EventType.PERSON_UNKNOWN:
                self.is_stranger = True
            case EventType.PERSON_RETRACTED if event.person_id:
                self.ruled_out.add(event.person_id)
            case EventType.ZONE_ENTERED if event.zone_id is not None:
                self.zones.append(event.zone_id)

    def _corrected(self, identity: Identity) -> Identity:
        if self.is_pinned and identity.person_id != self.person_id:
            return replace(identity, state=State.KNOWN, person_id=self.person_id, score=None, visitor=None)
        return unnamed(identity) if identity.person_id in self.ruled_out else identity

    def _settle_name(self, identity: Identity, now_s: float, timing: Timing) -> list[Event]:
        verdict = (identity.state, identity.person_id)
        if verdict != self._verdict:
            self._verdict, self._verdict_since_s = verdict, now_s
        is_first_name = identity.state is State.KNOWN and not self._was_named
        if not is_first_name and now_s - self._verdict_since_s < timing.settle_s:
            return []
        events = self.rename(identity.person_id, now_s)
        if identity.state is State.UNKNOWN and not self.is_stranger:
            self.is_stranger = True
            events.append(self.event(EventType.PERSON_UNKNOWN, now_s))
        return events

    def _settle_zones(self, identity: Identity, zones: Sequence[Zone], now_s: float, timing: Timing) -> list[Event]:
        inside = {
            zone.zone_id
            for zone in zones
            if _metres_inside(zone, identity.position_xy_m) >= (-ZONE_MARGIN_M if zone.zone_id in self.zones else 0)
        }
        crossing = sorted(inside.symmetric_difference(self.zones), key=lambda zone: (zone in inside, zone))
        self._crossing_since_s = {zone: self._crossing_since_s.get(zone, now_s) for zone in crossing}
        # A new track's first zone waits a moment for the name, or it would be entered twice.
        if not self.person_id and now_s - self.started_s < timing.settle_s:
            return []
        events = []
        for zone in crossing:
            if now_s - self._crossing_since_s[zone] >= timing.zone_dwell_s:
                del self._crossing_since_s[zone]
                self.zones = [*self.zones, zone] if zone in inside else [kept for kept in self.zones if kept != zone]
                events.append(
                    self.event(EventType.ZONE_ENTERED if zone in inside else EventType.ZONE_LEFT, now_s, zone)
                )
        return events


def unnamed(identity: Identity) -> Identity:
    return replace(identity, state=State.UNKNOWN, person_id=None)


def _metres_inside(zone: Zone, point_xy_m: tuple[float, float]) -> float:
    """The distance to the zone's edge, negative outside."""
    return float(cv2.pointPolygonTest(np.array(zone.polygon_xy_m, np.float32), point_xy_m, measureDist=True))
