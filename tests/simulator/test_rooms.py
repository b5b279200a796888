import itertools
from dataclasses import replace

import numpy as np
import pytest
import torch

from depthid.bundle.runtime import open_session
from depthid.vision.bodies.heads import GRAPH
from depthid_train.simulator.bodies import FIRST_UNSEEN_SEED, BodyModel
from depthid_train.simulator.rooms import MOUNTINGS
from depthid_train.simulator.routes import mingle
from depthid_train.simulator.scenarios import Scenarios
from depthid_train.simulator.sensor import STRUCTURED_LIGHT
from depthid_train.training.detector.clutter import ClutteredRooms
from depthid_train.training.detector.examples import collect_examples
from depthid_train.training.detector.network import fit


@pytest.fixture(scope="module")
def model():
    return BodyModel()


def floor_points_m(frame, floor, where):
    rows, columns = np.nonzero(where & (frame.depth_mm > 0))
    lens, depth_m = frame.intrinsics, frame.depth_mm[rows, columns] / 1000
    rays = np.stack([(columns + 0.5 - lens.cx) / lens.fx, (rows + 0.5 - lens.cy) / lens.fy, np.ones(len(rows))])
    return (floor.rotation() @ (rays * depth_m)).T + np.array((0, 0, floor.sensor_height_m))


@pytest.mark.parametrize("mounting", MOUNTINGS)
def test_the_truth_agrees_with_the_depth(model, mounting):
    frame, truth = next(Scenarios(model, mounting).walkers(8, 1, from_the_start=True).film())
    plain = [person for person in truth.people if person.visible_share > 0.5]
    assert len(plain) >= 4
    for person in plain:
        rows, columns = np.nonzero(truth.labels == person.person)
        assert person.box_xyxy_px == (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
        points_m = floor_points_m(frame, truth.floor, truth.labels == person.person)
        assert np.median(points_m[:, :2], axis=0) == pytest.approx(person.position_xy_m, abs=0.3)
    assert np.quantile(floor_points_m(frame, truth.floor, truth.labels == 0)[:, 2], 0.05) == pytest.approx(0, abs=0.03)


def test_a_seed_gives_one_film_and_its_noise_changes_from_frame_to_frame(model):
    scene = replace(Scenarios(model, seed=3).empty(0.1), sensor=STRUCTURED_LIGHT)
    once, again = ([frame.depth_mm for frame, _ in scene.film()] for _ in range(2))
    assert np.array_equal(once, again)
    assert not np.array_equal(once[0], once[1])


def test_walkers_touch_but_do_not_pass_through_each_other():
    mounting = MOUNTINGS["wall"]
    starts_m = [mounting.spot(across, along) for across in (-1, -0.3, 0.3, 1) for along in (0, 1)]
    routes = mingle(mounting, starts_m, [1.2] * 8, 20, np.random.default_rng(0))
    pairs = itertools.combinations(routes, 2)
    assert 0.33 < min(np.linalg.norm(a.states[:, :2] - b.states[:, :2], axis=1).min() for a, b in pairs) < 0.45


def test_the_shipped_head_detector_judges_unseen_rooms_and_its_training_learns(model):
    rng = np.random.default_rng(7)
    examples = collect_examples(ClutteredRooms(model, range(FIRST_UNSEEN_SEED, FIRST_UNSEEN_SEED + 8), rng), 30, rng)
    is_found = open_session(GRAPH.read_bytes()).run(None, {"window": examples.windows})[0] > 0.5
    assert is_found[examples.is_head].mean() > 0.88
    assert is_found[~examples.is_head].mean() < 0.03

    likeness = fit(examples, 40, rng)(torch.from_numpy(examples.windows)).detach().numpy()
    assert likeness[examples.is_head].mean() > 2 * likeness[~examples.is_head].mean()
