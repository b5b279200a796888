import gzip
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from depthid.bundle.encoding import MM_PER_PIXEL, encode
from depthid.domain.geometry import KINECT_V2, Floor
from depthid_train.simulator import poses
from depthid_train.simulator.anny_loading import read_blend_shape
from depthid_train.simulator.bodies import BodyModel
from depthid_train.simulator.mesh import box
from depthid_train.simulator.outfits import dress
from depthid_train.simulator.render import Camera, render
from depthid_train.simulator.shots import draw_viewpoint, shoot


@pytest.fixture(scope="module")
def model():
    return BodyModel()


def test_a_box_is_rendered_at_its_true_size_and_range():
    camera = Camera(KINECT_V2, (512, 424), Floor.from_mounting(1, 0))
    depth_mm, _ = render(box((0, 2.1, 1), (0.5, 0.2, 1)), camera)
    assert depth_mm[depth_mm > 0] == pytest.approx(2000, abs=0.1)
    assert np.count_nonzero(depth_mm) == pytest.approx(0.5 * (KINECT_V2.fx / 2) ** 2, rel=0.02)


def test_a_seed_and_an_outfit_always_give_the_same_figure(model):
    first, again, other = (dress(model, model.body(7), outfit).mesh.vertices_m[:1000] for outfit in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_heights_are_those_of_adults_and_look_alikes_are_closer(model):
    heights_m = np.array([model.body(seed).height_m for seed in range(60)])
    assert 1.62 < np.median(heights_m) < 1.76
    assert np.median(np.abs(heights_m[::2] - heights_m[1::2])) < np.median(np.abs(np.diff(heights_m[::2])))


@pytest.mark.parametrize("mounting", ["level", "wall"])
def test_a_body_keeps_its_height_through_sensor_and_encoding(model, mounting):
    body, rng = model.body(3), np.random.default_rng(0)
    figure = dress(model, body, 0)
    shots = [shoot(figure, poses.standing(body, rng), draw_viewpoint(rng, mounting), 0, rng) for _ in range(9)]
    top_rows = encode(shots, "metric")[:, 0].any(axis=2).argmax(axis=1)
    assert (128 - np.median(top_rows)) * MM_PER_PIXEL / 1000 == pytest.approx(body.height_m, abs=0.08)


@pytest.mark.parametrize("text", ["", "2 .1 -0.25 3e-3\n", "0 1 2 3\n4 -.5 0 .125\n"], ids=["no row", "one", "two"])
def test_a_blend_shape_is_read_as_anny_reads_it(tmp_path, text):
    from anny.models.full_model import load_blend_shape

    path = tmp_path / "shape.target.gz"
    path.write_bytes(gzip.compress(text.encode()))
    arguments = str(path), 5, SimpleNamespace(apply=lambda offsets: offsets / 10), torch.float64
    assert torch.equal(read_blend_shape(*arguments), load_blend_shape(*arguments))
