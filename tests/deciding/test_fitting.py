import numpy as np
import pytest
from msgspec.structs import replace

from depthid.bundle.manifest import DecisionRule, Manifest
from depthid.bundle.model import Bundle
from depthid.domain.exposure import Exposure
from depthid.domain.identity import Likelihoods
from depthid.recognition.decision import decide
from depthid.recognition.looks import unit
from depthid.recognition.sample import EmbeddedSample
from depthid.recognition.scoring import Scorer
from depthid_train.deciding.episodes import Resident, draw_episodes
from depthid_train.deciding.fitting import fit_weights
from depthid_train.deciding.sites import FITTING_SITES, SAMPLES, TRIAL_SITES, VISITS
from depthid_train.job import Job
from depthid_train.recipes.loading import load_recipe
from depthid_train.training import rule

SIZE = 48


def made_up_site(rng):
    def run(body):
        states = unit(np.float32(body + 0.9 * rng.normal(size=SIZE) + 0.5 * rng.normal(size=(2, SIZE))))
        return EmbeddedSample((0.0, 0.2), states, np.full(2, 0.5, np.float32), [Exposure()] * 2)

    bodies = rng.normal(size=(12, SIZE))
    return [Resident([run(body) for _ in range(SAMPLES)], [run(body) for _ in VISITS], False) for body in bodies]


@pytest.mark.parametrize("has_look_alikes", [False, True])
def test_the_fitted_confidence_comes_true_at_other_sites(monkeypatch, has_look_alikes):
    if not has_look_alikes:
        monkeypatch.setattr("depthid_train.deciding.episodes.MOST_BUILD", 0.0)
    rng, manifest = np.random.default_rng(0), Manifest(encoding="metric", rule=DecisionRule(0.7, 0, 0.9, binding=False))
    weights, _ = fit_weights(draw_episodes([made_up_site(rng) for _ in range(20)], 200, rng), manifest)
    manifest, said = replace(manifest, rule=replace(manifest.rule, weights=weights)), []
    for episode in draw_episodes([made_up_site(rng) for _ in range(20)], 200, rng):
        fits = Scorer(episode.gallery, manifest).compare([visit.probe(manifest) for visit in episode.visits])
        for fit, truth in zip(fits, episode.truths, strict=True):
            confidence = decide([Likelihoods(fit.matches(), len(fit.scores))]).confidence
            said.append((confidence, fit.matches()[0].person_id == str(truth)))
    confidence, is_right = np.array(said).T
    for low, high in ((0, 0.2), (0.2, 0.8), (0.8, 1)):
        among = (low <= confidence) & (confidence <= high)
        assert among.sum() > 50
        excess = confidence[among].mean() - is_right[among].mean()
        assert excess < 0.08
        # One slope cannot fit look-alikes and the rest, so among them a middling confidence is too modest.
        assert excess > -0.08 or (has_look_alikes and low == 0.2)


def test_no_trial_site_is_of_a_kind_that_the_rule_was_fitted_on():
    fitting, trial = ({(s.population, s.sensor, s.mounting) for s in sites} for sites in (FITTING_SITES, TRIAL_SITES))
    assert fitting.isdisjoint(trial)


@pytest.mark.slow
def test_fitting_changes_the_rule_and_keeps_the_bundles_id(tmp_path, monkeypatch):
    monkeypatch.setattr(rule, "FITTING_SITES", FITTING_SITES[:1])
    rule.fit_rule(Job("rule", load_recipe("rule", ["people=3", "episodes=10"]), tmp_path, out=tmp_path / "out"))
    before, after = Bundle(), Bundle(tmp_path / "out")
    assert (after.id, after.manifest.rule.binding) == (before.id, False)
    assert after.manifest.rule.weights != before.manifest.rule.weights
