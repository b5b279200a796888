"""What a track has shown of itself so far: a mean of states, with its amount and its kind."""

import enum
import math
from dataclasses import dataclass

import numpy as np

from depthid.bundle.manifest import Manifest
from depthid.domain.arrays import Floats
from depthid.domain.exposure import Exposure
from depthid.recognition.odds import Doubles

MAX_PERIODS = 2  # a view after a gap stands for this many of the bundle's periods, not for the whole gap
LEAST_WEIGHT = 0.02  # added to the attention, so that views which the gate shuts out count when there are no others
POOR_ATTENTION = 0.1
STANDING_SPAN_M = 1.55
WHOLE_SPAN_M = 1.4
LESSER_S = 1.0  # views of a lesser grade never weigh more than this many seconds of them, and less beside better ones
MOST_VIEWS = 16  # more are no surer, since they share their clothes and their sensor
USUAL_COHERENCE, USUAL_COHERENCE_VIEWS = 0.75, 2


class Grade(enum.IntEnum):
    WHOLE = 0  # upright, and all in view
    PARTIAL = 1
    POOR = 2


GRADE_WORTH = np.array([1.0, 0.35, 0.1])  # of a second, towards the patience before `unknown`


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


class Evidence:
    """Each grade of view has a mean of its own, which fades only as views as good or better arrive.

    So an hour seated or half hidden leaves what was seen of the walk to the chair.
    """

    def __init__(self, manifest: Manifest) -> None:
        self._period_s = 1 / manifest.rate_hz
        self._fade_s = manifest.rule.fade_s
        self._added_at_s = math.inf
        self._sums = np.zeros((len(Grade), 0))  # by grade, weighted: 1, attention, missing, steepness, the state
        self._squared_weights = np.zeros(len(Grade))
        self._kept_s = np.zeros(len(Grade))
        self.seen_s = np.zeros(len(Grade))  # by grade, and never faded

    @property
    def worth_s(self) -> float:
        """What is kept, in seconds of whole views."""
        return float(self._kept_s @ GRADE_WORTH)

    def add(self, glimpse: Glimpse) -> None:
        elapsed_s = glimpse.at_s - self._added_at_s
        if elapsed_s <= 0:  # the first state, or a clock that was reset
            elapsed_s = self._period_s
        self._added_at_s = glimpse.at_s
        span_s, grade = min(elapsed_s, MAX_PERIODS * self._period_s), glimpse.grade
        if not self._sums.size:
            self._sums = np.zeros((len(Grade), 4 + len(glimpse.state)))
        left = math.exp(-span_s / self._fade_s)
        self._sums[grade:] *= left
        self._squared_weights[grade:] *= left**2
        self._kept_s[grade:] *= left

        weight, exposure = (glimpse.attention + LEAST_WEIGHT) * span_s, glimpse.exposure
        missing_m = max(0.0, STANDING_SPAN_M - exposure.span_m)
        self._sums[grade, :4] += weight * np.array([1, glimpse.attention, missing_m, exposure.steepness**2])
        self._sums[grade, 4:] += weight * glimpse.state
        self._squared_weights[grade] += weight**2
        self._kept_s[grade] += span_s
        self.seen_s[grade] += span_s

    def probe(self) -> Probe:
        """Once something has been added."""
        better_s = np.cumsum(self._kept_s) - self._kept_s
        shares = np.minimum(1, LESSER_S / (1 + better_s) / np.maximum(self._kept_s, 1e-9))
        shares[Grade.WHOLE] = 1
        total = shares @ self._sums
        attention, missing_m, steepness = total[1:4] / total[0]
        mean = total[4:] / total[0]
        views, squared_length = total[0] ** 2 / (shares**2 @ self._squared_weights), float(mean @ mean)
        # The mean cosine between two of its views, drawn towards the usual while there are few.
        coherence = (squared_length * views - 1 + USUAL_COHERENCE * USUAL_COHERENCE_VIEWS) / (
            views - 1 + USUAL_COHERENCE_VIEWS
        )
        traits = np.array([math.sqrt(attention), coherence, min(views, MOST_VIEWS) ** -0.5, missing_m, steepness, 0])
        return Probe((mean / math.sqrt(max(squared_length, 1e-24))).astype(np.float32), traits)
