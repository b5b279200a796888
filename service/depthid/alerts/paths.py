"""Where each subject has been lately. It is held in memory, and reaches the disk only with an alert."""

import math
from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from depthid.domain.alert import Footstep
from depthid.domain.plan import Point
from depthid.site.subject import Subject

STRIDE_M = 0.2  # the least move that is noted
MAX_FOOTSTEPS = 600
FOLLOW_S = 60.0  # after an alert
SAVE_INTERVAL_S = 3.0
KEEP_S = 130.0  # after a subject has gone, since an alert may be about that, or about a fall out of sight


@dataclass(slots=True)
class _Trail:
    footsteps: deque[Footstep] = field(default_factory=lambda: deque(maxlen=MAX_FOOTSTEPS))
    listed_s: float = 0.0
    person_id: str | None = None


@dataclass(slots=True)
class _Followed:
    subject: int
    until_s: float
    saved_s: float = 0.0
    saved_through: Footstep | None = None


class Paths:
    def __init__(self) -> None:
        self._trails: dict[int, _Trail] = {}
        self._followed: dict[int, _Followed] = {}  # by alert

    def note(self, subjects: Sequence[Subject], now_s: float) -> None:
        for subject in subjects:
            trail = self._trails.setdefault(subject.subject_id, _Trail())
            trail.listed_s, trail.person_id = now_s, subject.person_id or trail.person_id
            last = trail.footsteps[-1] if trail.footsteps else None
            if not last or last.sensor != subject.sensor or math.dist(last.floor_xy_m, subject.floor_xy_m) >= STRIDE_M:
                plan_xy_m = subject.plan_xy_m and _rounded(subject.plan_xy_m)
                trail.footsteps.append(
                    Footstep(subject.seen_s, subject.sensor, _rounded(subject.floor_xy_m), plan_xy_m)
                )
        self._trails = {subject: trail for subject, trail in self._trails.items() if now_s < trail.listed_s + KEEP_S}

    def follow(self, alert_id: int, subject: int, now_s: float) -> None:
        self._followed[alert_id] = _Followed(subject, now_s + FOLLOW_S)

    def take_grown(self, now_s: float) -> dict[int, list[Footstep]]:
        """By alert: the paths that are to be saved now."""
        grown = {}
        for alert_id, followed in list(self._followed.items()):
            if now_s >= followed.saved_s + SAVE_INTERVAL_S:
                trail = self._trails.get(followed.subject)
                if trail and trail.footsteps[-1] != followed.saved_through:
                    grown[alert_id] = list(trail.footsteps)
                    followed.saved_s, followed.saved_through = now_s, trail.footsteps[-1]
                if now_s >= followed.until_s:
                    del self._followed[alert_id]
        return grown

    def erase(self, person_ids: Collection[str]) -> None:
        self._trails = {subject: trail for subject, trail in self._trails.items() if trail.person_id not in person_ids}


def _rounded(xy_m: Point) -> Point:
    return round(xy_m[0], 2), round(xy_m[1], 2)
