import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from depthid.domain.errors import InputError
from depthid.domain.observation import Flaw, Observation
from depthid.domain.plan import Placement
from depthid.site.alignment import Footprints, align

FACING = Placement(0.4, 6.5, 172)


def wander(seed, seconds=30):
    """A function from time to a place, within 1.5 m of (0, 3.2), at a walking pace."""
    points = np.random.default_rng(seed).uniform((-1.5, 2), (1.5, 4.4), (3 * seconds, 2))
    times_s = np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1).cumsum() / 0.9
    return lambda time_s: np.array([np.interp(time_s, times_s, axis) for axis in points.T])


def footprints(walkers, placement=None, fps=10, noise_m=0.04, lag_s=0.0, seconds=30, renumber_s=math.inf):
    to_floor = (placement or Placement()).inverse().to_plan
    found, rng = Footprints(), np.random.default_rng(int(placement is None))
    for time_s in np.arange(lag_s, seconds, 1 / fps).tolist():
        places = [to_floor(walker(time_s) + rng.normal(0, noise_m, 2)) for walker in walkers]
        places = [tuple(np.multiply(at, 1 - 0.1 / max(math.hypot(*at), 1))) for at in places]  # the near side
        first = 10 * int(time_s // renumber_s)
        found.add(time_s, [Observation(first + n, (0, 0, 1, 1), (0, 0), at, 1.7) for n, at in enumerate(places)])
    return found


def assert_near(found, truth, within_m, within_deg):
    error = truth.inverse().place(found)
    assert math.hypot(error.x_m, error.y_m) < within_m
    assert abs(error.heading_deg) < within_deg


@settings(max_examples=10)
@given(st.floats(-4, 4), st.floats(0, 7), st.floats(-180, 180), st.integers(0, 1000))
def test_one_walk_places_a_sensor_wherever_it_stands(x_m, y_m, heading_deg, seed):
    truth, walkers = Placement(x_m, y_m, heading_deg), [wander(seed)]
    assert_near(align(footprints(walkers), footprints(walkers, truth, lag_s=0.04)).placement, truth, 0.1, 2)


@pytest.mark.parametrize("seed", range(4))
def test_facing_sensors_at_a_frame_a_second_with_broken_tracks_and_bystanders(seed):
    shared, hard = [wander(seed), wander(seed + 10)], {"fps": 1, "noise_m": 0.1}
    first = footprints([*shared, wander(seed + 20)], renumber_s=3, **hard)
    second = footprints([lambda _: np.array((2.0, 5.0)), *shared], FACING, renumber_s=2, **hard)
    assert_near(align(first, second).placement, FACING, 0.4, 6)


def test_a_short_take_is_enough_where_it_agrees_far_better_than_by_chance():
    def walkers(first):
        return [wander(first + number) for number in range(3)]

    short = {"fps": 1, "seconds": 7}
    first = footprints(walkers(0), **short)
    assert_near(align(first, footprints(walkers(0), FACING, **short)).placement, FACING, 0.4, 6)
    with pytest.raises(InputError, match="share too little"):
        align(first, footprints(walkers(5), FACING, **short))


def test_bodies_that_the_frames_edge_cuts_do_not_turn_the_placement():
    walker, cut = wander(1), Footprints()
    for time_s in np.arange(0, 30, 0.1).tolist():
        x_m, y_m = walker(time_s) * (1 - 0.1 / np.hypot(*walker(time_s)))
        flaws = (Flaw.CUT,) * bool(x_m > 0.2)
        cut.add(time_s, [Observation(1, (0, 0, 1, 1), (0, 0), (x_m - 0.2 * len(flaws), y_m), 1.7, flaws)])
    assert_near(align(cut, footprints([walker], FACING, noise_m=0)).placement, FACING, 0.02, 0.3)


def test_recordings_that_began_half_a_second_apart():
    walker = wander(3)
    late = footprints([lambda time_s: walker(time_s + 0.5)], FACING, fps=1)
    assert_near(align(footprints([walker], fps=1), late).placement, FACING, 0.4, 6)


@pytest.mark.parametrize("fps", [1, 10])
@pytest.mark.parametrize("people", [1, 3])
def test_people_who_walk_in_two_other_rooms_are_refused(fps, people):
    for seed in range(0, 50, 10):
        here, there = ([wander(first + number) for number in range(people)] for first in (seed, seed + 5))
        with pytest.raises(InputError, match="share too little"):
            align(footprints(here, fps=fps), footprints(there, FACING, fps=fps))


def test_too_little_walking_is_refused():
    for walker, seconds in ((lambda _: np.array((0.0, 3.0)), 30), (wander(0), 2)):
        with pytest.raises(InputError, match="share too little"):
            align(footprints([walker], seconds=seconds), footprints([walker], FACING, seconds=seconds))
    with pytest.raises(InputError, match="second sensor saw nobody"):
        align(footprints([wander(0)]), Footprints())
