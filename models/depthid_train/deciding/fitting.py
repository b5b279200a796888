"""The `Weights` under which the right answer, a person or "someone else", is likeliest."""

from collections.abc import Iterable

import numpy as np
from scipy.optimize import minimize

from depthid.bundle.manifest import Manifest, Weights
from depthid.recognition.odds import PERSON, Curve, Doubles
from depthid.recognition.scoring import Scorer
from depthid_train.deciding.episodes import GalleryEpisode

START = (0.5, 2.7, -3.0)
STEP_SIZES = np.array([0.1, 0.5, 1.0])  # of each term, for one standard deviation of a circumstance
RIDGE = 1e-3
DOUBT_RIDGE = 3e-3  # towards `START`: real people fail to resemble themselves in ways that are not simulated


def fit_weights(episodes: Iterable[GalleryEpisode], manifest: Manifest) -> tuple[Weights, float]:
    """With the loss, in nats a visit."""
    z, circumstances, visit, is_own = _tabulate(episodes, manifest)
    enrolled, visits = np.bincount(visit)[visit], visit[-1] + 1
    mean, deviation = circumstances.mean(axis=0), circumstances.std(axis=0) + 1e-6
    mean[0], deviation[0] = 0, 1
    standard = (circumstances - mean) / deviation
    sizes = np.tile(STEP_SIZES, (len(mean), 1))
    sizes[PERSON, 1:] = 0
    ridges = np.full(sizes.shape, RIDGE)
    ridges[0] = 0, 0, DOUBT_RIDGE

    def loss_and_gradient(flat: Doubles) -> tuple[float, Doubles]:
        steps = flat.reshape(sizes.shape)
        curve = Curve.of(standard @ (steps * sizes) + START)
        log_ratio, line = curve.log_ratio(z), curve.slope * (z - curve.pivot)
        log_odds = log_ratio - np.log(enrolled)
        log_total = np.zeros(visits)
        np.logaddexp.at(log_total, visit, log_odds)
        error, share = np.exp(log_odds - log_total[visit]) - is_own, np.exp(line - log_ratio)
        by_term = np.stack([-share * curve.slope, share * line, (1 - share) * -np.expm1(curve.log_doubt)], axis=1)
        gradient = standard.T @ (by_term * error[:, None]) * sizes / visits
        loss = (log_total.sum() - log_odds[is_own].sum()) / visits
        return loss + (ridges * steps**2).sum(), (gradient + 2 * ridges * steps).ravel()

    found = minimize(loss_and_gradient, np.zeros(sizes.size), jac=True, method="L-BFGS-B")
    weights = found.x.reshape(sizes.shape) * sizes / deviation[:, None]
    weights[0] += START - mean @ weights
    return Weights(*(tuple(row) for row in (weights.round(4) + 0.0).tolist())), float(found.fun)


def _tabulate(
    episodes: Iterable[GalleryEpisode], manifest: Manifest
) -> tuple[Doubles, Doubles, np.ndarray, np.ndarray]:
    """For each visit and enrolled person: the similarity, the circumstances, the visit and whether it is them."""
    columns, visits = [], 0
    for episode in episodes:
        scorer = Scorer(episode.gallery, manifest)
        z, traits, crowd = scorer.circumstances([visit.probe(manifest) for visit in episode.visits])
        visit, place = np.indices(z.shape).reshape(2, -1)
        site = np.tile(scorer.site, (z.size, 1))
        circumstances = np.column_stack([site, traits[visit], crowd.ravel(), scorer.kin[place]])
        columns.append((z.ravel(), circumstances, visits + visit, np.array(episode.truths)[visit] == place))
        visits += len(z)
    z, circumstances, visit, is_own = map(np.concatenate, zip(*columns, strict=True))
    return z, circumstances, visit, is_own
