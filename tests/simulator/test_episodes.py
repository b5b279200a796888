import numpy as np
import pytest

from depthid.domain.observation import Posture
from depthid_train.simulator.bodies import FIRST_UNSEEN_SEED, BodyModel
from depthid_train.simulator.clothes_dark import darkened
from depthid_train.simulator.departures import DEPARTURES, departure
from depthid_train.simulator.episodes import FALLS, LOOK_ALIKES, OTHERS, Script, episode
from depthid_train.simulator.frame_noise import FrameNoise
from depthid_train.simulator.outfits import dress
from depthid_train.simulator.rooms import MOUNTINGS
from depthid_train.simulator.sensor import STEREO, TIME_OF_FLIGHT

pytestmark = pytest.mark.slow  # for the body model

HEADS_M = {
    Posture.ON_FLOOR: (0, 0.5),
    Posture.LYING: (0.4, 1.2),
    Posture.SITTING: (0.9, 1.5),
    Posture.STANDING: (0.5, 2),
}


@pytest.fixture(scope="module")
def person():
    model = BodyModel()
    body = model.body(FIRST_UNSEEN_SEED)
    return body, dress(model, body, 0)


def script_for(body, figure):
    return Script(body, figure, MOUNTINGS["wall"], np.random.default_rng(0))


@pytest.mark.parametrize("kind", [*FALLS, *LOOK_ALIKES, *OTHERS])
def test_an_episode_ends_with_the_head_where_its_posture_puts_it(person, kind):
    staged = episode(script_for(*person), kind, 1)
    (actor,), (_, end_s, posture) = staged.scene.actors, staged.stretches[-1]
    lowest_m, highest_m = HEADS_M[posture]
    assert lowest_m < actor.placed(actor.pose(end_s), end_s).head_m[2] < highest_m
    assert (posture is Posture.ON_FLOOR) == (kind in FALLS)


@pytest.mark.parametrize("kind", DEPARTURES)
def test_a_departure_begins_and_ends_with_nobody_in_view(person, kind):
    scene = departure(script_for(*person), kind, 2, TIME_OF_FLIGHT)
    counts = [len(truth.people) for _, truth in scene.film(0.6)]
    assert (counts[0], max(counts), counts[-1]) == (0, 1, 0)


def test_a_dark_jacket_gives_hardly_a_reading(person):
    shares = []
    for figure in person[1], darkened(person[1], ["jacket"]):
        scene = episode(script_for(person[0], figure), "squatting", 1).scene
        frame, truth = list(scene.film(0.25))[1]
        shares.append((frame.depth_mm[truth.labels > 0] > 0).mean())
    assert shares[1] < 0.8 * shares[0]


def test_stereo_waves_grow_with_the_square_of_the_range():
    noise, shape = FrameNoise(STEREO, np.random.default_rng(0)), STEREO.size_wh_px[::-1]
    walls = [np.full(shape, range_mm, np.float32) for range_mm in (2000, 4000)]
    near, far = (noise.read(wall, np.zeros_like(wall), 0, np.random.default_rng(1)) for wall in walls)
    assert far[far > 0].std() / near[near > 0].std() == pytest.approx(4, rel=0.05)
