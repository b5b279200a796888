import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthid.bundle.manifest import DecisionRule, Manifest
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.recognition.scoring import Scorer

X, Y, Z = np.eye(3, dtype=np.float32)


def scores(probes, *people, **rule):
    gallery = Gallery("", tuple(EnrolledPerson(str(n), np.array(own)) for n, own in enumerate(people)))
    return Scorer(gallery, Manifest(encoding="metric", rule=DecisionRule(0.7, **rule))).score(np.array(probes))


def test_a_rival_counts_only_above_the_floor():
    probe, rule = 0.8 * X + 0.6 * Y, {"rival_weight": 0.5, "rival_floor": 0.4}
    assert scores([probe], [X], **rule)[0] == pytest.approx([0.8])
    assert scores([probe], [X], [Z], **rule)[0, 0] == pytest.approx(0.8)
    assert scores([probe], [X], [Y], **rule)[0] == pytest.approx([0.7, 0.4])


def test_twins_are_each_others_rival():
    assert scores([X], [X], [X], rival_weight=0.5)[0] == pytest.approx([0.5, 0.5])


def test_pooling_favours_a_view_between_the_samples():
    probes = [X, X + Y]
    assert scores(probes, [X, Y])[:, 0] == pytest.approx([1, 0.5**0.5])
    assert scores(probes, [X, Y], pooling=1)[:, 0] == pytest.approx([0.5**0.5, 1])


@given(st.integers(0, 2**32), st.integers(1, 6), st.floats(0, 1))
def test_rivals_never_change_the_winner_nor_raise_a_score(seed, people, rival_weight):
    vectors = np.random.default_rng(seed).normal(size=(people + 1, 2, 4)).astype(np.float32)
    plain, normalised = scores(*vectors), scores(*vectors, rival_weight=rival_weight)
    assert np.array_equal(plain.argmax(axis=1), normalised.argmax(axis=1))
    assert (normalised <= plain).all()
