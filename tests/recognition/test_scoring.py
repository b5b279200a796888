import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthid.bundle.manifest import DecisionRule, Manifest
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.recognition.scoring import Scorer

X, Y = np.eye(2, dtype=np.float32)


def scores(probes, *people, **rule):
    gallery = Gallery("", tuple(EnrolledPerson(str(n), np.array(own)) for n, own in enumerate(people)))
    return Scorer(gallery, Manifest(encoding="metric", rule=DecisionRule(0.7, **rule))).score(np.array(probes))


def test_a_large_gallery_raises_the_models_threshold_but_not_the_sites():
    manifest = Manifest(encoding="metric", rule=DecisionRule(0.7, crowding=0.5))

    def threshold(people, site=None):
        return Scorer(Gallery("", (EnrolledPerson("", X[None]),) * people, site), manifest).rule.threshold

    assert [threshold(people) for people in (0, 1, 6, 24)] == [0.7, 0.7, 0.7, 0.85]
    assert threshold(24, site=0.6) == 0.6


def test_pooling_favours_a_view_between_the_samples():
    probes = [X, X + Y]
    assert scores(probes, [X, Y])[:, 0] == pytest.approx([1, 0.5**0.5])
    assert scores(probes, [X, Y], pooling=1)[:, 0] == pytest.approx([0.5**0.5, 1])


@given(st.integers(0, 2**32), st.integers(1, 6), st.floats(0, 1))
def test_a_persons_score_does_not_depend_on_who_else_is_enrolled(seed, people, pooling):
    probes, *templates = np.random.default_rng(seed).normal(size=(people + 1, 2, 4)).astype(np.float32)
    alone, among = scores(probes, templates[-1], pooling=pooling), scores(probes, *templates, pooling=pooling)
    assert among[:, -1] == pytest.approx(alone[:, 0], abs=1e-5)
