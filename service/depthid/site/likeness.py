"""What two tracks' bodies say about their being one person, as log odds: positive for, negative against."""

import math

from depthid.domain.identity import Likelihoods
from depthid.site.track import SensorTrack

HEIGHT_ERROR_M = 0.05  # between two measurements of one walker
HEIGHT_SPREAD_M = 0.13  # between two adults
EVEN_COSINE = 0.65  # as common between two people as between two tracks of one, in the same clothes
ODDS_PER_COSINE = 20.0
FULL_EVIDENCE_S = 0.6
MOST = 5.0  # that any one sign may count


def likeness(one: SensorTrack, other: SensorTrack) -> float:
    return _by_height(one, other) + _by_appearance(one, other)


def fit(likelihoods: Likelihoods, person_id: str) -> float:
    """The log ratio for one enrolled person."""
    matches = likelihoods.matches
    own = next((match for match in matches if match.person_id == person_id), None)
    return own.log_ratio if own else min(0.0, matches[-1].log_ratio) if matches else 0.0


def _by_height(one: SensorTrack, other: SensorTrack) -> float:
    one_m, other_m = one.height_m, other.height_m
    if one_m is None or other_m is None:
        return 0.0
    misfit = (one_m - other_m) ** 2 / 2 * (HEIGHT_ERROR_M**-2 - HEIGHT_SPREAD_M**-2)
    return max(math.log(HEIGHT_SPREAD_M / HEIGHT_ERROR_M) - misfit, -MOST)


def _by_appearance(one: SensorTrack, other: SensorTrack) -> float:
    a, b = one.appearance, other.appearance
    if not a.size or a.size != b.size:
        return 0.0
    share = min(1.0, one.likelihoods.evidence_s / FULL_EVIDENCE_S, other.likelihoods.evidence_s / FULL_EVIDENCE_S)
    return share * max(-MOST, min(MOST, ODDS_PER_COSINE * (float(a @ b) - EVEN_COSINE)))
