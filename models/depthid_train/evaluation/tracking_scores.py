"""How well the Observer follows the people in a simulated scene."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import motmetrics
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from depthid.bundle.model import Bundle
from depthid.domain.observation import Sighting
from depthid.vision.observer import Observer
from depthid_train.simulator.scenes import PersonTruth, Scene

Step: TypeAlias = tuple[Sighting, Sequence[PersonTruth]]
Box: TypeAlias = tuple[int, int, int, int]

MIN_OVERLAP = 0.5  # intersection over union of two boxes that match
MAX_RANGE_M = 4.5
MAX_ABSENCE_S = 2.0  # someone who is out of sight for longer may come back as a new track
SAME_PLACE_M = 0.6


@dataclass(frozen=True, slots=True)
class CrowdScore:
    idf1: float
    switches: int
    # `idf1` takes a track that rightly outlasts a long absence for an error. This lets the track be new or the same.
    idf1_either_way: float


class _Moment(NamedTuple):
    visits: list[tuple[int, int]]  # the person and the visit of each who counts
    tracks: list[int]
    distances: NDArray[np.float64]


def watch(scene: Scene, bundle: Bundle, fps: float) -> Iterator[Step]:
    """What an Observer with default options, told nothing of the mounting, makes of each frame."""
    observer = Observer(bundle)
    for frame, truth in scene.film(fps):
        yield observer.observe(frame), truth.people


def is_in_plain_view(person: PersonTruth) -> bool:
    return person.is_head_visible and person.visible_share >= 0.5 and person.range_m <= MAX_RANGE_M


def score_crowd(steps: Iterable[Step]) -> CrowdScore:
    """Only people in plain view must be found. A track on someone else who is partly in view is no error."""
    moments = list(_moments(steps))
    idf1, switches = _score(moments, {})
    return CrowdScore(idf1, switches, _score(moments, _visits_followed_through(moments))[0])


def _moments(steps: Iterable[Step]) -> Iterator[_Moment]:
    seen_at_s: dict[int, float] = {}
    visits: dict[int, int] = {}
    visit_count = 0
    for sighting, people in steps:
        for person in people:
            if sighting.captured_at_s - seen_at_s.get(person.person, -math.inf) > MAX_ABSENCE_S:
                visits[person.person] = visit_count = visit_count + 1
            # A foot or an elbow is too little to follow someone by.
            if person.visible_share >= 0.25 or person.person not in seen_at_s:
                seen_at_s[person.person] = sighting.captured_at_s
        overlaps = box_overlaps([p.box_xyxy_px for p in people], [seen.box_xyxy_px for seen in sighting.observations])
        counted = np.array([is_in_plain_view(person) for person in people], bool)
        rows, columns = linear_sum_assignment(overlaps, maximize=True)
        excused = columns[~counted[rows] & (overlaps[rows, columns] > 0.1)]
        kept = np.setdiff1d(np.arange(len(sighting.observations)), excused)
        yield _Moment(
            [(people[row].person, visits[people[row].person]) for row in np.flatnonzero(counted).tolist()],
            [sighting.observations[column].track for column in kept],
            np.where(overlaps >= MIN_OVERLAP, 1 - overlaps, np.nan)[counted][:, kept],
        )


def _score(moments: Sequence[_Moment], same_as: dict[int, int]) -> tuple[float, int]:
    accumulator = motmetrics.MOTAccumulator(auto_id=True)
    for visits, tracks, distances in moments:
        accumulator.update([same_as.get(visit, visit) for _, visit in visits], tracks, distances)
    scores = motmetrics.metrics.create().compute(accumulator, metrics=["idf1", "num_switches"], return_dataframe=False)
    return float(np.nan_to_num(scores["idf1"])), int(scores["num_switches"])


def _visits_followed_through(moments: Sequence[_Moment]) -> dict[int, int]:
    """Each visit that has mostly the same track as an earlier one of that person, and that earlier visit."""
    tracks = defaultdict[tuple[int, int], Counter[int]](Counter)
    for moment in moments:
        for row, column in np.argwhere(np.isfinite(moment.distances)):
            tracks[moment.visits[row]][moment.tracks[column]] += 1
    firsts: dict[tuple[int, int], int] = {}
    return {
        visit: firsts.setdefault((person, seen.most_common(1)[0][0]), visit) for (person, visit), seen in tracks.items()
    }


def share_kept(steps: Iterable[Step], from_s: float) -> float:
    """For a scene of one person: the share of frames in which there is just one track, on them, and always the same."""
    frames, tracks = 0, Counter[int]()
    for sighting, people in steps:
        if sighting.captured_at_s >= from_s:
            frames += 1
            match sighting.observations, people:
                case [seen], [person] if math.dist(seen.position_xy_m, person.position_xy_m) <= SAME_PLACE_M:
                    tracks[seen.track] += 1
    return max(tracks.values(), default=0) / max(frames, 1)


def last_track_s(steps: Iterable[Step]) -> float:
    """The time of the last frame with any track, seen or hidden; 0 if there never is one."""
    return max((sighting.captured_at_s for sighting, _ in steps if sighting.observations or sighting.hidden), default=0)


def box_overlaps(boxes: Sequence[Box], others: Sequence[Box]) -> NDArray[np.float64]:
    first, second = np.reshape(boxes, (-1, 1, 4)), np.reshape(others, (1, -1, 4))
    sides = np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(first[..., :2], second[..., :2])
    shared = sides.clip(0).prod(axis=2)
    areas = (first[..., 2:] - first[..., :2]).prod(axis=2) + (second[..., 2:] - second[..., :2]).prod(axis=2)
    return np.asarray(shared / (areas - shared))
