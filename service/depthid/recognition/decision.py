"""When similarities become a name."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from depthid.bundle.manifest import DecisionRule
from depthid.domain.arrays import Floats
from depthid.domain.identity import Likelihoods, Match, Reason, State, Verdict

STRANGER_PRIOR = 0.5  # before any evidence; the enrolled share the rest
NAME_AT = 0.9  # the probability at which a name is given
UNKNOWN_AT = 0.9  # and that of "someone else" at which a body is called unknown
CONTINUITY = 1000.0  # the odds that a body which has been followed since it was named is still that person


def decide(
    tracks: Sequence[Likelihoods], held: str | None = None, excluded: Collection[str] = (), was_unknown: bool = False
) -> Verdict:
    """Who one body is, from the likelihoods of its one or more tracks.

    `held` is the name that it has, which it keeps until there is evidence against it; pass None once that person is
    erased. It cannot be any of `excluded`. One that `was_unknown` stays so until it is named.
    """
    pooled = pool(tracks)
    held = None if held in excluded else held
    matches = [match for match in pooled.matches if match.person_id not in excluded]
    odds = {match.person_id: _odds(match.log_ratio, pooled.enrolled) for match in matches}
    if held is not None:
        own = next((match for match in matches if match.person_id == held), None)
        log_ratio = own.log_ratio if own else min((match.log_ratio for match in pooled.matches), default=0.0)
        kept = CONTINUITY * math.exp(log_ratio)
        rivals = 1 + sum(each for person_id, each in odds.items() if person_id != held)
        if kept >= rivals:
            return Verdict(State.KNOWN, held, kept / (kept + rivals), own.similarity if own else None)
    total = 1 + sum(odds.values())
    best = matches[0] if matches else None
    confidence, score = (odds[best.person_id] / total, best.similarity) if best else (None, None)
    if best and odds[best.person_id] / total >= NAME_AT and pooled.shortfall is not Reason.JUST_SEEN:
        return Verdict(State.KNOWN, best.person_id, confidence, score)
    # Someone who fits a name that they cannot have is not thereby shown to be a stranger.
    taken = sum(_odds(match.log_ratio, pooled.enrolled) for match in pooled.matches if match.person_id in excluded)
    if was_unknown or (pooled.ripe and 1 / (total + taken) >= UNKNOWN_AT):
        return Verdict(State.UNKNOWN, None, confidence, score)
    if taken > total - 1:
        reason = Reason.NAME_TAKEN
    else:
        reason = pooled.shortfall or (Reason.LOOK_ALIKES if 1 - 1 / total >= NAME_AT else Reason.UNSURE)
    return Verdict(State.PENDING, None, confidence, score, reason)


def pool(tracks: Sequence[Likelihoods]) -> Likelihoods:
    """One body's tracks as one. They err together, in the same clothes, so their ratios are averaged and not summed."""
    fullest = max(tracks, key=lambda track: track.evidence_s, default=Likelihoods())
    judged = [track for track in tracks if track.matches and track.evidence_s > 0]
    if len(judged) < 2:
        return fullest
    evidence_s = sum(track.evidence_s for track in judged)
    matches = []
    for person_id in dict.fromkeys(match.person_id for track in judged for match in track.matches):
        fits = [(track.evidence_s / evidence_s, _match(track, person_id)) for track in judged]
        log_ratio = sum(share * fit.log_ratio for share, fit in fits)
        matches.append(Match(person_id, log_ratio, sum(share * fit.similarity for share, fit in fits)))
    matches.sort(key=lambda match: -match.log_ratio)
    ripe = any(track.ripe for track in judged)
    return Likelihoods(tuple(matches), fullest.enrolled, evidence_s, fullest.shortfall, ripe)


def _match(track: Likelihoods, person_id: str) -> Match:
    return next((match for match in track.matches if match.person_id == person_id), track.matches[-1])


def _odds(log_ratio: float, enrolled: int) -> float:
    """Of one enrolled person against someone else."""
    return math.exp(log_ratio) * (1 - STRANGER_PRIOR) / (STRANGER_PRIOR * max(enrolled, 1))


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
