"""One sensor's track, as the site remembers it."""

import math
import statistics
from collections import deque
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from depthid.domain.arrays import Floats
from depthid.domain.identity import Identity, Likelihoods
from depthid.domain.observation import Flaw, Posture
from depthid.domain.plan import Point

REACH_M = 8.0  # no sensor finds people further away
PATH_S = 3.0
NOTICING_S = 1.8  # that it takes to notice that a track has changed bodies
MIXED_S = 4.0  # for which its evidence is then of both, unless recognition notices too
STUMBLE_S = 3.0  # for so long after it was hidden or jumped, a track may be on another body
RUNNING_M_S = 2.5
JUMP_M = 0.5  # between two sightings
HALF_BODY_M = 0.10
OVERHEAD_M = 1.0  # nearer than this, it is more and more the top that is seen
STRIDE_S = 0.8  # over which a velocity is taken


class Waypoint(NamedTuple):
    time_s: float
    x_m: float
    y_m: float


@dataclass(slots=True, eq=False)
class SensorTrack:
    sensor: str
    number: int
    began_s: float
    seen_s: float
    identity: Identity | None = None  # None for a track that is remembered from before a restart
    is_hidden: bool = False
    is_stale: bool = False  # its sensor cannot see
    is_taken_over: bool = False  # by another body; this is what is left of the first
    moved_on_s: float | None = None  # when the site found it on another body, until recognition does too
    is_muted: bool = False  # its evidence is still that of the first body
    muted_name: str | None = None  # and stays so for as long as it fits this person
    parted_s: float = -math.inf  # from a subject that another track carries on
    leapt_s: float = -math.inf  # when it last moved further than anyone could
    flawed_s: float = -math.inf
    cut_s: float = -math.inf
    breaks: int = 0
    outlived: Likelihoods | None = None  # from an identity worker that has since restarted, while they are the better
    steady_since_s: float = -math.inf  # when it last came out of hiding, or jumped
    told_person_id: str | None = None
    told_score: float | None = None  # the latest under that name
    is_told_unknown: bool = False
    path: deque[Waypoint] = field(default_factory=lambda: deque(maxlen=200))  # on the sensor's floor, the latest last
    first_steps: list[Waypoint] = field(default_factory=list)
    heights_m: deque[float] = field(default_factory=lambda: deque(maxlen=31))  # whole and upright

    @property
    def key(self) -> tuple[str, int]:
        return self.sensor, self.number

    @property
    def is_in_sight(self) -> bool:
        return not self.is_hidden and not self.is_stale

    @property
    def is_whole(self) -> bool:
        return bool(self.identity and not self.identity.flaws and self.identity.posture in (None, Posture.STANDING))

    @property
    def xy_m(self) -> Point | None:
        return (self.path[-1].x_m, self.path[-1].y_m) if self.path else None

    @property
    def has_stumbled(self) -> bool:
        return self.seen_s - self.steady_since_s < STUMBLE_S

    @property
    def has_leapt(self) -> bool:
        return self.seen_s - self.leapt_s < STUMBLE_S

    @property
    def likelihoods(self) -> Likelihoods:
        if self.is_muted:
            return Likelihoods()
        return self.outlived or (self.identity.likelihoods if self.identity else Likelihoods())

    @property
    def height_m(self) -> float | None:
        return statistics.median(self.heights_m) if len(self.heights_m) >= 3 else None

    @property
    def appearance(self) -> Floats:
        """A unit vector, or an empty one without evidence."""
        return np.frombuffer(self.likelihoods.appearance, np.float16).astype(np.float32)

    def is_other_body(self, identity: Identity) -> bool:
        """Whether recognition says so, and that is news."""
        return identity.likelihoods.breaks > self.breaks and self.moved_on_s is None

    def observe(self, identity: Identity, seen_s: float) -> None:
        if identity.likelihoods.breaks > self.breaks:
            self.parted_s = -math.inf  # its evidence is of the new body already
        if self.moved_on_s is not None:
            is_mixed = seen_s - self.moved_on_s <= MIXED_S or (self.muted_name and _fits(identity) == self.muted_name)
            if identity.likelihoods.breaks > self.breaks or not is_mixed:
                self.moved_on_s, self.is_muted, self.muted_name = None, False, None
        was_hidden = self.identity is not None and self.identity.hidden
        self.outlived = self._outlives(identity.likelihoods)
        self.identity, self.is_hidden, self.breaks = identity, identity.hidden, identity.likelihoods.breaks
        if identity.hidden and self.path:
            return
        if self.xy_m and (was_hidden or math.dist(self.xy_m, identity.position_xy_m) > JUMP_M):
            self.steady_since_s = seen_s
        if self.xy_m and math.dist(self.xy_m, identity.position_xy_m) > 1.0 + RUNNING_M_S * (seen_s - self.seen_s):
            self.leapt_s = seen_s
        self.seen_s = max(self.seen_s, seen_s)
        step = Waypoint(self.seen_s, *identity.position_xy_m)
        self.path.append(step)
        while len(self.path) > 2 and self.path[1].time_s < seen_s - PATH_S:
            self.path.popleft()
        if len(self.first_steps) < 2 or seen_s - self.first_steps[0].time_s <= STRIDE_S:
            self.first_steps = [*self.first_steps[:30], step]
        if identity.flaws or was_hidden:
            self.flawed_s = seen_s
        if Flaw.CUT in identity.flaws:
            self.cut_s = seen_s
        if self.is_whole:
            self.heights_m.append(identity.height_m)

    def begin_again(self, now_s: float, doubt_s: float = NOTICING_S) -> "SensorTrack":
        """It follows another body from here on. Returns what it was, without the steps that are in doubt."""
        steps = [step for step in self.path if step.time_s <= now_s - doubt_s] or list(self.path)[:1]
        before = replace(self, path=deque(steps), heights_m=self.heights_m.copy(), is_taken_over=True)
        before.seen_s = steps[-1].time_s if steps else self.seen_s
        self.began_s, self.first_steps, self.is_told_unknown = now_s, [], False
        self.heights_m.clear()
        return before

    def move_on(self, now_s: float) -> None:
        """It is on another body since it was last hidden or jumped, though its evidence does not show that yet."""
        self.began_s, self.moved_on_s, self.is_muted = self.steady_since_s, now_s, True
        self.first_steps = [step for step in self.path if step.time_s >= self.began_s]
        self.heights_m.clear()

    def settle_on_another(self, now_s: float) -> None:
        """Another sensor shows whose it is now. Poor views may never outweigh what it saw of the first body."""
        self.moved_on_s, self.is_muted = now_s, True
        self.muted_name = _fits(self.identity) if self.identity else None
        self.parted_s = -math.inf

    def keep_only(self, enrolled: Container[str]) -> None:
        """Drop every mention of anyone else. No event tells of it, since that would be a new mention."""
        self.identity, self.outlived = self.identity and among(self.identity, enrolled), None
        if self.muted_name and self.muted_name not in enrolled:
            self.muted_name = None
        if self.told_person_id and self.told_person_id not in enrolled:
            self.told_person_id = self.told_score = None

    def xy_at(self, time_s: float) -> Point:
        later = self.path[-1]
        for step in reversed(self.path):
            if step.time_s <= time_s:
                share = (time_s - step.time_s) / (later.time_s - step.time_s) if later.time_s > time_s else 0.0
                return step.x_m + share * (later.x_m - step.x_m), step.y_m + share * (later.y_m - step.y_m)
            later = step
        return later.x_m, later.y_m

    def last_steps(self) -> list[Waypoint]:
        steps = list(self.path)
        return steps[-max(2, sum(step.time_s >= self.seen_s - STRIDE_S for step in steps)) :]

    def _outlives(self, new: Likelihoods) -> Likelihoods | None:
        """A new worker may only ever see someone seated, where the last one saw them walk in."""
        old = self.likelihoods
        has_restarted = self.outlived is not None or new.evidence_s < old.evidence_s / 2
        is_poorer = new.shortfall is not None and new.evidence_s < old.evidence_s
        return old if has_restarted and is_poorer and new.breaks <= self.breaks else None


