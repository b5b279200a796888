import numpy as np
import pytest

from depthid.domain.geometry import KINECT_V2, Floor
from depthid_train.simulator import poses
from depthid_train.simulator.activities import in_part
from depthid_train.simulator.bodies import BodyModel, with_weight_change
from depthid_train.simulator.clothes_dark import dark_pixels, darkened
from depthid_train.simulator.outfits import dress
from depthid_train.simulator.person_falls import FALLS, LOOK_ALIKES, fall, on_all_fours, sitting_on_the_floor
from depthid_train.simulator.populations import YOUNG_MEN
from depthid_train.simulator.render import Camera, render
from depthid_train.simulator.sensor import STEREO, sense
from depthid_train.simulator.shots import draw_viewpoint, shoot
from depthid_train.simulator.skeleton import KNEES, Joint

CAMERA = Camera(KINECT_V2, (512, 424), Floor.from_mounting(1, 0))


@pytest.fixture(scope="module")
def model():
    return BodyModel()


@pytest.fixture(scope="module")
def body(model):
    return model.body(4, YOUNG_MEN)


def facing_the_sensor(body, figure):
    placed = figure.posed(body.habits.posture)[0].placed((0, 3))
    return placed, render(placed, CAMERA)[0]


def test_a_narrow_population_has_one_sex_and_heights_within_ten_centimetres(model):
    bodies = [model.body(seed, YOUNG_MEN) for seed in range(0, 24, 2)]
    assert not any(body.is_female for body in bodies)
    assert 0.05 < np.ptp([body.height_m for body in bodies]) <= 0.1


@pytest.mark.parametrize("gain_kg", [-5, 8])
def test_a_change_of_weight_changes_the_volume_by_as_much(body, gain_kg):
    def litres(mesh):
        return 1000 * np.linalg.det(mesh.vertices_m[mesh.faces]).sum() / 6

    gained_l = litres(with_weight_change(body, gain_kg).figure.mesh) - litres(body.figure.mesh)
    assert gained_l == pytest.approx(gain_kg / 0.95, rel=0.15)


def test_coats_hang_across_the_gap_between_the_thighs(model, body):
    def gap_opens_at(outfit, coat):
        depth_mm = facing_the_sensor(body, dress(model, body, outfit, coat=coat, bag=False))[1]
        middle = depth_mm[:, depth_mm.shape[1] // 2]
        return np.flatnonzero(middle[: round(0.8 * len(middle))]).max() / len(middle)

    assert max(gap_opens_at(outfit, True) - gap_opens_at(outfit, False) for outfit in range(6)) > 0.04


@pytest.mark.parametrize(("garment", "top", "bottom"), [("hair", 0, 0.15), ("jacket", 0.1, 0.6), ("trousers", 0.4, 1)])
def test_a_dark_garment_lies_where_it_is_worn(model, body, garment, top, bottom):
    figure = darkened(dress(model, body, 0, coat=False, bag=False), [garment])
    placed, depth_mm = facing_the_sensor(body, figure)
    rows = np.nonzero(dark_pixels(figure, placed, CAMERA, depth_mm))[0] / len(depth_mm)
    assert top <= rows.min() < rows.max() <= bottom


@pytest.mark.parametrize("kind", FALLS)
def test_a_fall_ends_flat_and_moves_the_way_that_the_head_went(body, kind):
    for seed in range(10):
        fallen = fall(body.habits.posture, kind, np.random.default_rng(seed))
        joints_m = body.figure.posed(fallen.postures[-1][1])[1]
        assert joints_m[: Joint.LEFT_COLLAR, 2].max() < 0.45
        assert joints_m[Joint.HEAD, :2] @ fallen.travel_xy_m > 0


def test_the_look_alikes_of_a_fall_keep_the_chest_up(body):
    rng = np.random.default_rng(0)
    for make in list(LOOK_ALIKES.values()) * 10:
        joints_m = body.figure.posed(make(body.habits.posture, rng))[1]
        assert joints_m[Joint.CHEST, 2] > 0.5
        assert joints_m[Joint.HEAD, 2] < 1.5


def test_floor_poses_touch_the_floor_where_they_should(body):
    rng = np.random.default_rng(0)
    for _ in range(10):
        assert body.figure.posed(sitting_on_the_floor(body.habits.posture, rng))[1][Joint.PELVIS, 2] < 0.25
        assert body.figure.posed(on_all_fours(body.habits.posture, rng))[1][KNEES, 2].max() < 0.25


def test_a_partial_view_keeps_the_head_where_it_was(model, body):
    rng = np.random.default_rng(0)
    whole = shoot(dress(model, body, 0), poses.standing(body, rng), draw_viewpoint(rng, "wall"), 0, rng)
    [part] = in_part([whole], "head and shoulders", rng)
    assert part.origin_xy_px[1] == whole.origin_xy_px[1]
    assert 0.2 < len(part.depth_mm) / len(whole.depth_mm) < 0.5


def test_stereo_waves_grow_with_the_square_of_the_range():
    def spread_mm(range_mm):
        flat_mm, rng = np.full((200, 200), range_mm, np.float32), np.random.default_rng(0)
        readings = [sense(flat_mm, STEREO, rng) for _ in range(8)]
        return np.mean([depth_mm[depth_mm > 0].std() for depth_mm in readings])

    assert spread_mm(4000) / spread_mm(2000) == pytest.approx(4, rel=0.15)
