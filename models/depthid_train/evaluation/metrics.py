"""Top-k, CMC, nAUC and open-set DIR, in percent, with 95% intervals from resampling people.

Clips of one person are far from independent, so an interval over clips would be much too narrow. Resampling says
nothing when the people are few or all did alike, so the interval of a share is then the exact one for that many people.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.stats import beta, rankdata

from depthid.domain.arrays import Mask

Values: TypeAlias = NDArray[np.float64]
RESAMPLES = 2000
FEWEST_TO_RESAMPLE = 5  # people


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.1f} [{self.low:.1f}, {self.high:.1f}]"


@dataclass(frozen=True, slots=True, eq=False)
class Predictions:
    """One row for each probe: a clip or, in single-shot mode, a frame."""

    people: Sequence[str]  # the candidates
    clips: Sequence[str]
    truths: Sequence[str]  # someone who is not a candidate is a stranger
    scores: Values  # (probes, people); minus infinity where a probe had no usable frame

    def is_own(self) -> Mask:
        """(probes, people)"""
        is_own: Mask = np.array(self.truths)[:, None] == np.array(self.people)
        return is_own

    def is_enrolled(self) -> Mask:
        """(probes,)"""
        return np.isin(self.truths, self.people)

    def select(self, probes: Mask) -> "Predictions":
        kept = np.flatnonzero(probes).tolist()
        clips, truths = [self.clips[i] for i in kept], [self.truths[i] for i in kept]
        return Predictions(self.people, clips, truths, self.scores[kept])

    def own_scores(self) -> Values:
        scores: Values = np.where(self.is_own(), self.scores, -np.inf).max(axis=1)
        return scores

    def rival_scores(self) -> Values:
        """The best score of anyone else: what the probe would get if its person were not enrolled."""
        scores: Values = np.where(self.is_own(), -np.inf, self.scores).max(axis=1)
        return scores

    def ranks(self) -> Values:
        """From 1. A tie counts against the probe, and one without a score is never found."""
        own = self.own_scores()
        return np.where(np.isfinite(own), (self.scores >= own[:, None]).sum(axis=1), np.inf)


def _resampled(truths: Sequence[str]) -> tuple[Values, NDArray[np.intp]]:
    """(1 + RESAMPLES, people) counts of each person, with the sample itself first; and each probe's person."""
    people, owners = np.unique(truths, return_inverse=True)
    draws = np.random.default_rng(0).multinomial(len(people), np.full(len(people), 1 / len(people)), RESAMPLES)
    return np.vstack([np.ones(len(people)), draws]), owners


def _interval(values: Values, people: int | None) -> Estimate:
    """Of a share among so many people, or with None of a difference."""
    value, (low, high) = values[0], np.nanquantile(values[1:], (0.025, 0.975))
    if people and (people < FEWEST_TO_RESAMPLE or math.isclose(low, high)):
        count = float(np.clip(value, 0, 1)) * people  # Clopper and Pearson's
        low = min(low, beta.ppf(0.025, count, people - count + 1) if count else 0)
        high = max(high, beta.ppf(0.975, count + 1, people - count) if count < people else 1)
    return Estimate(*(round(100 * float(each), 2) for each in (value, low, high)))


def mean_over_people(values: Values | Mask, truths: Sequence[str], *, is_share: bool = True) -> Estimate:
    """The mean of a value for each probe."""
    draws, owners = _resampled(truths)
    means = draws @ np.bincount(owners, values) / (draws @ np.bincount(owners))
    return _interval(means, draws.shape[1] if is_share else None)


def hits(runs: Sequence[Predictions], k: int) -> Values:
    """For each probe, the share of the runs (seeds) that have its person among the first k."""
    shares: Values = np.mean([run.ranks() <= k for run in runs], axis=0)
    return shares


def top_k(runs: Sequence[Predictions], k: int) -> Estimate:
    return mean_over_people(hits(runs, k), runs[0].truths)


def top1_gain(runs: Sequence[Predictions], over: Sequence[Predictions]) -> Estimate:
    """Paired, so how hard each person is drops out."""
    return mean_over_people(hits(runs, 1) - hits(over, 1), runs[0].truths, is_share=False)


def cmc(runs: Sequence[Predictions]) -> list[float]:
    ranks = np.concatenate([run.ranks() for run in runs])
    return [round(100 * float((ranks <= k).mean()), 2) for k in range(1, len(runs[0].people) + 1)]


def nauc(runs: Sequence[Predictions]) -> Estimate:
    """The mean height of the CMC curve."""
    people = len(runs[0].people)
    areas = np.mean([np.maximum(people + 1 - run.ranks(), 0) / people for run in runs], axis=0)
    return mean_over_people(areas, runs[0].truths)


def mean_average_precision(predictions: Predictions) -> Estimate:
    """Each person is one entry of the gallery, so a probe's average precision is 1 / its rank."""
    return mean_over_people(1 / predictions.ranks(), predictions.truths)


def can_show(predictions: Predictions, false_alarm_rate: float) -> bool:
    """Whether there are impostors enough for one of them to be that share."""
    return bool(impostors(predictions).sum() * false_alarm_rate >= 1)


def impostors(predictions: Predictions) -> Mask:
    """The strangers' probes. Without any, every probe stands in, as if its own person were not enrolled."""
    is_stranger = ~predictions.is_enrolled()
    return is_stranger if is_stranger.any() else ~is_stranger


def detection_rate(predictions: Predictions, false_alarm_rate: float) -> Estimate:
    """DIR: enrolled probes that are first and over the threshold which that share of impostors passes.

    The threshold is found again in every resample, because its own error is most of the interval.
    """
    draws, owners = _resampled(predictions.truths)
    is_enrolled, is_impostor = predictions.is_enrolled(), impostors(predictions)
    found_at = np.where(predictions.ranks() == 1, predictions.own_scores(), -np.inf)
    rivals = predictions.rival_scores()
    order = np.flatnonzero(is_impostor)[np.argsort(-rivals[is_impostor])]
    rates = np.full(len(draws), np.nan)
    for index, weights in enumerate(draw[owners] for draw in draws):
        passed = weights[order].cumsum()
        if passed[-1] and weights[is_enrolled].any():
            threshold = rivals[order[np.searchsorted(passed, false_alarm_rate * passed[-1], side="right")]]
            rates[index] = weights[found_at > threshold].sum() / weights[is_enrolled].sum()
    return _interval(rates, len(set(owners[is_enrolled])))


def separation(values: Values, is_positive: Mask) -> float:
    """The area under the ROC curve: the chance that a positive has the higher value, from 0 to 1."""
    positives, negatives = is_positive.sum(), (~is_positive).sum()
    return float((rankdata(values)[is_positive].sum() - positives * (positives + 1) / 2) / (positives * negatives))
