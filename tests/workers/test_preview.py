import cv2
import numpy as np
import pytest

from depthid.domain.frame import Frame
from depthid.domain.geometry import KINECT_V2, Floor
from depthid.workers.preview import reach
from tests.support.figures import FLOOR, SHAPE


def covers(polygon, x_m, y_m):
    return cv2.pointPolygonTest(np.float32(polygon), (x_m, y_m), measureDist=False) > 0


def test_reach_ends_at_a_wall_or_at_the_range():
    depth_mm = np.full(SHAPE, 7000, np.uint16)
    depth_mm[:, :256] = 2000
    polygon = reach(Frame(0, depth_mm, KINECT_V2), FLOOR, max_range_m=4.5)
    assert [covers(polygon, -0.5, y_m) for y_m in (0.3, 1.8, 2.3)] == [False, True, False]
    assert [covers(polygon, 1.0, y_m) for y_m in (4.3, 4.7)] == [True, False]


def test_a_sensor_that_looks_down_sees_all_round():
    polygon = reach(Frame(0, np.full(SHAPE, 3000, np.uint16), KINECT_V2), Floor.from_mounting(3, 90), 4.5)
    assert covers(polygon, 0, -1)
    assert cv2.contourArea(np.float32(polygon)) == pytest.approx(512 * 424 * (3 / KINECT_V2.fx) ** 2, rel=0.1)


def test_a_blank_frame_reaches_nowhere():
    assert reach(Frame(0, np.zeros(SHAPE, np.uint16), KINECT_V2), None, 4.5) == ()
