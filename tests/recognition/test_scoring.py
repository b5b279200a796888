import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthid.bundle.manifest import DecisionRule, Manifest
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.recognition.decision import log_ratio_to_name
from depthid.recognition.looks import looks_of, trusted_groups, unit
from depthid.recognition.odds import WHOLE_VIEWS
from depthid.recognition.sample import EmbeddedSample
from depthid.recognition.scoring import USUAL_SPREAD, USUAL_SPREAD_PAIRS, Scorer
from tests.recognition.views import probe

AXES = np.eye(40, dtype=np.float32)
X, Y, COMMON = AXES[0], AXES[1], AXES[-1]


def scorer(people, site=None, **rule):
    gallery = Gallery("", tuple(EnrolledPerson(str(n), np.atleast_2d(own)) for n, own in enumerate(people)), site)
    return Scorer(gallery, Manifest(encoding="metric", rule=DecisionRule(0.7, **{"binding": False} | rule)))


def alike(people, likeness):
    return np.sqrt(1 - likeness) * AXES[:people] + np.sqrt(likeness) * COMMON


def test_a_large_gallery_raises_a_binding_threshold_but_not_the_sites():
    thresholds = [scorer([X] * people, crowding=0.5, binding=True).threshold for people in (0, 1, 6, 24)]
    assert thresholds == [0.7, 0.7, 0.7, 0.85]
    assert scorer([X] * 24, site=0.6, crowding=0.5, binding=True).threshold == 0.6


def test_the_threshold_rises_with_how_alike_the_people_look_and_is_cautious_with_one():
    unlike, somewhat, very = (scorer(alike(8, likeness)).threshold for likeness in (0, 0.25, 0.45))
    assert unlike + 0.05 < somewhat < very - 0.05
    assert scorer([X]).threshold > unlike + 0.05


def test_poor_views_need_a_lower_similarity_and_prove_less_against_someone():
    people, poor = scorer(AXES[:8]), WHOLE_VIEWS * (0.1, 1, 1, 1, 1, 1) + (0, 0, 0, 0.5, 0, 0)
    whole, partial = people.compare([probe(X + 2 * COMMON), probe(X + 2 * COMMON, poor)])
    assert partial.scores[0] > whole.scores[0]
    assert whole.log_ratios[1] + 1 < partial.log_ratios[1] < 0


@given(st.integers(0, 2**32), st.integers(1, 12), st.none() | st.floats(0.3, 0.95))
def test_a_score_reaches_the_threshold_where_the_ratio_is_enough_for_a_name(seed, people, site):
    rng = np.random.default_rng(seed)
    templates = unit(np.float32(rng.normal(size=(people, 40)) + rng.random() * rng.normal(size=40)))
    gallery = scorer(templates, site)
    for fit in gallery.compare([probe(templates[0] + rng.uniform(0, 0.4) * rng.normal(size=40)) for _ in range(8)]):
        clear = np.abs(fit.scores - gallery.threshold) > 0.002
        assert ((fit.scores > gallery.threshold) == (fit.log_ratios > log_ratio_to_name(people)))[clear].all()


def test_the_survey_is_that_of_every_pair():
    templates = unit(np.float32(np.random.default_rng(0).normal(0.5, 1, (9, 40))))
    pairs = (templates @ templates.T)[np.triu_indices(9, 1)]
    squares = pairs.var() * 36 / (1 - pairs.mean()) ** 2 + USUAL_SPREAD**2 * USUAL_SPREAD_PAIRS
    spread = np.sqrt(squares / (35 + USUAL_SPREAD_PAIRS))
    assert scorer(templates).site == pytest.approx([1, (pairs.mean() * 8 / 9) ** 2, spread, 1 / 9], abs=1e-5)


@pytest.mark.parametrize(
    ("people", "groups"),
    [("a", [[0]]), ("ab", [[0]]), ("aba", [[0, 2]]), ("baa", [[1, 2]]), ("abcab", [[0, 3], [1, 4]])],
)
def test_a_sample_that_nothing_agrees_with_is_not_trusted(people, groups):
    agrees = np.array([[one == other for other in people] for one in people])
    assert [np.flatnonzero(group).tolist() for group in trusted_groups(agrees)] == groups


def test_pooling_draws_samples_together_and_learning_leaves_them_alone():
    def looks(pooling, learnt=None):
        return looks_of(EnrolledPerson("", AXES[:2], learnt), lambda _: np.ones((2, 2), bool), pooling)

    assert looks(0) @ X == pytest.approx([1, 0])
    assert looks(1) @ unit(X[None] + Y)[0] == pytest.approx([1, 1])
    np.testing.assert_array_equal(looks(0.5, COMMON[None])[:2], looks(0.5))


def test_views_that_jump_about_count_for_less_than_steady_ones(bundle):
    axes = np.eye(bundle.embedding_size, dtype=np.float32)
    states = np.concatenate([np.tile(axes[0], (4, 1)), axes[1:13]])
    sample = EmbeddedSample(tuple(np.arange(16) / 7.5), states, np.full(16, 0.5, np.float32))
    assert sample.probe(bundle.manifest).direction[0] > 0.99
    assert unit(sample.templates())[0, 0] > 0.99
