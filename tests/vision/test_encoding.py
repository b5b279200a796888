from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from depthid.bundle.encoding import IMAGE_SHAPES, MID_LEVEL, MM_PER_PIXEL, encode, normalise_range
from depthid.domain.geometry import KINECT_V2, Floor
from depthid.domain.observation import Patch
from depthid_train.simulator.mesh import box
from depthid_train.simulator.render import Camera, render


@pytest.mark.parametrize(
    ("depth_mm", "level"),
    [
        (0, 256),
        (399, 256),
        (400, 1),
        (799, 1),
        (800, 1),
        (801, 1 + 199 / 3200),
        (2400, 100.5),
        (4000, 200),
        (4001, 256),
        (65535, 256),
    ],
)
def test_the_papers_levels_at_each_boundary(depth_mm, level):
    assert normalise_range(np.array([[depth_mm]], np.uint16)).item() == pytest.approx(level)


def test_the_papers_image_keeps_the_background_apart_from_the_farthest_body():
    depth_mm = np.zeros((144, 56), np.uint16)
    depth_mm[:50], depth_mm[50:100] = 800, 4000
    image = encode([Patch(0, depth_mm, (0, 0), KINECT_V2, None)], "paper")[0, 0]
    assert [image[row, 9] for row in (0, 70, 140)] == [0, 199, 255]


def board(floor, position_m, height_m=1.65, width_m=0.5):
    """An upright board that faces the sensor."""
    heading_deg = -np.degrees(np.arctan2(*position_m))
    mesh = box((0, 0, height_m / 2), (width_m, 0.01, height_m)).placed(position_m, heading_deg)
    depth_mm, origin = render(mesh, Camera(KINECT_V2, (512, 424), floor))
    return Patch(0, depth_mm.round().astype(np.uint16), origin, KINECT_V2, floor)


@pytest.mark.parametrize("mounting", [(1.0, 0, 0), (2.4, 30, 0), (2.2, 25, 10)])
@pytest.mark.parametrize("position_m", [(0, 2.2), (1.0, 3.0), (-1.2, 3.8)])
def test_the_metric_image_keeps_true_size_from_any_place(mounting, position_m):
    coverage, nearness = encode([board(Floor.from_mounting(*mounting), position_m)], "metric")[0]
    assert coverage[:, 32].sum() / 252 * MM_PER_PIXEL == pytest.approx(1650, abs=20)
    assert coverage[70].sum() / 252 * MM_PER_PIXEL == pytest.approx(500, abs=20)
    assert coverage[-2, 32] > 0
    assert np.abs(nearness[coverage > 0].astype(int) - MID_LEVEL).max() <= 4


def test_without_a_floor_the_body_stands_on_its_lowest_points():
    patch = board(Floor.from_mounting(1.0, 0), (0, 3))
    known, unknown = encode([patch, replace(patch, floor=None)], "metric")[:, 0].astype(int)
    assert np.abs(known - unknown).sum() < 0.02 * known.sum()


@given(
    arrays(np.uint16, st.tuples(st.integers(1, 40), st.integers(1, 40))),
    st.sampled_from([None, Floor.from_mounting(3, 90), Floor.from_mounting(2, 20, 5)]),
    st.sampled_from(list(IMAGE_SHAPES)),
)
def test_any_crop_encodes_the_same_alone_and_in_a_batch(depth_mm, floor, encoding):
    patch = Patch(0, depth_mm, (200, 100), KINECT_V2, floor)
    alone, batch = encode([patch], encoding), encode([replace(patch, depth_mm=depth_mm // 2), patch], encoding)
    assert alone.shape == (1, *IMAGE_SHAPES[encoding])
    assert np.array_equal(alone[0], batch[1])
