"""Enrolments from a live track. Their views stay in memory until an operator gives them a name."""

import secrets
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from depthid.domain.errors import ConflictError, NotFoundError
from depthid.domain.identity import Identity
from depthid.domain.messages import TrackPatch
from depthid.domain.observation import Patch
from depthid.people.enrolment.coverage import Coverage, measure_coverage
from depthid.recognition.sample import Sample

MAX_OPEN = 8
MAX_PATCHES = 450  # a minute, at 7.5 a second
ABANDONED_S = 120.0


@dataclass(slots=True, eq=False)
class Collecting:
    enrolment_id: str
    sensor: str
    track: int
    # By sensor, track and its breaks, so that a track which changes bodies gives two samples and not a mixed one.
    runs: dict[tuple[str, int, int], list[Patch]] = field(default_factory=dict)
    taken_for: set[str] = field(default_factory=set)  # so that erasing one of them drops these views too
    asked_s: float = field(default_factory=time.monotonic)

    @property
    def is_full(self) -> bool:
        return sum(map(len, self.runs.values())) >= MAX_PATCHES


class Enrolments:
    def __init__(self, in_view: Callable[[str, int], Identity | None]) -> None:
        self._in_view = in_view
        self._open: dict[str, Collecting] = {}
        self._lock = threading.Lock()

    def start(self, sensor: str, track: int) -> Collecting:
        self._require_in_view(sensor, track)
        collecting = Collecting(secrets.token_hex(8), sensor, track)
        with self._lock:
            if len(self._open) >= MAX_OPEN:
                raise ConflictError(f"{MAX_OPEN} enrolments are under way already; finish or cancel one")
            self._open[collecting.enrolment_id] = collecting
        return collecting

    def get(self, enrolment_id: str) -> Collecting:
        collecting = self._open.get(enrolment_id)
        if collecting is None:
            raise NotFoundError("this enrolment has been finished, cancelled or abandoned")
        collecting.asked_s = time.monotonic()
        return collecting

    def follow(self, collecting: Collecting, sensor: str, track: int) -> None:
        self._require_in_view(sensor, track)
        with self._lock:
            collecting.sensor, collecting.track = sensor, track

    def samples(self, collecting: Collecting) -> list[Sample]:
        with self._lock:
            return [Sample(tuple(patches), sensor) for (sensor, _, _), patches in collecting.runs.items()]

    def coverage(self, collecting: Collecting) -> Coverage:
        return measure_coverage(*(sample.patches for sample in self.samples(collecting)))

    def close(self, collecting: Collecting) -> None:
        with self._lock:
            self._open.pop(collecting.enrolment_id, None)

    def drop_views_of(self, person_ids: Collection[str]) -> None:
        with self._lock:
            self._open = {key: each for key, each in self._open.items() if each.taken_for.isdisjoint(person_ids)}

    def wanted_tracks(self) -> set[tuple[str, int]]:
        """Asking also drops the enrolments that have been abandoned."""
        with self._lock:
            limit_s = time.monotonic() - ABANDONED_S
            self._open = {key: each for key, each in self._open.items() if each.asked_s > limit_s}
            return {(each.sensor, each.track) for each in self._open.values() if not each.is_full}

    def take(self, message: TrackPatch) -> None:
        source = (message.sensor, message.track)
        identity = self._in_view(*source)
        with self._lock:
            for collecting in self._open.values():
                if (collecting.sensor, collecting.track) == source and not collecting.is_full:
                    earlier = max((run[2] for run in collecting.runs if run[:2] == source), default=0)
                    breaks = identity.likelihoods.breaks if identity else earlier
                    collecting.runs.setdefault((*source, breaks), []).append(message.patch)
                    if identity and identity.person_id:
                        collecting.taken_for.add(identity.person_id)

    def _require_in_view(self, sensor: str, track: int) -> None:
        if self._in_view(sensor, track) is None:
            raise NotFoundError(f"the sensor {sensor} has no track {track} in view")
