"""When similarities become a name."""

import numpy as np

from depthid.bundle.manifest import DecisionRule
from depthid.domain.arrays import Floats


def clear_match(scores: Floats, rule: DecisionRule) -> int | None:
    """The index among (P,) scores that clears both the threshold and the margin, if one does."""
    if not scores.size:
        return None
    best = int(scores.argmax())
    return best if _clears(scores, best, rule, slack=0.0) else None


def choose(scores: Floats, held: int | None, evidence_s: float, rule: DecisionRule) -> int | None:
    """Whom a track claims to be. Gaining a name takes enough evidence and a clear match; keeping one takes less."""
    if evidence_s >= rule.min_evidence_s and (match := clear_match(scores, rule)) is not None:
        return match
    if held is not None and _clears(scores, held, rule, slack=rule.hysteresis):
        return held
    return None


def _clears(scores: Floats, person: int, rule: DecisionRule, slack: float) -> bool:
    score = scores[person] + slack
    if score < rule.threshold:
        return False
    runner_up = max(scores[:person].max(initial=-np.inf), scores[person + 1 :].max(initial=-np.inf))
    return bool(score - runner_up >= rule.margin)
