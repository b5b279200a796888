"""A site's own threshold, from its enrolled people: each is left out in turn and plays a stranger to the rest.

Scores are already normalised for the gallery and the kind of view, so the threshold moves that whole rule up or down.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy  # loads scipy.stats on first use, which saves the API a second at each start

from depthid.bundle.manifest import Manifest
from depthid.domain.arrays import Floats
from depthid.domain.errors import InputError
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.recognition.evidence import Probe
from depthid.recognition.scoring import Scorer

MIN_PEOPLE = 3
CONFIDENCE = 0.95
RESAMPLES = 300
MODEL_PAIRS = 28  # a model's own threshold counts for as much as the pairs among eight people
HIGHEST_USABLE = 0.99


@dataclass(frozen=True, slots=True, eq=False)
class SiteSample:
    person_id: str
    day: int
    templates: Floats  # (K, E)
    passes: Sequence[Sequence[Probe]]  # as `EmbeddedSample.passes` gives them


@dataclass(frozen=True, slots=True)
class Rates:
    """What a threshold does to the site's own samples."""

    threshold: float
    strangers_named: float  # share of passes by someone left out that carry a name at any moment
    enrolled_named: float | None  # share of held-out passes that end rightly named; None if nobody has two samples


@dataclass(frozen=True, slots=True)
class SiteEstimate:
    false_alarm_rate: float  # as asked for
    before: Rates
    after: Rates
    threshold_range: tuple[float, float]  # where other groups of as many people would put it
    false_alarm_bound: float  # the most that these people can rule out, assuming nothing about the scores' spread
    people: int
    stranger_passes: int
    people_across_days: int  # whose samples were tested against another day's
    never_named: tuple[str, ...]  # ids of people none of whose held-out passes is named at the new threshold

    @property
    def is_usable(self) -> bool:
        """False if the threshold is so high that the site's own people would never be named."""
        return (
            self.after.threshold < HIGHEST_USABLE
            if self.after.enrolled_named is None
            else self.after.enrolled_named > 0
        )


@dataclass(frozen=True, slots=True, eq=False)
class _OwnPass:
    person_id: str
    own: float  # their score at the end of the pass
    rival: float  # and the best of the others'

    def is_named_at(self, threshold: float) -> bool:
        return self.own >= threshold and self.own > self.rival


def estimate_threshold(
    samples: Sequence[SiteSample], manifest: Manifest, false_alarm_rate: float, current: float | None
) -> SiteEstimate:
    """The threshold at which about `false_alarm_rate` of strangers' passes would carry a name at any moment."""
    by_person: dict[str, list[SiteSample]] = defaultdict(list)
    for sample in samples:
        by_person[sample.person_id].append(sample)
    testable = {sample.person_id for sample in samples if sample.passes}
    if len(testable) < MIN_PEOPLE:
        raise InputError(f"calibration needs at least {MIN_PEOPLE} people with usable samples, not {len(testable)}")
    everyone = [_enrolled(person_id, own) for person_id, own in by_person.items()]
    whole = Scorer(Gallery(manifest.bundle_id, tuple(everyone), current), manifest)
    prior = whole.models_threshold
    peaks: list[Floats] = []  # for each person, the highest score in each of their passes as a stranger
    own_passes: list[_OwnPass] = []
    for person_id, own in by_person.items():
        if person_id in testable:
            others = tuple(person for person in everyone if person.person_id != person_id)
            peaks.append(_peaks_as_stranger(own, Scorer(Gallery(manifest.bundle_id, others), manifest)))
            own_passes.extend(_held_out_passes(own, others, manifest))

    # A real stranger faces one more person than someone left out does.
    rate = false_alarm_rate * (len(everyone) - 1) / len(everyone)
    threshold = fit_threshold(peaks, rate, prior)
    named = {own.person_id for own in own_passes if own.is_named_at(threshold)}
    return SiteEstimate(
        false_alarm_rate=false_alarm_rate,
        before=_rates(peaks, own_passes, whole.threshold),
        after=_rates(peaks, own_passes, threshold),
        threshold_range=_resampled_range(peaks, rate, prior),
        false_alarm_bound=_false_alarm_bound(peaks, threshold),
        people=len(peaks),
        stranger_passes=sum(map(len, peaks)),
        people_across_days=sum(len({sample.day for sample in by_person[person_id]}) > 1 for person_id in testable),
        never_named=tuple(sorted({own.person_id for own in own_passes} - named)),
    )


