import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthid_train.evaluation.metrics import (
    Predictions,
    can_show,
    cmc,
    detection_rate,
    mean_average_precision,
    mean_over_people,
    nauc,
    separation,
    top1_gain,
    top_k,
)
from depthid_train.paper.unseen_clothes import among_those_tested, fuse


def predictions(*rows, people="abc"):
    truths, scores = zip(*rows, strict=True)
    return Predictions(list(people), [str(n) for n in range(len(rows))], list(truths), np.array(scores, float))


RANKS_1_2_3_1 = predictions(("a", (3, 2, 1)), ("a", (2, 3, 1)), ("b", (2, 1, 3)), ("c", (1, 2, 3)))


def test_top_k_cmc_and_nauc_on_a_worked_example():
    assert top_k([RANKS_1_2_3_1], 1).value == 50
    assert cmc([RANKS_1_2_3_1]) == [50, 75, 100]
    assert nauc([RANKS_1_2_3_1]).value == 75


@pytest.mark.parametrize("scores", [(1, 1, 0), (-np.inf,) * 3], ids=["tie", "no usable frame"])
def test_a_tie_or_a_lost_clip_is_a_miss(scores):
    assert top_k([predictions(("a", scores))], 1).value == 0


def test_the_interval_is_over_people_so_more_clips_do_not_narrow_it():
    few = mean_over_people(np.array([1.0, 1, 0, 1]), list("abcd"))
    many = mean_over_people(np.repeat([1.0, 1, 0, 1], 100), np.repeat(list("abcd"), 100))
    assert few == many
    assert few.low <= 25 < few.value < few.high == 100


def test_a_gain_is_paired():
    gain = top1_gain([RANKS_1_2_3_1], [RANKS_1_2_3_1])
    assert (gain.low, gain.value, gain.high) == (0, 0, 0)


def test_dir_counts_right_names_above_the_strangers_threshold():
    strangers = [(f"x{n}", (n / 10, 0, 0)) for n in range(10)]  # best scores 0 to 0.9
    enrolled = [("a", (0.95, 0, 0)), ("a", (0.85, 0, 0)), ("b", (0.99, 0.98, 0)), ("c", (0, 0, 0.55))]
    rates = [detection_rate(predictions(*enrolled, *strangers), rate).value for rate in (0.01, 0.1, 0.5)]
    assert rates == [25, 50, 75]


def test_without_strangers_each_probe_s_rivals_stand_in():
    assert detection_rate(predictions(("a", (0.9, 0.7, 0)), ("b", (0.1, 0.6, 0))), 0.01).value == 50


@given(st.integers(0, 1000), st.integers(1, 20))
def test_cmc_rises_to_100_and_nauc_is_its_mean(seed, probes):
    rng = np.random.default_rng(seed)
    random = predictions(*[(rng.choice(list("abc")), rng.integers(3, size=3)) for _ in range(probes)])
    curve, area = cmc([random]), nauc([random])
    assert curve == sorted(curve)
    assert curve[-1] == 100
    assert area.value == pytest.approx(np.mean(curve), abs=0.02)
    assert area.low <= area.value <= area.high


def test_separation_is_the_share_of_pairs_in_order():
    assert separation(np.array([0.9, 0.5, 0.5, 0.1]), np.array([True, True, False, False])) == 3.5 / 4


def test_fusion_is_linear_in_the_posterior():
    depth = predictions(("a", (0.6, 0.4, 0)), ("b", (-np.inf,) * 3))
    colour = predictions(("a", (0, 0.2, 0.8)), ("b", (-np.inf,) * 3))
    np.testing.assert_allclose(fuse(depth, colour, 0.75).scores, [[0.45, 0.35, 0.2], [-np.inf] * 3])
    np.testing.assert_array_equal(fuse(depth, colour, 1).scores, depth.scores)
    assert among_those_tested(depth).people == ["a", "b"]


def test_no_failure_among_a_few_people_is_no_certainty():
    perfect = mean_over_people(np.ones(800), np.repeat(list("abcdefgh"), 100))
    assert (perfect.low, perfect.high) == (pytest.approx(100 * 0.025 ** (1 / 8), abs=0.01), 100)


def test_one_percent_takes_a_hundred_strangers():
    def with_strangers(count):
        return predictions(("a", (1, 0, 0)), *[("x", (0, 0, 0))] * count)

    assert [can_show(with_strangers(count), 0.01) for count in (99, 100)] == [False, True]


def test_map_on_the_worked_example():
    assert mean_average_precision(RANKS_1_2_3_1).value == pytest.approx(100 * (1 + 1 / 2 + 1 / 3 + 1) / 4, abs=0.01)
