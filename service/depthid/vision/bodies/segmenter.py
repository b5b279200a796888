"""Turns the frames of one sensor into labelled bodies, and keeps what that takes: the floor and the background."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from depthid.domain.arrays import Floats, Mask
from depthid.domain.frame import Frame
from depthid.domain.geometry import Floor
from depthid.domain.observation import MountingWarning, Patch
from depthid.vision.bodies.cutout import cut_out, cut_out_indexed
from depthid.vision.bodies.grouping import group_parts
from depthid.vision.bodies.heads import HeadJudge
from depthid.vision.bodies.measuring import Body, measure_bodies
from depthid.vision.bodies.parts import MAX_PARTS, find_parts, locate_heads
from depthid.vision.bodies.survey import Survey
from depthid.vision.grid import NOBODY, Grid, Labels
from depthid.vision.options import ObserverOptions
from depthid.vision.scene.background import Background
from depthid.vision.scene.floor import find_floor
from depthid.vision.scene.knock import KnockWatch

RETRY_FLOOR_S = 2.0
LEARN_EVERY_S = 0.099
WALKING_M_S = 0.6
FOLLOW_BEYOND_M = 1.5  # past the range of naming; further off, most change is noise
WARM_UP_S = 2.5  # the picture may shift while a sensor starts, which is no knock
LEVEL = Floor.from_mounting(1.0, 0.0)  # assumed while no floor is known


class Segments(NamedTuple):
    labels: Labels  # on the grid; each is an index into `bodies`
    bodies: list[Body]
    index_values: list[int] | None = None  # of each body, where the frame has its own body index


class Segmenter:
    def __init__(self, frame: Frame, options: ObserverOptions) -> None:
        self._options = options
        self.floor = options.floor
        self.grid = Grid(frame, self.floor or LEVEL)
        self._floor_due_s = -math.inf
        self._background: Background | None = None
        self._watch = KnockWatch(self.grid)
        self._heads = HeadJudge()
        self._survey = Survey(frame.captured_at_s)
        self._started_s = self._learnt_at_s = frame.captured_at_s

    @property
    def warnings(self) -> tuple[MountingWarning, ...]:
        if self.floor is not None or self._background is None:
            return ()
        return (MountingWarning("no_floor", "no floor is in view: give the mounting with --sensor-height and --tilt"),)

    def segment(self, frame: Frame, expected_m: Floats) -> Segments:
        """The bodies in a frame. `expected_m` is (N, 3): x, y and top of the people being followed."""
        self.grid.load(frame)
        if self.floor is None and frame.captured_at_s >= self._floor_due_s:
            self._look_for_floor(frame.captured_at_s)
        if frame.body_index is not None:
            return self._read_index(frame)
        view = self.grid.view
        mask = view.depth_m > 0 if self._options.segmented else self._foreground(frame, expected_m)
        parts = find_parts(view, mask)
        likeness = self._heads.likeness(frame, self.grid.floor, locate_heads(view, mask, parts.records))
        leaders = group_parts(parts, likeness, expected_m)
        crowns = parts.records["crown"][leaders]
        return Segments(parts.labels, measure_bodies(view, parts.labels, crowns, likeness[leaders]))

    def learn(self, frame: Frame, labels: Labels, speeds_m_s: dict[int, float]) -> bool:
        """Learn the room from the frame just segmented, and say whether the sensor was knocked.

        `speeds_m_s` has the label of each body that is a person.
        """
        now_s = frame.captured_at_s
        elapsed_s = now_s - self._learnt_at_s
        if elapsed_s < LEARN_EVERY_S:
            return False
        self._learnt_at_s = now_s
        people = _cells_of(labels, speeds_m_s)
        if self._background is not None:
            # Nothing of a walker keeps still, so whatever does in their mask is furniture that they brushed past.
            lingering = _cells_of(labels, (label for label, speed in speeds_m_s.items() if speed < WALKING_M_S))
            self._background.learn(self.grid.view, lingering, elapsed_s)
        if self._options.segmented or not self._watch.is_knocked(people, now_s):
            return False
        if self._options.floor is None:
            self._look_for_floor(now_s)
        if self._background is not None:
            self._background, self._survey = Background(self.grid.view, unknown=people), Survey(now_s)
        return now_s > self._started_s + WARM_UP_S

    def patch(self, frame: Frame, segments: Segments, label: int) -> Patch:
        body = segments.bodies[label]
        if segments.index_values is not None:
            return cut_out_indexed(frame, self.grid, body, segments.index_values[label], self.floor)
        return cut_out(frame, self.grid, segments.labels, label, body, self.floor, not self._options.segmented)

    def _look_for_floor(self, now_s: float) -> None:
        grid = self.grid
        if not grid.view.depth_m.any():
            return
        self._floor_due_s = now_s + RETRY_FLOOR_S
        if not self._options.segmented:
            self.floor = find_floor(grid.view.depth_m, grid.camera_rays)
        if self.floor is not None:
            grid.stand_on(self.floor)
            return
        # Some height is needed all the same, and nothing can be under the floor.
        drops_m = (grid.camera_rays[..., 1] * grid.view.depth_m)[grid.view.depth_m > 0]
        lowest_m = float(np.quantile(drops_m, 0.99))
        grid.stand_on(Floor(LEVEL.up, lowest_m + 0.02 if self._options.segmented else max(lowest_m + 0.1, 1.0)))

    def _foreground(self, frame: Frame, expected_m: Floats) -> Mask:
        view = self.grid.view
        if self._background is None:
            nothing = np.zeros(self.grid.shape, np.bool_)
            if not view.depth_m.any():
                return nothing
            self._background, self._survey = Background(view, unknown=nothing), Survey(frame.captured_at_s)
        for cells in self._survey.overlooked_people(frame, self.grid, expected_m):
            self._background.forget(cells)
        return self._background.foreground(view, self._options.max_range_m + FOLLOW_BEYOND_M)

    def _read_index(self, frame: Frame) -> Segments:
        assert frame.body_index is not None
        index = self.grid.from_frame(frame.body_index) * (self.grid.view.depth_m > 0)
        values = np.flatnonzero(np.bincount(index.ravel())[1:]) + 1
        label_of = np.full(256, NOBODY, np.int16)
        label_of[values] = np.arange(len(values))
        labels = label_of.take(index)
        crowns, likeness = np.zeros((len(values), 2), np.int64), np.ones(len(values), np.float32)
        return Segments(labels, measure_bodies(self.grid.view, labels, crowns, likeness), values.tolist())


def _cells_of(labels: Labels, chosen: Iterable[int]) -> Mask:
    is_chosen = np.zeros(MAX_PARTS + 1, np.bool_)  # the last stands for nobody
    is_chosen[list(chosen)] = True
    return is_chosen.take(labels)
