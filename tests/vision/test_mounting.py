import math

import numpy as np
import pytest

from depthid.domain.frame import Frame
from depthid.domain.geometry import KINECT_V2, Floor
from depthid.vision.grid import Grid
from depthid.vision.scene.planes import find_planes
from tests.support.figures import BO, FLOOR, SHAPE, draw
from tests.vision.rooms import Watcher, room_with


def bare_room(floor, table=False):
    """A floor and three walls, perhaps with a wide table, from any mounting."""
    rows, columns = np.indices(SHAPE) + 0.5
    slopes = (columns - KINECT_V2.cx) / KINECT_V2.fx, (rows - KINECT_V2.cy) / KINECT_V2.fy, np.ones(SHAPE)
    x, y, z = np.tensordot(floor.rotation(), slopes, 1)
    depth_m = 1 / np.max([np.abs(x) / 3, y / 5.5, -z / floor.sensor_height_m], axis=0)
    if table:
        top_m = (floor.sensor_height_m - 0.75) / np.maximum(-z, 1e-3)
        depth_m = np.where((np.abs(x * top_m) < 1.1) & (np.abs(y * top_m) < 2.6), top_m, depth_m)
    return np.rint(depth_m * 1000 + np.random.default_rng(0).normal(0, 4, SHAPE)).astype(np.uint16)


def assert_same(found, floor):
    assert np.dot(found.up, floor.up) > math.cos(math.radians(0.5))
    assert found.sensor_height_m == pytest.approx(floor.sensor_height_m, abs=0.02)


@pytest.mark.parametrize(
    ("mounting", "table"),
    [((0.8, 0, 0), False), ((1.5, 8, -4), False), ((2.4, 30, 12), True), ((2.8, 60, 0), True), ((3.4, 90, 0), True)],
)
def test_the_floor_is_found_from_level_to_straight_down(mounting, table):
    watcher, floor = Watcher(), Floor.from_mounting(*mounting)
    watcher.see(bare_room(floor, table))
    assert_same(watcher.observer.floor, floor)


def test_noise_on_a_bare_floor_makes_no_second_plane():
    grid = Grid(Frame(0.0, np.zeros(SHAPE, np.uint16), KINECT_V2), FLOOR)
    rng, rim = np.random.default_rng(0), (grid.camera_rays[..., :2] ** 2).sum(axis=2)
    for _ in range(40):
        depth_m = (3.4 + rng.normal(0, 0.005 + 0.06 * rim**2)).astype(np.float32)
        assert [plane.distance_m for plane in find_planes(depth_m, grid.camera_rays)] == pytest.approx([3.4], abs=0.01)


def test_a_wall_is_no_floor():
    watcher = Watcher()
    watcher.see(np.full(SHAPE, 1500, np.uint16))
    assert watcher.observer.floor is None


def test_heights_and_positions_are_in_metres():
    (seen,) = Watcher().hold(1, (BO, 0.7, 3.0)).observations
    assert seen.height_m == pytest.approx(BO.height_m, abs=0.03)
    assert math.dist(seen.position_xy_m, (0.7, 3.0)) < 0.15


def test_a_given_mounting_serves_where_no_floor_is_in_view():
    from_the_waist_up = draw((BO, 0, 2.5))
    from_the_waist_up[SHAPE[0] // 2 :] = 0
    (seen,) = Watcher(segmented=True, floor=FLOOR).see(from_the_waist_up).observations
    assert seen.height_m == pytest.approx(BO.height_m, abs=0.03)


def test_a_knock_is_noticed_once_and_the_floor_is_found_again():
    watcher, slipped = Watcher(), Floor.from_mounting(2.4, 34, 2)
    for floor in (Floor.from_mounting(2.4, 30), slipped):
        depth_mm = bare_room(floor, table=True)
        for _ in range(40):
            watcher.see(depth_mm)
    assert watcher.observer.knocks == 1
    assert_same(watcher.observer.floor, slipped)
    assert not watcher.tracks()


def test_something_big_before_the_lens_is_no_knock():
    watcher = Watcher()
    watcher.hold(3)
    watcher.hold(2, board=(-0.6, 0.3, 1.0, 2.0))
    watcher.hold(2)
    assert watcher.observer.knocks == 0


def test_a_sensor_that_starts_with_blank_frames_is_waited_for():
    watcher = Watcher()
    watcher.see(np.zeros(SHAPE, np.uint16))
    watcher.see(room_with())
    assert_same(watcher.observer.floor, FLOOR)
