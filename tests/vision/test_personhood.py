"""The tracker alone, on bodies whose verdicts are given."""

import numpy as np
import pytest

from depthid.domain.frame import Frame
from depthid.domain.geometry import KINECT_V2
from depthid.domain.observation import Posture
from depthid.vision.bodies.body import Body
from depthid.vision.grid import Grid
from depthid.vision.options import ObserverOptions
from depthid.vision.tracking.tracker import Tracker
from tests.support.figures import FLOOR, SHAPE

TOPS_M = {Posture.STANDING: 1.75, Posture.SITTING: 1.3, Posture.LYING: 0.8, Posture.ON_FLOOR: 0.3}


def body(posture=Posture.STANDING, likeness=0.999, x_m=0.0, **others):
    fields = dict.fromkeys(Body._fields, 0.0) | {"x": x_m, "y": 3.0, "depth": 3.0, "top": TOPS_M[posture]}
    fields |= {"area_m2": 0.5, "solid_m2": 0.4, "outline": 5.0} | others
    return Body(**fields).judged(tuple(likeness * (each is posture) for each in Posture))


class Stage:
    def __init__(self, fps):
        frame = Frame(0.0, np.full(SHAPE, 5500, np.uint16), KINECT_V2)
        self.grid, self.tracker, self.fps, self.now_s = Grid(frame, FLOOR), Tracker(ObserverOptions(), 1), fps, 0.0
        self.grid.load(frame)
        self.hold(1)

    def hold(self, seconds, *bodies):
        """Each person's posture at the end, by track; "hidden" for those who are not reported."""
        for _ in range(max(round(seconds * self.fps), 1)):
            self.now_s += 1 / self.fps
            self.tracker.predict(self.now_s)
            self.tracker.update(list(bodies), self.grid, dict, all_people=False)
        return {
            track.id: track.bearing.posture if track.label is not None and track.is_supported else "hidden"
            for track in self.tracker.people
        }


@pytest.fixture(params=[1, 5, 30], ids="{} fps".format)
def stage(request):
    return Stage(request.param)


def test_a_doubtful_shape_is_never_a_person(stage):
    assert stage.hold(30, body(likeness=0.7)) == {}


def test_a_track_that_is_left_on_a_thing_is_hidden_at_once_and_ends_within_three_seconds(stage):
    assert stage.hold(5, body()) == {1: Posture.STANDING}
    assert stage.hold(0.7, body(likeness=0.1)) == {1: "hidden"}
    assert stage.hold(2.2, body(likeness=0.1)) == {}


def test_whoever_goes_down_keeps_their_track_though_little_shows_of_them(stage):
    stage.hold(5, body())
    assert stage.hold(3, body(Posture.ON_FLOOR, x_m=0.5)) == {1: Posture.ON_FLOOR}
    assert stage.hold(120, body(Posture.ON_FLOOR, likeness=0.05, x_m=0.5)) == {1: Posture.ON_FLOOR}


def test_a_fall_that_was_too_quick_to_follow_keeps_its_track():
    stage = Stage(5)
    stage.hold(5, body(cut=0.3))
    assert stage.hold(10, body(Posture.ON_FLOOR, likeness=0.9, x_m=1.0)) == {1: Posture.ON_FLOOR}


def test_what_already_lay_there_does_not_inherit_the_track_of_someone_who_vanishes():
    stage, dog = Stage(5), body(Posture.ON_FLOOR, likeness=0.9, x_m=1.0)
    stage.hold(5, body(cut=0.3), dog)
    assert stage.hold(3, dog) == {}


def test_furniture_that_passed_for_a_person_while_it_was_pushed_is_let_go():
    stage = Stage(5)
    assert [stage.hold(0.2, body(likeness=0.85, x_m=x_m)) for x_m in np.linspace(-2, 0, 10)][-1]
    assert stage.hold(4.5, body(likeness=0.75)) == {}


def test_at_one_frame_a_second_the_next_in_a_file_does_not_take_the_track_of_one_who_walked_out():
    stage = Stage(1)
    passes = [stage.hold(1, body(x_m=x_m)) for x_m in (-1.4, -0.3, 0.8, 1.9, 0.8)]
    assert passes[-2:] == [{1: Posture.STANDING}, {2: Posture.STANDING}]


def test_one_look_is_not_enough_to_be_on_the_floor(stage):
    stage.hold(5, body())
    assert stage.hold(0.2, body(Posture.ON_FLOOR)) == {1: Posture.STANDING}


def test_what_trots_along_the_floor_is_not_a_fallen_person():
    stage = Stage(10)
    assert not any(stage.hold(0.1, body(Posture.ON_FLOOR, 0.99, x_m)) for x_m in np.linspace(-1.5, 1.5, 30))


def test_the_track_goes_with_the_person_and_not_with_the_chair(stage):
    stage.hold(5, body(Posture.SITTING))
    assert stage.hold(4, body(Posture.SITTING, likeness=0.05), body(x_m=0.4)) == {1: Posture.STANDING}
