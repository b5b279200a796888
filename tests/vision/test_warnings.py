import re
from dataclasses import replace

import cv2
import numpy as np
import pytest

from depthid.domain.frame import Frame
from depthid.domain.geometry import KINECT_V2, Floor
from depthid.vision.observer import Observer, ObserverOptions
from tests.support.figures import BO, FLOOR, SHAPE, draw, nobody, stand, walk
from tests.vision.rooms import Watcher, turned

FPS = 5
PASS = nobody(0.4, FPS) + walk(BO, (-1.4, 3.2), (1.2, 2.8), 2.6, FPS)


@pytest.fixture(scope="module")
def frames():
    return [Frame(number / FPS, draw(*people, room=True), KINECT_V2) for number, people in enumerate(PASS)]


def watch(frames, **options):
    """The last observations, the warnings by code, and the observer."""
    observer = Observer(None, ObserverOptions(**options))
    seen = [observer.observe(frame).observations for frame in frames][-1]
    return seen, {warning.code: warning.message for warning in observer.warnings}, observer


def rolled(frame, roll_deg):
    turn = cv2.getRotationMatrix2D((KINECT_V2.cx, KINECT_V2.cy), -roll_deg, 1)
    return replace(frame, depth_mm=cv2.warpAffine(frame.depth_mm, turn, SHAPE[::-1], flags=cv2.INTER_NEAREST))


def without_floor(frame):
    return replace(frame, depth_mm=frame.depth_mm[:265].copy())


def test_a_sound_mounting_draws_no_warning(frames):
    assert watch(frames)[1] == watch(frames, floor=FLOOR)[1] == {}


@pytest.mark.parametrize("turn_deg", [90, 180, 270])
def test_a_turned_sensor_is_followed_and_told_how_to_turn_back(frames, turn_deg):
    (seen,), warnings, observer = watch(turned(frame, turn_deg) for frame in frames)
    assert (seen.height_m, *seen.position_xy_m) == pytest.approx((BO.height_m, 1.2, 2.8), abs=0.12)
    assert warnings["rotated"].endswith(f"--rotate {360 - turn_deg}")
    assert observer.next_track == 2


def test_a_leaning_sensor_is_told_its_roll_and_is_content_with_it(frames):
    leaning = [rolled(frame, 38) for frame in frames]
    assert watch(leaning)[1]["rolled"].endswith("--roll 38")
    (seen,), warnings, _ = watch(leaning, roll_deg=38)
    assert (seen.height_m, warnings) == (pytest.approx(BO.height_m, abs=0.04), {})


def test_a_walker_shows_that_what_the_sensor_faces_is_a_wall(frames):
    (seen,), warnings, observer = watch(map(without_floor, frames))
    assert observer.floor.tilt_deg == pytest.approx(0, abs=1)
    assert seen.height_m == pytest.approx(BO.height_m, abs=0.31)
    assert "--sensor-height" in warnings["no_floor"]


def test_so_does_someone_who_stands_there_from_the_first_frame():
    script = enumerate(stand(BO, 1.6, fps=FPS))
    seen, _, observer = watch(
        without_floor(Frame(n / FPS, draw(*people, room=True), KINECT_V2)) for n, people in script
    )
    assert (len(seen), observer.floor.tilt_deg) == (1, pytest.approx(0, abs=1))


def test_with_no_plane_in_view_a_walk_shows_the_tilt():
    # Moving the principal point up by f tan 12° makes the picture that of a sensor tilted about 12° down.
    lens, script = replace(KINECT_V2, cy=KINECT_V2.cy + 78), nobody(0.4, FPS) + walk(BO, (0, 2.2), (0.3, 4.4), 3, FPS)
    frames = [Frame(n / FPS, draw(*people), lens) for n, people in enumerate(script)]
    frames[0].depth_mm[:20, :20] = 3000
    assert watch(frames)[2].floor.tilt_deg == pytest.approx(12, abs=3)


@pytest.mark.parametrize(("zoom", "height"), [(0.77, "2.3 m"), (1.3, "1.3 m")])
def test_a_wrong_lens_makes_people_absurd(frames, zoom, height):
    lens = replace(KINECT_V2, fx=zoom * KINECT_V2.fx, fy=zoom * KINECT_V2.fy)
    _, warnings, _ = watch(replace(frame, intrinsics=lens) for frame in frames)
    assert height in warnings["heights"]
    assert "--intrinsics" in warnings["heights"]


def test_where_only_things_ever_move_the_settings_are_questioned():
    watcher = Watcher()
    watcher.hold(0.5)
    for x_m in np.linspace(-1.5, 1, 25):
        watcher.hold(0.1, board=(x_m, x_m + 0.6, 3.0, 1.7))
    assert (watcher.tracks(), [warning.code for warning in watcher.observer.warnings]) == (set(), ["unrecognised"])


@pytest.mark.parametrize("scale", [0.05, 5])
def test_a_wrong_unit_is_named_at_the_first_frame(frames, scale):
    _, warnings, _ = watch([replace(frames[0], depth_mm=(frames[0].depth_mm * scale).astype(np.uint16))])
    assert "--depth-scale" in warnings["depth_scale"]


def test_a_given_mounting_that_the_floor_contradicts_is_kept_but_questioned(frames):
    given = Floor.from_mounting(1.0, 15)
    _, warnings, observer = watch(frames[:1], floor=given)
    assert re.search(r"1\.0. m up and tilted 0° down", warnings["wrong_mounting"])
    assert observer.floor == given
