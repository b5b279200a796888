import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthid.domain.frame import Frame
from depthid.domain.geometry import Intrinsics
from depthid.sources.orientation import Orientation


def point_m(frame):
    [(row, column)], camera = np.argwhere(frame.depth_mm), frame.intrinsics
    return complex((column + 0.5 - camera.cx) / camera.fx, (row + 0.5 - camera.cy) / camera.fy)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("rotate_deg", [0, 90, 180, 270])
@given(x=st.integers(0, 31), y=st.integers(0, 23))
def test_the_camera_turns_with_the_picture_and_pixels_find_their_way_back(rotate_deg, mirrored, x, y):
    stored = Frame(0, np.zeros((24, 32), np.uint16), Intrinsics(30, 33, 14.2, 12.9))
    stored.depth_mm[y, x] = 1000
    orientation = Orientation(rotate_deg, mirrored)
    upright = orientation.upright(stored)

    turned = point_m(stored) * 1j ** (rotate_deg // 90)  # clockwise, since y is down
    assert point_m(upright) == pytest.approx(-turned.conjugate() if mirrored else turned)
    [(row, column)] = np.argwhere(upright.depth_mm)
    assert orientation.stored_point((column, row), upright.depth_mm.shape) == (x, y)
    assert orientation.stored_box((0, 0, *upright.depth_mm.shape[::-1]), upright.depth_mm.shape) == (0, 0, 32, 24)
    assert np.array_equal(orientation.stored_image(upright.depth_mm), stored.depth_mm)