def _enrolled(person_id: str, samples: Sequence[SiteSample]) -> EnrolledPerson:
    return EnrolledPerson(person_id, np.concatenate([sample.templates for sample in samples]))


def _peaks_as_stranger(own: Sequence[SiteSample], others: Scorer) -> Floats:
    return np.array([others.score(probes).max() for sample in own for probes in sample.passes], np.float32)


def _held_out_passes(
    own: Sequence[SiteSample], others: tuple[EnrolledPerson, ...], manifest: Manifest
) -> Iterator[_OwnPass]:
    """Each sample against the person's other days or, if they have only one day, against their other samples."""
    several_days = len({sample.day for sample in own}) > 1
    for sample in own:
        rest = [other for other in own if (other.day != sample.day if several_days else other is not sample)]
        if rest and sample.passes:
            scorer = Scorer(Gallery(manifest.bundle_id, (_enrolled(sample.person_id, rest), *others)), manifest)
            for scores in scorer.score([probes[-1] for probes in sample.passes]):
                yield _OwnPass(sample.person_id, float(scores[0]), float(scores[1:].max()))


def fit_threshold(peaks: Sequence[Floats], rate: float, models_own: float) -> float:
    """A few people cannot show a rare event, so the tail is extrapolated, and further the fewer they are.

    This is Student's prediction bound with one degree of freedom a person, since one person's passes are alike. It is
    on Fisher's scale, so that it stays below 1, and with Gumbel's longer tail, since each score is a maximum. It is
    never put below what was actually seen.
    """
    scores = np.concatenate(peaks).astype(np.float64)
    people = len(peaks)
    z = np.arctanh(scores.clip(-0.999, 0.999))
    stats = scipy.stats
    longer_tail = (stats.gumbel_r.isf(rate) - np.euler_gamma) * math.sqrt(6) / math.pi - stats.norm.isf(rate)
    deviations = stats.t.isf(rate, people - 1) * math.sqrt(1 + 1 / people) + longer_tail
    predicted = math.tanh(z.mean() + deviations * z.std(ddof=1))
    fitted = max(predicted, float(np.quantile(scores, 1 - rate, method="higher")) + 1e-4)
    # Two look-alikes prove that it must rise, but a few unlike people say little about the next stranger.
    pairs = math.comb(people, 2)
    return round(max(fitted, (pairs * fitted + MODEL_PAIRS * models_own) / (pairs + MODEL_PAIRS)), 4)


def _resampled_range(peaks: Sequence[Floats], rate: float, models_own: float) -> tuple[float, float]:
    draws = np.random.default_rng(0).integers(len(peaks), size=(RESAMPLES, len(peaks)))
    thresholds = [fit_threshold([peaks[index] for index in draw], rate, models_own) for draw in draws]
    low, high = np.quantile(thresholds, ((1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2))
    return round(float(low), 4), round(float(high), 4)


def _false_alarm_bound(peaks: Sequence[Floats], threshold: float) -> float:
    """Clopper and Pearson's upper bound on the share of people who would ever be named as strangers."""
    named = sum(bool(scores.max() >= threshold) for scores in peaks)
    return 1.0 if named == len(peaks) else float(scipy.stats.beta.ppf(CONFIDENCE, named + 1, len(peaks) - named))


def _rates(peaks: Sequence[Floats], own_passes: Sequence[_OwnPass], threshold: float) -> Rates:
    enrolled = float(np.mean([own.is_named_at(threshold) for own in own_passes])) if own_passes else None
    return Rates(threshold, float(np.mean(np.concatenate(peaks) >= threshold)), enrolled)
