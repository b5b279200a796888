"""From a similarity and its circumstances to a log-likelihood ratio: this person, against someone not enrolled.

    log ratio = ln(doubt + exp(slope * (atanh(similarity) - pivot)))

The pivot is the similarity that says nothing either way. It rises at a site whose people look alike, and falls for
views in which nobody scores well. The doubt is the chance that even the right person would not resemble themselves, so
it bounds what poor views can prove against them. The pivot, the slope's logarithm and the doubt's logit are each linear
in the circumstances, with the bundle's `Weights`.
"""

from dataclasses import dataclass

import msgspec
import numpy as np
from numpy.typing import NDArray

from depthid.bundle.manifest import Weights

Doubles = NDArray[np.float64]

# The order of `Weights`. Of the site:
#   likeness   the square of the mean similarity between enrolled people, as far as they are enough to show it
#   spread     how much those similarities vary
#   fewness    1 / the people enrolled
# Of the track's evidence:
#   gate       the root of the mean attention
#   coherence  how well its views agree with each other
#   brevity    1 / the root of their number
#   missing    metres by which they fall short of a standing body
#   steepness  0 from level, and 1 from straight above
#   novelty    how much less it resembles the gallery than the enrolled resemble each other, as from a new side
# Of one enrolled person. These move only the pivot, so that scores and ratios rank people alike:
#   crowd      the track's mean similarity to everyone else
#   kin        this person's mean similarity to everyone else
SITE, EVIDENCE, PERSON = slice(0, 4), slice(4, 10), slice(10, 12)
WHOLE_VIEWS = np.array([0.7, 0.75, 0.35, 0.0, 0.1, 0.0])  # a second or so of someone walking before a wall sensor
SUREST = 0.9999


@dataclass(frozen=True, slots=True, eq=False)
class Curve:
    """Its arrays broadcast against each other."""

    pivot: Doubles
    slope: Doubles
    log_doubt: Doubles

    @classmethod
    def of(cls, terms: Doubles, pivot_shift: Doubles | float = 0.0) -> "Curve":
        """From (..., 3) sums of weighted circumstances."""
        return cls(terms[..., 0] + pivot_shift, np.exp(terms[..., 1]), -np.logaddexp(0, -terms[..., 2]))

    def log_ratio(self, z: Doubles) -> Doubles:
        log_ratio: Doubles = np.logaddexp(self.log_doubt, self.slope * (z - self.pivot))
        return log_ratio

    def z_at(self, log_ratio: float) -> Doubles:
        """Where a ratio far above the doubt is reached."""
        return self.pivot + log_ratio / self.slope


def fisher(similarities: NDArray[np.floating] | float) -> Doubles:
    z: Doubles = np.arctanh(np.minimum(np.maximum(similarities, -SUREST), SUREST), dtype=np.float64)  # clip is slower
    return z


def as_matrix(weights: Weights) -> Doubles:
    """(circumstances, 3)"""
    return np.array(msgspec.structs.astuple(weights), np.float64)
