"""Turns the frames of one sensor into labelled bodies, and keeps what that takes: the mounting and the background."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from depthid.domain.arrays import Floats, Mask
from depthid.domain.frame import Frame
from depthid.domain.geometry import Floor
from depthid.domain.kernel import kernel
from depthid.domain.observation import Patch
from depthid.vision.bodies.body import MIN_SOLID_M2, Body
from depthid.vision.bodies.cutout import cut_out, cut_out_indexed
from depthid.vision.bodies.finding import find_bodies
from depthid.vision.bodies.heads import HeadJudge
from depthid.vision.bodies.judge import BodyJudge
from depthid.vision.bodies.measuring import measure_bodies
from depthid.vision.bodies.parts import MAX_PARTS
from depthid.vision.bodies.portraits import Setting
from depthid.vision.bodies.survey import HeadSurvey
from depthid.vision.grid import NOBODY, Grid, Labels, solid_m2
from depthid.vision.mounting.estimate import Mounting
from depthid.vision.options import ObserverOptions
from depthid.vision.scene.background import Background
from depthid.vision.scene.knock import KnockWatch

LEARN_EVERY_S = 0.099
WALKING_M_S = 0.6
FOLLOW_BEYOND_M = 1.5  # past the range of naming; further off, most change is noise
WARM_UP_S = 2.5  # the picture may shift while a sensor starts, which is no knock


class Segments(NamedTuple):
    labels: Labels  # on the grid; each is an index into `bodies`
    bodies: list[Body]
    index_values: list[int] | None = None  # of each body, where the frame has its own body index


class Segmenter:
    def __init__(self, frame: Frame, options: ObserverOptions) -> None:
        self._options = options
        self._reach_m = options.max_range_m + FOLLOW_BEYOND_M
        self.grid = Grid(frame, options.floor or Floor.from_mounting(1.0, 0.0, options.roll_deg))
        self.mounting = Mounting(self.grid, options)
        self._background: Background | None = None
        self._watch = KnockWatch(self.grid)
        self._heads, self._judge = HeadJudge(), BodyJudge()
        self._survey = HeadSurvey(frame.captured_at_s)
        self._nothing = Segments(np.full(self.grid.shape, NOBODY, np.int16), [])
        self._started_s = self._learnt_at_s = frame.captured_at_s
        self._quiet_at_s = -math.inf

    def can_skip(self, frame: Frame) -> bool:
        """A room in which nothing has changed is looked at only as often as it is learnt."""
        return 0 < frame.captured_at_s - self._quiet_at_s < LEARN_EVERY_S and frame.body_index is None

    def load(self, frame: Frame) -> bool:
        """Take the next frame, and say whether it shows that up is another way than was thought."""
        view, now_s = self.grid.view, frame.captured_at_s
        self.grid.load(frame)
        self.mounting.survey(now_s)
        is_masked = self._options.segmented or frame.body_index is not None
        if self._background is None and not is_masked and view.depth_m.any():
            self._background, self._survey = Background(view, np.zeros(self.grid.shape, np.bool_)), HeadSurvey(now_s)
        if not self.mounting.is_curious(now_s):
            return False
        if frame.body_index is not None:
            changed = (self.grid.from_frame(frame.body_index) > 0) & (view.depth_m > 0)
        else:
            changed = self._background.changed(view, self._reach_m) if self._background else view.depth_m > 0
        if has_turned := self.mounting.review(frame, changed):
            self._survey = HeadSurvey(now_s)
        return has_turned

    def segment(self, frame: Frame, expected_m: Floats, is_idle: bool) -> Segments:
        """The bodies in the loaded frame. `expected_m` is (N, 3): x, y and top of the people being followed.

        While the tracker `is_idle`, a change that is too slight to start a track is not looked into.
        """
        if frame.body_index is not None:
            segments = self._read_index(frame)
        else:
            foreground = self._foreground(frame, expected_m)
            if is_idle and solid_m2(self.grid.view, foreground) < MIN_SOLID_M2:
                self._quiet_at_s = frame.captured_at_s if self._background else -math.inf
                return self._nothing
            segments = Segments(*find_bodies(frame, self.grid, foreground, self._heads, expected_m))
        setting = Setting(self.mounting.stance.is_measured, not self._options.segmented)
        bodies = self._judge.judge(self.grid, segments.labels, segments.bodies, setting, frame.captured_at_s)
        return segments._replace(bodies=bodies)

    def learn(self, frame: Frame, labels: Labels, speeds_m_s: dict[int, float]) -> bool:
        """Learn the room from the frame just segmented, and say whether the sensor was knocked.

        `speeds_m_s` has the label of each body that is a person.
        """
        now_s = frame.captured_at_s
        elapsed_s = now_s - self._learnt_at_s
        if elapsed_s < LEARN_EVERY_S:
            return False
        self._learnt_at_s = now_s
        if self._background is not None:
            # Nothing of a walker keeps still, so whatever does in their mask is furniture that they brushed past.
            lingering = _cells_of(labels, (label for label, speed in speeds_m_s.items() if speed < WALKING_M_S))
            self._background.learn(self.grid.view, lingering, elapsed_s)
        if self._options.segmented or not self._watch.is_due(now_s):
            return False
        if not self._watch.is_knocked(people := _cells_of(labels, speeds_m_s), now_s):
            return False
        self.mounting.survey(now_s, is_knocked=True)
        if self._background is not None:
            self._background, self._survey = Background(self.grid.view, unknown=people), HeadSurvey(now_s)
        return now_s > self._started_s + WARM_UP_S

    def patch(self, frame: Frame, segments: Segments, label: int) -> Patch:
        body, floor = segments.bodies[label], self.mounting.floor
        if segments.index_values is not None:
            return cut_out_indexed(frame, self.grid, body, segments.index_values[label], floor)
        return cut_out(frame, self.grid, segments.labels, label, body, floor, not self._options.segmented)

    def _foreground(self, frame: Frame, expected_m: Floats) -> Mask:
        if self._background is None:
            return self.grid.view.depth_m > 0
        foreground = self._background.foreground(self.grid.view, self._reach_m)
        for cells in self._survey.overlooked_people(frame, self.grid, foreground, expected_m):
            self._background.forget(cells)
            foreground |= cells
        return foreground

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
    return _look_up(is_chosen, labels)


@kernel
def _look_up(table: Mask, labels: Labels) -> Mask:
    cells = np.empty(labels.shape, np.bool_)
    for row in range(labels.shape[0]):
        for column in range(labels.shape[1]):
            cells[row, column] = table[np.uint8(labels[row, column])]
    return cells
