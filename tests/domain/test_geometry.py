import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthid.domain.geometry import Floor


@given(st.floats(-20, 90), st.floats(-180, 180))
def test_the_floors_axes_are_a_rotation(tilt_deg, roll_deg):
    floor = Floor.from_mounting(2, tilt_deg, roll_deg)
    assert floor.rotation() @ floor.rotation().T == pytest.approx(np.eye(3), abs=1e-5)
    assert np.linalg.det(floor.rotation()) == pytest.approx(1, abs=1e-5)
    assert floor.tilt_deg == pytest.approx(tilt_deg, abs=1e-3)


@pytest.mark.parametrize(("tilt_deg", "optical_axis"), [(0, (0, 1, 0)), (90, (0, 0, -1))])
def test_right_stays_right_and_the_axis_tilts_down(tilt_deg, optical_axis):
    rotation = Floor.from_mounting(2, tilt_deg).rotation()
    assert rotation @ (1, 0, 0) == pytest.approx((1, 0, 0), abs=1e-6)
    assert rotation @ (0, 0, 1) == pytest.approx(optical_axis, abs=1e-6)


@pytest.mark.parametrize("roll_deg", [-90, 20, 90, 170])
def test_ahead_is_ahead_however_the_sensor_is_turned(roll_deg):
    floor = Floor.from_mounting(2, 25, roll_deg)
    assert floor.roll_deg == pytest.approx(roll_deg)
    assert (floor.rotation() @ (0, 0, 1))[1] > 0.85
