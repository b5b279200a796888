"""One subject, as the site keeps it while it lasts."""

import math
from dataclasses import dataclass, field

from depthid.domain.events import Event, EventType
from depthid.domain.identity import Likelihoods, Reason, State, Verdict
from depthid.domain.observation import Posture
from depthid.domain.plan import Plan, Point
from depthid.site.itinerary import Itinerary, Place
from depthid.site.likeness import likeness
from depthid.site.track import SensorTrack, range_m
from depthid.site.zones import ZoneFollower

NEARER_M = 0.5  # by which another sensor must be nearer before the subject is in its room
OWN_EVIDENCE_S = 1.0  # until its present tracks have this much, an ended one still speaks for the subject
SURELY_ALIKE = 3.0  # and after that only if they look the same, by these log odds
HANDOVER_S = 5.0  # a track that shared a subject for less than this has its name only by inference
UNJUDGED = Verdict(State.PENDING, reason=Reason.JUST_SEEN)


@dataclass(slots=True, eq=False)
class FollowedSubject:
    subject_id: int
    itinerary: Itinerary
    lead: SensorTrack  # the track whose sensor is the room, or was when sight ended
    began_s: float
    tracks: list[SensorTrack] = field(default_factory=list)  # those that have not ended, the oldest first
    first: SensorTrack | None = None  # the track that it began with, while it may yet turn out to carry on another
    fullest_ended: SensorTrack | None = None  # of its ended tracks, the one with most evidence
    was_lost_blind: bool = False  # its last track ended while the sensor could not see

    verdict: Verdict = UNJUDGED  # as of now; the next two are as announced
    person_id: str | None = None
    is_stranger: bool = False
    verdict_since_s: float = 0.0
    named_at_s: float | None = None
    carried_from_s: float | None = None  # the last sighting before a gap across which the name is only inferred
    is_pinned: bool = False  # an operator gave the name, so evidence has no say
    ruled_out: set[str] = field(default_factory=set)
    owes_unknown: bool = False  # it has just become a stranger

    zones: ZoneFollower = field(default_factory=ZoneFollower)
    told_zones: list[Event] = field(default_factory=list)  # open `zone.entered`s; `since_s` is the last sighting
    last_zone_id: int | None = None  # at the latest sighting
    room_since_s: float = 0.0
    watched_since_s: float | None = None  # None while it has no track on a sensor that is up
    on_floor_since_s: float | None = None  # as announced
    posture_changed_s: float | None = None  # since when the posture has been at odds with that

    @property
    def seen_s(self) -> float:
        return self.itinerary.seen_s

    @property
    def surely_seen_s(self) -> float:
        return self.lead.seen_s if self.lead.is_taken_over else self.seen_s

    @property
    def in_sight(self) -> list[SensorTrack]:
        return [track for track in self.tracks if track.is_in_sight]

    @property
    def is_stale(self) -> bool:
        return bool(self.tracks) and all(track.is_stale for track in self.tracks)

    @property
    def witnesses(self) -> list[SensorTrack]:
        """The tracks whose evidence counts."""
        ended = self.fullest_ended
        if ended is None:
            return self.tracks
        is_needed = sum(track.likelihoods.evidence_s for track in self.tracks) < OWN_EVIDENCE_S
        is_heard = is_needed or all(likeness(ended, track) > SURELY_ALIKE for track in self.tracks)
        return [*self.tracks, ended] if is_heard else self.tracks

    @property
    def likelihoods(self) -> list[Likelihoods]:
        return [track.likelihoods for track in self.witnesses]

    @property
    def visitor(self) -> str | None:
        tracks = (self.lead, *self.tracks)
        return next((track.identity.visitor for track in tracks if track.identity and track.identity.visitor), None)

    @property
    def posture(self) -> Posture | None:
        """By the sensor that sees it best."""
        told = [track for track in self.in_sight if track.identity and track.identity.posture]
        best = min(
            told, key=lambda track: (bool(track.identity and track.identity.flaws), range_m(track)), default=None
        )
        identity = best.identity if best else self.lead.identity
        return identity.posture if identity else None

    def is_comparable(self, other: "FollowedSubject", plan: Plan) -> bool:
        """Whether their being two subjects shows that they are two bodies. Unplaced sensors may see the same floor."""
        return any(plan.relates(a.sensor, b.sensor) for a in self.tracks for b in other.tracks)

    def is_same_visitor(self, other: "FollowedSubject", plan: Plan) -> bool:
        """An anonymous id goes by looks alone, so two bodies that are in sight at once outweigh it."""
        is_shared = self.visitor is not None and self.visitor == other.visitor
        return is_shared and not (self.in_sight and other.in_sight and self.is_comparable(other, plan))

    def attach(self, track: SensorTrack) -> None:
        self.tracks.append(track)
        if track.key not in self.itinerary.tracks:
            self.itinerary.tracks.append(track.key)

    def detach(self, track: SensorTrack, is_witness: bool = True) -> None:
        self.tracks.remove(track)
        self.was_lost_blind = track.is_stale
        if is_witness:
            self.remember(track)
        began_s = min((each.began_s for each in self.tracks), default=-math.inf)
        if self.person_id and self.carried_from_s is None and track.seen_s - began_s < HANDOVER_S:
            self.carried_from_s = began_s

    def lose(self, track: SensorTrack, before: SensorTrack) -> None:
        """The track has gone on with another body, and leaves what it was `before`."""
        self.tracks[self.tracks.index(track)] = before
        self.lead = before if self.lead is track else self.lead
        self.first = before if self.first is track else self.first
        self.detach(before)

    def remember(self, track: SensorTrack) -> None:
        known_s = min(self.fullest_ended.likelihoods.evidence_s, OWN_EVIDENCE_S) if self.fullest_ended else 0.0
        if track.likelihoods.evidence_s >= known_s:
            self.fullest_ended = track

    def begin_again(self, after_s: float) -> None:
        """It was wrongly taken to carry on whoever was last seen then, and may yet turn out to carry on another."""
        later = [track for track in self.tracks if track.seen_s > after_s]
        if later:
            self.tracks, self.first, self.began_s = later, later[0], later[0].began_s
            self.lead = self.lead if self.lead in later else later[0]
        self.fullest_ended = None

    def plan_xy_m(self, plan: Plan) -> Point | None:
        tracks = self.in_sight or [self.lead]
        points = [point for track in tracks if track.xy_m and (point := plan.locate(track.sensor, track.xy_m))]
        if not points:
            return None
        return sum(x_m for x_m, _ in points) / len(points), sum(y_m for _, y_m in points) / len(points)

    def move(self, plan: Plan, now_s: float, dwell_s: float) -> None:
        """Bring the room, the zones and the itinerary up to date with the tracks."""
        itinerary = self.itinerary
        if self.tracks:
            itinerary.followed_s = max(itinerary.followed_s, now_s)
            itinerary.seen_s = max(itinerary.seen_s, *(track.seen_s for track in self.tracks))
            self._choose_lead()
        self.zones.follow(plan.zones, self._whereabouts(plan), dwell_s)
        if not self.tracks or self.is_stale:
            self.watched_since_s = None
            itinerary.be_in({}, is_lost=True)
            return
        if self.watched_since_s is None:
            self.watched_since_s = self.seen_s
        inside = self.zones.inside
        self.last_zone_id = inside[-1].zone_id if inside else None
        places: dict[Place, tuple[float, float]] = {
            each.zone_id: (max(each.entered_s, self.watched_since_s), each.inside_s) for each in inside
        }
        itinerary.be_in(places | {self.lead.sensor: (max(self.room_since_s, self.watched_since_s), self.seen_s)})

    def event(self, type_: EventType, now_s: float, track: SensorTrack | None = None) -> Event:
        track = track or self.lead
        score = track.told_score if self.person_id and track.told_person_id == self.person_id else None
        visitor = None if self.person_id else self.visitor
        return Event(type_, now_s, *track.key, self.person_id, score=score, visitor=visitor, subject=self.subject_id)

    def _choose_lead(self) -> None:
        def rank(track: SensorTrack) -> tuple[bool, bool, float]:
            return track.is_stale, track.is_hidden, range_m(track) - NEARER_M * (track is self.lead)

        lead = min(self.tracks, key=rank)
        if lead.sensor != self.lead.sensor:
            self.room_since_s = self.seen_s
        self.lead = lead

    def _whereabouts(self, plan: Plan) -> dict[str | None, tuple[float, Point] | None]:
        where: dict[str | None, tuple[float, Point] | None] = {track.sensor: None for track in self.tracks}
        if any(sensor in plan.placements for sensor in where):
            xy_m = self.plan_xy_m(plan) if self.in_sight else None
            where[None] = (self.seen_s, xy_m) if xy_m else None
        return where | {track.sensor: (track.seen_s, track.xy_m) for track in self.in_sight if track.xy_m}