def _fits(identity: Identity) -> str | None:
    return next((match.person_id for match in identity.likelihoods.matches if match.log_ratio > 0), None)


def velocity_m_s(steps: Sequence[Waypoint]) -> Point:
    """Zero where the steps span too little time to tell."""
    span_s = steps[-1].time_s - steps[0].time_s if steps else 0.0
    if span_s < 0.2:
        return 0.0, 0.0
    return (steps[-1].x_m - steps[0].x_m) / span_s, (steps[-1].y_m - steps[0].y_m) / span_s


def body_axis(seen_xy_m: Point) -> Point:
    """A sensor places someone by the side that it sees, which is a little nearer to it than their middle."""
    stretch = 1 + HALF_BODY_M / max(math.hypot(*seen_xy_m), OVERHEAD_M)
    return seen_xy_m[0] * stretch, seen_xy_m[1] * stretch


def range_m(track: SensorTrack) -> float:
    return math.hypot(*track.xy_m) if track.xy_m else math.inf


def among(identity: Identity, enrolled: Container[str]) -> Identity:
    """A snapshot that was under way during an erasure may still mention the erased person."""
    matches = identity.likelihoods.matches
    if all(match.person_id in enrolled for match in matches) and identity.person_id is None:
        return identity
    kept = tuple(match for match in matches if match.person_id in enrolled)
    # Whoever fits an erased person best may be that person, whose shape must not be kept either.
    appearance = identity.likelihoods.appearance if kept[:1] == matches[:1] else b""
    return replace(
        identity, person_id=None, likelihoods=replace(identity.likelihoods, matches=kept, appearance=appearance)
    )
