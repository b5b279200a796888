import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthid.domain.frame import Frame
from depthid.domain.geometry import KINECT_V2, Intrinsics
from depthid.vision.bodies import heads
from depthid.vision.observer import Observer, ObserverOptions
from tests.support.figures import BO, SHAPE
from tests.vision.rooms import room_with


def blocks(shape, rng):
    side = rng.integers(2, 40)
    coarse = rng.choice((0, 600, 1500, 2500, 3500, 65535), (shape[0] // side + 1, shape[1] // side + 1))
    return coarse.repeat(side, 0).repeat(side, 1)[: shape[0], : shape[1]]


def bumps(shape, rng):
    rows, columns = np.indices(shape) / rng.uniform(3, 12)
    return 2500 + 250 * np.sin(rows) * np.sin(columns)


IMAGES = {
    "all zero": lambda shape, rng: np.zeros(shape),
    "all near": lambda shape, rng: np.full(shape, rng.integers(1, 500)),
    "all far": lambda shape, rng: np.full(shape, 65535),
    "noise": lambda shape, rng: rng.integers(65536, size=shape),
    "near noise": lambda shape, rng: rng.integers(2000, 2400, size=shape),
    "blocks": blocks,
    "bumps": bumps,
    "person": lambda shape, rng: np.resize(room_with((BO, 0.0, 3.0)), shape),
}


def image(kind, shape, rng):
    return np.ascontiguousarray(IMAGES[kind](shape, rng), np.uint16)


@pytest.mark.parametrize("segmented", [False, True])
@given(
    shape=st.sampled_from([SHAPE, SHAPE, (240, 320), (37, 500), (2, 2), (1, 1)]),
    focal_px=st.sampled_from([365.0, 365.0, 60.0, 2000.0]),
    film=st.lists(st.tuples(st.sampled_from(list(IMAGES)), st.sampled_from([0, 0.03, 0.3, 1e4])), max_size=8),
    seed=st.integers(0, 2**32),
)
def test_any_images_give_valid_sightings(bundle, segmented, shape, focal_px, film, seed):
    rng, lens, now_s = np.random.default_rng(seed), Intrinsics(focal_px, focal_px, shape[1] / 2, shape[0] / 2), 0.0
    observer = Observer(bundle, ObserverOptions(segmented=segmented, max_people=12))
    for kind, gap_s in film:
        depth_mm, now_s = image(kind, shape, rng), now_s + gap_s
        untouched = depth_mm.copy()
        sighting = observer.observe(Frame(now_s, depth_mm, lens), patches_for="all")
        tracks = [seen.track for seen in sighting.observations] + list(sighting.hidden)
        assert len(sighting.observations) <= 12
        assert len(set(tracks)) == len(tracks)
        assert np.array_equal(depth_mm, untouched)
        assert observer.label_image().shape == shape
        for seen in sighting.observations:
            left, top, right, bottom = seen.box_xyxy_px
            assert 0 <= left <= seen.head_xy_px[0] < right <= shape[1]
            assert 0 <= top <= seen.head_xy_px[1] < bottom <= shape[0]
            assert math.isfinite(sum(seen.position_xy_m) + seen.height_m)
            assert seen.embedding is None or (np.isfinite(seen.embedding).all() and "merged" not in seen.flaws)


def test_a_field_of_bumps_asks_a_bounded_number_of_questions_of_the_head_detector(monkeypatch):
    asked, cut_windows = [], heads.cut_windows
    monkeypatch.setattr(heads, "cut_windows", lambda *args: asked.append(len(args[2])) or cut_windows(*args))
    rows, columns = np.indices(SHAPE)
    observer = Observer(None)
    observer.observe(Frame(0.0, np.full(SHAPE, 5000, np.uint16), KINECT_V2))
    islands = (rows % 28 < 20) & (columns % 28 < 20)
    observer.observe(Frame(0.1, np.where(islands, 3500, 5000).astype(np.uint16), KINECT_V2))
    assert max(asked) == heads.MAX_WINDOWS
