"""Frames in, observations of tracked people out."""

import math
import time
from collections.abc import Container, Iterable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from depthid.bundle.embedder import embed_patches
from depthid.bundle.model import Bundle
from depthid.domain.arrays import Floats
from depthid.domain.exposure import Exposure
from depthid.domain.frame import Frame
from depthid.domain.geometry import Floor
from depthid.domain.observation import Flaw, MountingWarning, Observation, Patch, Sighting
from depthid.vision.bodies.body import Body
from depthid.vision.mounting.advice import Advisor
from depthid.vision.options import ObserverOptions, Polygon
from depthid.vision.schedule import EmbeddingSchedule
from depthid.vision.segmenter import Segmenter, Segments
from depthid.vision.tracking.track import Track
from depthid.vision.tracking.tracker import Tracker

__all__ = ["Observer", "ObserverOptions", "Polygon"]

MIN_EMBEDDED_M2 = 0.08  # of a flawed view: a head and shoulders
HUDDLE_M = 0.35  # someone who vanished this close to a body is probably part of it
_NO_EXPOSURE = Exposure()


class Observer:
    """Follows the people in one sensor's frames, which must come in order. Without a bundle it embeds nobody."""

    def __init__(self, bundle: Bundle | None, options: ObserverOptions | None = None, first_track: int = 1) -> None:
        self._bundle = bundle
        self._options = options = options or ObserverOptions()
        self._tracker = Tracker(options, first_track)
        rate_hz = options.rate_hz or (bundle.manifest.rate_hz if bundle else math.inf)
        self._schedule = EmbeddingSchedule(rate_hz, eases=options.rate_hz is None)
        self._advisor = Advisor(options)
        self._segmenter: Segmenter | None = None
        self._segments: Segments | None = None
        self.ignore: tuple[Polygon, ...] = options.ignore  # may be replaced between frames
        self.timings_s: dict[str, float] = {}  # of the latest frame: segment, track and embed
        self.knocks = 0  # times that the sensor was moved and the room learnt again

    @property
    def floor(self) -> Floor | None:
        """As given or found; its height is a guess if none is in view. While it is None the sensor counts as level."""
        return self._segmenter.mounting.floor if self._segmenter else self._options.floor

    @property
    def warnings(self) -> tuple[MountingWarning, ...]:
        """What seems wrong with the mounting, by all frames so far. Each may be withdrawn later."""
        return tuple(self._advisor.warnings(self._segmenter.mounting)) if self._segmenter else ()

    @property
    def over_limit(self) -> int:
        """People left out of the latest frame, because `max_people` others were nearer."""
        return self._tracker.over_limit

    @property
    def next_track(self) -> int:
        return self._tracker.next_track

    def end_tracks(self) -> None:
        """Say that frames are being skipped, so that whoever is seen next may be someone else."""
        self._tracker.clear()

    def label_image(self) -> NDArray[np.int64]:
        """(H, W) track ids of the latest frame, in blocks of a few pixels; 0 is nobody."""
        if self._segmenter is None or self._segments is None:
            return np.zeros((1, 1), np.int64)
        ids = np.zeros(len(self._segments.bodies) + 1, np.int64)  # the last stands for nobody
        for track in self._tracker.people:
            if track.label is not None and track.id is not None and track.is_supported:
                ids[track.label] = track.id
        return self._segmenter.grid.to_frame(ids.take(self._segments.labels))

    def observe(self, frame: Frame, patches_for: Container[int] | Literal["all"] = ()) -> Sighting:
        """Everyone in a frame. Those who are due and seen well enough get an embedding and, if asked for, its patch."""
        started = time.perf_counter()
        segmenter = self._segmenter_for(frame)
        if segmenter.can_skip(frame):
            self.timings_s = {"segment": time.perf_counter() - started, "track": 0.0, "embed": 0.0}
            return Sighting(frame.captured_at_s, ())
        if segmenter.load(frame):
            self._tracker.clear()
        expected_m = self._tracker.predict(frame.captured_at_s)
        self._segments = segments = segmenter.segment(frame, expected_m, self._tracker.is_idle)
        segmented = time.perf_counter()

        batch = _Batch(self._bundle, segmenter, frame, segments)
        max_range_m = self._options.max_range_m
        self._tracker.update(
            segments.bodies,
            segmenter.grid,
            lambda: batch.embed(label for label, body in enumerate(segments.bodies) if not body.flaws(max_range_m)),
            all_people=self._options.segmented or frame.body_index is not None,
        )
        self._advisor.watch(in_sight := self._tracker.in_sight)
        segmenter.mounting.follow({track.id: track.body for track in in_sight if track.id is not None})
        speeds_m_s = {track.label: track.motion.speed_m_s for track in self._tracker.people if track.label is not None}
        self.knocks += segmenter.learn(frame, segments.labels, speeds_m_s)
        tracked = time.perf_counter()

        sighting = self._report(frame, segmenter, batch, patches_for)
        ended = time.perf_counter()
        self.timings_s = {"segment": segmented - started, "track": tracked - segmented, "embed": ended - tracked}
        return sighting

    def _segmenter_for(self, frame: Frame) -> Segmenter:
        if self._segmenter is None or not self._segmenter.grid.fits(frame):
            self._segmenter = Segmenter(frame, self._options)
            self._tracker.clear()
        if self.ignore != self._segmenter.grid.ignored:
            self._segmenter.grid.ignore(self.ignore)
        return self._segmenter

    def _report(
        self, frame: Frame, segmenter: Segmenter, batch: "_Batch", patches_for: Container[int] | Literal["all"]
    ) -> Sighting:
        people = {track.id: track for track in self._tracker.people if track.id is not None}
        labels = {
            number: track.label
            for number, track in sorted(people.items())
            if track.label is not None and track.is_supported
        }
        unseen = [track for track in people.values() if track.label is None]
        flaws = {number: self._flaws(people[number], unseen) for number in labels}
        usable = [number for number in labels if _is_usable(people[number].body, flaws[number])]
        flawed = [number for number in usable if flaws[number]]
        kept = people if isinstance(patches_for, str) else patches_for
        due = self._schedule.take_due(people, usable, frame.captured_at_s, flawed, kept)
        embeddings = batch.embed(labels[number] for number in due)
        observations = []
        for number, label in labels.items():
            body = people[number].body
            embedding = embeddings.get(label) if number in due else None
            if embedding is not None and not flaws[number]:
                people[number].remember(embedding)
            observations.append(
                Observation(
                    number,
                    segmenter.grid.to_box(body.first_row, body.first_column, body.last_row, body.last_column),
                    segmenter.grid.to_point(body.head_row, body.head_column),
                    (body.x, body.y),
                    body.top if segmenter.mounting.floor else body.top - body.bottom,
                    flaws[number],
                    embedding,
                    batch.patch(label) if number in due and number in kept else None,
                    people[number].bearing.posture,
                    _NO_EXPOSURE if embedding is None else batch.patch(label).exposure(),
                )
            )
        return Sighting(
            frame.captured_at_s, tuple(observations), tuple(number for number in people if number not in labels)
        )

    def _flaws(self, track: Track, hidden: Iterable[Track]) -> tuple[Flaw, ...]:
        body = track.body
        flaws = body.flaws(self._options.max_range_m)
        is_huddled = any(math.hypot(other.motion.x - body.x, other.motion.y - body.y) < HUDDLE_M for other in hidden)
        return (*flaws, Flaw.MERGED) if is_huddled and Flaw.MERGED not in flaws else flaws


def _is_usable(body: Body, flaws: tuple[Flaw, ...]) -> bool:
    return not flaws or (Flaw.MERGED not in flaws and body.area_m2 >= MIN_EMBEDDED_M2)


class _Batch:
    """The patches and embeddings of one frame, each made at most once."""

    def __init__(self, bundle: Bundle | None, segmenter: Segmenter, frame: Frame, segments: Segments) -> None:
        self._bundle, self._segmenter, self._frame, self._segments = bundle, segmenter, frame, segments
        self._patches: dict[int, Patch] = {}
        self._embeddings: dict[int, Floats] = {}

    def patch(self, label: int) -> Patch:
        if label not in self._patches:
            self._patches[label] = self._segmenter.patch(self._frame, self._segments, label)
        return self._patches[label]

    def embed(self, labels: Iterable[int]) -> dict[int, Floats]:
        """Every embedding so far by label, after one call for those of `labels` that are missing."""
        missing = [label for label in labels if label not in self._embeddings]
        if missing and self._bundle is not None:
            embeddings = embed_patches(self._bundle, [self.patch(label) for label in missing])
            self._embeddings.update(zip(missing, embeddings, strict=True))
        return self._embeddings
