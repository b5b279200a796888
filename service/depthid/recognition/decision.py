"""When likelihoods become a name."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

from depthid.domain.identity import Likelihoods, Match, Reason, State, Verdict

STRANGER_PRIOR = 0.5  # before any evidence; the enrolled share the rest
NAME_AT = 0.97  # the probability at which a name is given
NAME_IN_PART_AT = 0.99  # if only part of the body has been seen: real people are then more alike than simulated ones
UNKNOWN_DOWN_AT = 0.999  # if it has been seen only sitting or lying, as few people resemble themselves then
SUREST = 200.0  # a log ratio; keeps odds finite
# Each pair is for evidence that lacks nothing, and for any other, whose ratios are less to be trusted.
UNKNOWN_AT = 0.85, 0.95  # the probability of "someone else" at which a body is called unknown
CONTINUITY = 5.0, 200.0  # the odds that a body which has been followed since it was named is still that person


def log_ratio_to_name(enrolled: int) -> float:
    """What a person needs who has no rival in the gallery."""
    return math.log(NAME_AT / (1 - NAME_AT) / _odds(0.0, enrolled))


def decide(
    tracks: Sequence[Likelihoods], held: str | None = None, excluded: Collection[str] = (), was_unknown: bool = False
) -> Verdict:
    """Who one body is, from the likelihoods of its one or more tracks.

    `held` is the name that it has, which it keeps until there is evidence against it; pass None once that person is
    erased. It cannot be any of `excluded`. One that `was_unknown` stays so until it is named.
    """
    pooled = pool(tracks)
    is_lacking = pooled.shortfall is not None
    matches = [match for match in pooled.matches if match.person_id not in excluded]
    total = 1 + sum(_odds(match.log_ratio, pooled.enrolled) for match in matches)
    if held is not None and held not in excluded and (kept := _keep(held, pooled, matches)):
        return kept
    best = matches[0] if matches else None
    confidence, score = (_odds(best.log_ratio, pooled.enrolled) / total, best.similarity) if best else (None, None)
    name_at = NAME_IN_PART_AT if pooled.shortfall is Reason.PARTLY_HIDDEN else NAME_AT
    if best and (confidence or 0) >= name_at and pooled.shortfall is not Reason.JUST_SEEN:
        return Verdict(State.KNOWN, best.person_id, confidence, score)
    # Someone who fits a name that they cannot have is not thereby shown to be a stranger.
    taken = sum(_odds(match.log_ratio, pooled.enrolled) for match in pooled.matches if match.person_id in excluded)
    unknown_at = UNKNOWN_DOWN_AT if pooled.shortfall is Reason.POSTURE else UNKNOWN_AT[is_lacking]
    if was_unknown or (pooled.ripe and 1 / (total + taken) >= unknown_at):
        return Verdict(State.UNKNOWN, None, confidence, score)
    if taken > total:
        reason = Reason.NAME_TAKEN
    elif pooled.shortfall or not pooled.ripe:
        reason = pooled.shortfall or Reason.JUST_SEEN
    else:
        reason = Reason.LOOK_ALIKES if 1 - 1 / total >= NAME_AT else Reason.UNSURE
    return Verdict(State.PENDING, None, confidence, score, reason)


def _keep(held: str, pooled: Likelihoods, allowed: Sequence[Match]) -> Verdict | None:
    own = next((match for match in pooled.matches if match.person_id == held), None)
    log_ratio = own.log_ratio if own else min((match.log_ratio for match in pooled.matches), default=0.0)
    plain = _odds(log_ratio, pooled.enrolled)
    rivals = 1 + sum(_odds(match.log_ratio, pooled.enrolled) for match in allowed if match is not own)
    continued = CONTINUITY[pooled.shortfall is not None] * math.exp(min(log_ratio, SUREST))
    if continued < rivals:
        return None
    # Ample evidence is what gave the name, so to add the continuity to it would count it twice.
    odds = continued if pooled.shortfall else plain
    return Verdict(State.KNOWN, held, odds / (odds + rivals), own.similarity if own else None)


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
    return replace(fullest, matches=tuple(matches), evidence_s=evidence_s, ripe=ripe)


def _match(track: Likelihoods, person_id: str) -> Match:
    return next((match for match in track.matches if match.person_id == person_id), track.matches[-1])


def _odds(log_ratio: float, enrolled: int) -> float:
    """Of one enrolled person against someone else."""
    return math.exp(min(log_ratio, SUREST)) * (1 - STRANGER_PRIOR) / (STRANGER_PRIOR * max(enrolled, 1))
