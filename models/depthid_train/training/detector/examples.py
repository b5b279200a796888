"""Labelled windows round the very candidates that the service would ask about."""

from dataclasses import dataclass, replace

import numpy as np

from depthid.domain.arrays import Bytes, Floats, Mask
from depthid.domain.frame import Frame
from depthid.vision.bodies.heads import cut_windows
from depthid.vision.bodies.survey import find_candidates
from depthid.vision.grid import Grid
from depthid_train.progress import progress_bar
from depthid_train.simulator.scenes import Truth
from depthid_train.training.detector.clutter import ClutteredRooms

_CROWN_ABOVE_CENTRE_M = 0.1
_HIT_M = 0.15
_MISS_M = 0.24  # a candidate between the two teaches nothing either way
_JITTER_M = 0.012
_SEGMENTED_SHARE = 0.06


@dataclass(frozen=True, slots=True, eq=False)
class HeadExamples:
    windows: Bytes
    is_head: Mask


def collect_examples(rooms: ClutteredRooms, frames: int, rng: np.random.Generator) -> HeadExamples:
    windows, labels = [], []
    with progress_bar("rendering rooms", frames) as advance:
        for _ in range(frames):
            frame, truth = rooms.draw()
            if rng.random() < _SEGMENTED_SHARE:
                frame = replace(frame, depth_mm=frame.depth_mm * (truth.labels > 0))
            candidates_m = _draw_candidates(frame, truth, rng)
            is_head, is_other = _label_candidates(candidates_m, truth)
            chosen_m = candidates_m[is_head | is_other]
            # A floor that is out of view has to be guessed.
            error_m = rng.normal(0, 0.35 if rng.random() < 0.1 else 0.02)
            chosen_m += rng.normal((0, 0, error_m), _JITTER_M, chosen_m.shape)
            floor = replace(truth.floor, sensor_height_m=truth.floor.sensor_height_m + error_m)
            windows.append(cut_windows(frame, floor, chosen_m))
            labels.append(is_head[is_head | is_other])
            advance("")
    return HeadExamples(np.concatenate(windows), np.concatenate(labels))


def _draw_candidates(frame: Frame, truth: Truth, rng: np.random.Generator) -> Floats:
    """As a survey of the whole room finds them or, now and then, as they are found among moving people."""
    grid = Grid(frame, truth.floor)
    grid.load(frame)
    return find_candidates(grid, grid.from_frame(truth.labels) > 0 if rng.random() < 0.15 else True)


def _label_candidates(candidates_m: Floats, truth: Truth) -> tuple[Mask, Mask]:
    """Which candidates are a head with some of the body in view, and which are surely no head."""
    crowns_m = np.reshape([person.head_m for person in truth.people], (-1, 3)) + np.array((0, 0, _CROWN_ABOVE_CENTRE_M))
    is_shown = np.array([person.is_head_visible and person.visible_share > 0.2 for person in truth.people], bool)
    distances_m = np.linalg.norm(candidates_m[:, None] - crowns_m, axis=2)
    return np.asarray((distances_m[:, is_shown] < _HIT_M).any(axis=1)), np.asarray((distances_m > _MISS_M).all(axis=1))
