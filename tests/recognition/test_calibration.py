import numpy as np
import pytest

from depthid.domain.errors import InputError
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.recognition.calibration import SiteSample, estimate_threshold
from depthid.recognition.scoring import Scorer
from tests.recognition.views import probe

SIZE = 48


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=-1, keepdims=True)).astype(np.float32)


def site(people, days=(1, 2), seed=0, outfit=0.25):
    """Bodies that all resemble each other somewhat, with an outfit a day and two samples of each outfit."""
    rng = np.random.default_rng(seed)
    samples = []
    for person in range(people):
        body = 1 + rng.normal(size=SIZE)
        for day in days:
            dressed = body + outfit * rng.normal(size=SIZE)
            for view in unit(dressed + 0.1 * rng.normal(size=(2, 1, SIZE))):
                samples.append(SiteSample(f"p{person}", day, view, [[probe(view[0])]]))
    return samples


@pytest.mark.parametrize("rate", [0.01, 0.1])
def test_strangers_never_seen_are_named_at_about_the_chosen_rate(bundle, rate):
    strangers = [sample.passes[0][0] for sample in site(1000, days=(1,), seed=99)]
    shares = []
    for seed in range(4):
        samples = site(30, seed=seed)
        estimate = estimate_threshold(samples, bundle.manifest, rate, None)
        people = np.concatenate([sample.templates for sample in samples]).reshape(30, -1, SIZE)
        gallery = Gallery("", tuple(EnrolledPerson(str(n), own) for n, own in enumerate(people)))
        best = Scorer(gallery, bundle.manifest).score(strangers).max(axis=1)
        shares.append(np.mean(best >= estimate.after.threshold))
        assert estimate.after.strangers_named <= rate
        assert estimate.after.enrolled_named == 1
    assert rate / 10 < np.mean(shares) < 1.5 * rate


def test_it_is_less_sure_with_fewer_people(bundle):
    few, many = (estimate_threshold(site(people), bundle.manifest, 0.01, None) for people in (5, 40))
    assert np.ptp(few.threshold_range) > np.ptp(many.threshold_range) > 0
    assert few.false_alarm_bound == pytest.approx(1 - 0.05 ** (1 / 5))
    assert many.false_alarm_bound < 0.15


def test_a_few_unlike_people_lower_the_threshold_only_a_little(bundle):
    def threshold(people):
        bodies = np.eye(people, SIZE, dtype=np.float32)[:, None]
        samples = [SiteSample(f"p{number}", 1, body, [[probe(body[0])]]) for number, body in enumerate(bodies)]
        return estimate_threshold(samples, bundle.manifest, 0.01, None).after.threshold

    assert 0.9 * bundle.manifest.rule.threshold < threshold(3) < bundle.manifest.rule.threshold
    assert threshold(40) < 0.1


def test_people_are_tested_across_days_where_they_have_several(bundle):
    one, two = (estimate_threshold(site(12, days, outfit=1.5), bundle.manifest, 0.01, 0.9) for days in [(1,), (1, 2)])
    assert (one.people_across_days, one.before.enrolled_named, one.never_named) == (0, 1, ())
    assert (two.people_across_days, two.before.enrolled_named) == (12, 0)
    assert two.never_named


def test_one_person_under_two_names_leaves_no_usable_threshold(bundle):
    samples = site(3)
    samples += [SiteSample("twin", sample.day, sample.templates, sample.passes) for sample in samples[:4]]
    assert not estimate_threshold(samples, bundle.manifest, 0.01, None).is_usable


def test_single_samples_give_a_threshold_but_no_naming_rate(bundle):
    estimate = estimate_threshold(site(12)[::4], bundle.manifest, 0.01, None)
    assert (estimate.after.enrolled_named, estimate.is_usable) == (None, True)


@pytest.mark.parametrize("people", [0, 2])
def test_too_few_people_are_refused(bundle, people):
    with pytest.raises(InputError, match="at least 3"):
        estimate_threshold(site(people), bundle.manifest, 0.01, None)
