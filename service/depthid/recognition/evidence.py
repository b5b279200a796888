"""What a track has shown of itself so far: a mean of states, with its amount and its kind."""

import enum
import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from depthid.bundle.manifest import Manifest
from depthid.domain.arrays import Floats
from depthid.domain.exposure import Exposure
from depthid.recognition.odds import Doubles

MAX_PERIODS = 2  # a view after a gap stands for this many of the bundle's periods, not for the whole gap
LEAST_WEIGHT = 0.02  # added to the attention, so that views which the gate shuts out count when there are no others
POOR_ATTENTION = 0.1
LEAST_AGREEMENT, STEADINESS_POWER = 0.2, 4
STANDING_SPAN_M = 1.55
WHOLE_SPAN_M = 1.4
LESSER_S = 1.0  # views of a lesser grade never weigh more than this many seconds of them, and less beside better ones
MOST_VIEWS = 16  # more are no surer, since they share their clothes and their sensor
USUAL_COHERENCE, USUAL_COHERENCE_VIEWS = 0.75, 2


def steadiness(agreement: float = USUAL_COHERENCE) -> float:
    """A factor of a view's weight, from its cosine with the view before. Where states jump about, they also err."""
    return max(agreement, LEAST_AGREEMENT) ** STEADINESS_POWER


class Grade(enum.IntEnum):
    WHOLE = 0  # upright, and all in view
    PARTIAL = 1
    POOR = 2


GRADE_WORTH = 1.0, 0.5, 0.35  # of a second, towards the patience before `unknown`


@dataclass(frozen=True, slots=True, eq=False)
class Glimpse:
    """One view, as the bundle saw it."""

    at_s: float
    state: Floats  # (E,), of unit length
    attention: float
    exposure: Exposure
    is_partial: bool = False  # as far as the vision stage knows; the exposure may show it too

    @property
    def grade(self) -> Grade:
        if self.attention < POOR_ATTENTION:
            return Grade.POOR
        return Grade.PARTIAL if self.is_partial or self.exposure.span_m < WHOLE_SPAN_M else Grade.WHOLE


@dataclass(frozen=True, slots=True, eq=False)
class Probe:
    direction: Floats  # (E,), of unit length
    traits: Doubles  # the circumstances in `odds.EVIDENCE`; the novelty is left for a gallery to fill in


@dataclass(slots=True, eq=False)
class _Tally:
    """Weighted sums over the views of one grade. They are plain floats, which cost far less than a small array."""

    state: Floats
    weight: float = 0.0
    squared_weight: float = 0.0
    attention: float = 0.0
    missing_m: float = 0.0
    steepness: float = 0.0
    kept_s: float = 0.0

    def fade(self, left: float) -> None:
        self.state *= left
        self.weight *= left
        self.squared_weight *= left * left
        self.attention *= left
        self.missing_m *= left
        self.steepness *= left
        self.kept_s *= left

    def add(self, glimpse: Glimpse, span_s: float, steady: float) -> None:
        weight, exposure = (glimpse.attention + LEAST_WEIGHT) * span_s * steady, glimpse.exposure
        self.state += weight * glimpse.state
        self.weight += weight
        self.squared_weight += weight * weight
        self.attention += weight * glimpse.attention
        self.missing_m += weight * max(0.0, STANDING_SPAN_M - exposure.span_m)
        self.steepness += weight * exposure.steepness**2
        self.kept_s += span_s


class Evidence:
    """Each grade of view has a mean of its own, which fades only as views as good or better arrive.

    So an hour seated or half hidden leaves what was seen of the walk to the chair.
    """

    def __init__(self, manifest: Manifest, glimpses: Iterable[Glimpse] = ()) -> None:
        self._period_s = 1 / manifest.rate_hz
        self._fade_s = manifest.rule.fade_s
        self._latest: Glimpse | None = None
        self._tallies: dict[Grade, _Tally] = {}
        self.seen_s = [0.0] * len(Grade)  # by grade, and never faded
        for glimpse in glimpses:
            self.add(glimpse)

    @property
    def worth_s(self) -> float:
        """What is kept, in seconds of whole views."""
        return sum(tally.kept_s * GRADE_WORTH[grade] for grade, tally in self._tallies.items())

    @property
    def watched_s(self) -> float:
        """All that was ever seen, in seconds of whole views."""
        return sum(seen_s * worth for seen_s, worth in zip(self.seen_s, GRADE_WORTH, strict=True))

    def add(self, glimpse: Glimpse) -> None:
        before, self._latest = self._latest, glimpse
        elapsed_s = glimpse.at_s - before.at_s if before else 0.0
        if elapsed_s <= 0:  # the first state, or a clock that was reset
            elapsed_s = self._period_s
        span_s, grade = min(elapsed_s, MAX_PERIODS * self._period_s), glimpse.grade
        left = math.exp(-span_s / self._fade_s)
        for other, tally in self._tallies.items():
            if other >= grade:
                tally.fade(left)
        steady = steadiness(float(before.state @ glimpse.state)) if before else steadiness()
        if grade not in self._tallies:
            self._tallies[grade] = _Tally(np.zeros(len(glimpse.state), np.float32))
        self._tallies[grade].add(glimpse, span_s, steady)
        self.seen_s[grade] += span_s

    def probe(self) -> Probe:
        """Once something has been added."""
        better_s = weight = squared_weight = attention = missing_m = steepness = 0.0
        states = []
        for grade, tally in sorted(self._tallies.items()):
            share = 1.0 if grade is Grade.WHOLE else min(1.0, LESSER_S / (1 + better_s) / max(tally.kept_s, 1e-9))
            better_s += tally.kept_s
            states.append(share * tally.state)
            weight += share * tally.weight
            squared_weight += share * share * tally.squared_weight
            attention += share * tally.attention
            missing_m += share * tally.missing_m
            steepness += share * tally.steepness
        total = sum(states[1:], states[0])
        views, length = weight**2 / squared_weight, math.sqrt(total @ total)
        # The mean cosine between two of its views, drawn towards the usual while there are few.
        coherence = ((length / weight) ** 2 * views - 1 + USUAL_COHERENCE * USUAL_COHERENCE_VIEWS) / (
            views - 1 + USUAL_COHERENCE_VIEWS
        )
        gate, brevity = math.sqrt(attention / weight), min(views, MOST_VIEWS) ** -0.5
        traits = np.array([gate, coherence, brevity, missing_m / weight, steepness / weight, 0.0])
        return Probe(total / max(length, 1e-12), traits)
