import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthid.domain.errors import InputError
from depthid.places.polygons import check_polygon


def check(*corners):
    check_polygon(corners, -50, 50, "metres")


@pytest.mark.parametrize(
    "corners",
    [
        ((0, 0), (1, 1), (1, 0), (0, 1)),
        ((0, 0), (4, 0), (4, 2), (2, 0), (0, 2)),
        ((0, 0), (1, 1), (2, 2), (2, 0), (1, 1), (0, 2)),
        ((0, 0), (2, 0), (1, 0), (1, 1)),
    ],
    ids=["bow tie", "corner on an edge", "through one corner twice", "doubles back"],
)
def test_a_polygon_that_crosses_itself_is_refused(corners):
    with pytest.raises(InputError, match="crosses itself"):
        check(*corners)


def test_hollow_shapes_closed_rings_and_double_clicks_are_fine():
    check((0, 0), (3, 0), (3, 2), (2, 2), (2, 1), (1, 1), (1, 2), (0, 2))
    check((0, 0), (1, 0), (1, 1), (0, 0))
    check((0, 0), (1, 0), (1, 0), (2, 0), (2, 1))


@given(st.lists(st.floats(0.5, 20), min_size=4, max_size=64))
def test_corners_in_order_round_a_point_never_cross(radii):
    step = math.tau / len(radii)
    check(*((radius * math.cos(n * step), radius * math.sin(n * step)) for n, radius in enumerate(radii)))
