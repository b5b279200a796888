"""Watching people who are surely named, for views that the gallery may learn from."""

import math
import threading
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from depthid.domain.messages import TrackPatch
from depthid.domain.observation import Flaw, Patch, Posture
from depthid.recognition.identifier import BESIDE_M
from depthid.recognition.lessons import CONFIDENT, LESSON_VIEWS
from depthid.site import Seen
from depthid.workers.hub.outlet import Outlet

MAX_WATCHED = 4
MAX_RUNS = 4  # of one track: one for each change of posture
WATCH_S = 120.0
RETRY_S = 600.0  # between two looks at one person

Learn = Callable[[str, str, Sequence[Sequence[Patch]], float], object]  # person, sensor, runs, Unix time


@dataclass(slots=True, eq=False)
class _Watch:
    person_id: str
    breaks: int
    posture: Posture | None
    began_s: float
    runs: list[list[Patch]] = field(default_factory=lambda: [[]])
    is_over: bool = False  # nothing more is collected, since the tracker may have changed bodies


class Learner(Outlet):
    """Call `step` a few times a second. Views stay in memory until `learn` has judged them."""

    def __init__(
        self, seen: Callable[[], Sequence[Seen]], learn: Learn, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._seen, self._learn, self._clock = seen, learn, clock
        self._watches: dict[tuple[str, int], _Watch] = {}
        self._looked_s: dict[str, float] = {}
        self._lock = threading.Lock()

    def wanted_tracks(self) -> Collection[tuple[str, int]]:
        with self._lock:
            return [key for key, watch in self._watches.items() if _is_collecting(watch)]

    def send_patch(self, patch: TrackPatch) -> None:
        with self._lock:
            if (watch := self._watches.get((patch.sensor, patch.track))) and _is_collecting(watch):
                watch.runs[-1].append(patch.patch)

    def erase(self, person_ids: Collection[str]) -> None:
        with self._lock:
            self._watches = {key: each for key, each in self._watches.items() if each.person_id not in person_ids}

    def step(self) -> None:
        now_s, tracks = self._clock(), {(each.sensor, each.identity.track): each for each in self._seen()}
        finished = []
        with self._lock:
            for key, watch in list(self._watches.items()):
                seen = tracks.get(key)
                if seen and _contradicts(seen, watch):
                    del self._watches[key]
                elif not seen or now_s - watch.began_s > WATCH_S:
                    finished.append((key[0], self._watches.pop(key)))
                elif _is_in_doubt(seen, tracks.values()):
                    watch.is_over = True
                elif seen.identity.posture not in (None, watch.posture) and len(watch.runs) < MAX_RUNS:
                    watch.posture = seen.identity.posture
                    watch.runs = [*filter(_is_complete, watch.runs), []]
            self._looked_s = {key: at_s for key, at_s in self._looked_s.items() if now_s - at_s < RETRY_S}
            self._looked_s |= {watch.person_id: now_s for _, watch in finished if any(map(_is_complete, watch.runs))}
            for key, seen in tracks.items():
                self._consider(key, seen, tracks.values(), now_s)
        for sensor, watch in finished:
            if runs := list(filter(_is_complete, watch.runs)):
                self._learn(watch.person_id, sensor, runs, time.time())

    def _consider(self, key: tuple[str, int], seen: Seen, everyone: Collection[Seen], now_s: float) -> None:
        identity, busy = seen.identity, {watch.person_id for watch in self._watches.values()}
        if identity.person_id is None or identity.person_id in busy | self._looked_s.keys():
            return
        is_sure = (identity.confidence or 0) >= CONFIDENT and not seen.corrected and not _is_in_doubt(seen, everyone)
        if is_sure and len(self._watches) < MAX_WATCHED:
            self._watches[key] = _Watch(identity.person_id, identity.likelihoods.breaks, identity.posture, now_s)


def _is_collecting(watch: _Watch) -> bool:
    return not watch.is_over and len(watch.runs[-1]) < LESSON_VIEWS


def _is_complete(run: Sequence[Patch]) -> bool:
    return len(run) >= LESSON_VIEWS / 2


def _contradicts(seen: Seen, watch: _Watch) -> bool:
    identity = seen.identity
    return seen.corrected or identity.person_id != watch.person_id or identity.likelihoods.breaks != watch.breaks


def _is_in_doubt(seen: Seen, everyone: Collection[Seen]) -> bool:
    identity = seen.identity
    others = (other.identity for other in everyone if other.sensor == seen.sensor and other is not seen)
    is_beside = any(math.dist(identity.position_xy_m, other.position_xy_m) < BESIDE_M for other in others)
    return seen.stale or identity.hidden or Flaw.MERGED in identity.flaws or is_beside
