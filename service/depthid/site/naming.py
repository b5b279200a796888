"""The one place where names are given: one to a subject, and each to one subject."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from depthid.domain.identity import Likelihoods, Reason, State, Verdict
from depthid.recognition.decision import decide, pool
from depthid.site.crowd import Crowd
from depthid.site.following import FollowedSubject
from depthid.site.likeness import fit
from depthid.site.overlap import latest_distance_m
from depthid.site.succession import could_reach
from depthid.site.takeover import undo_takeover_of_stranger

POSSESSION = 3.0  # in log ratio: by how much another subject must fit better to take a name away
TWO_BODIES_M = 1.5  # nearer than this, two subjects that fit one name may be one body that was tracked twice
SLIP_S = 30.0  # a name that is lost this soon was wrong all along; after longer, the track has changed bodies


def give_names(crowd: Crowd, now_s: float, changed: Iterable[FollowedSubject]) -> None:
    """Judge these subjects again, and their rivals for a name."""
    claims = {subject: _claim(subject) for subject in changed if subject.tracks}
    claimed = {claim.person_id for claim in claims.values() if claim.person_id}
    for subject in crowd.subjects:
        if subject.tracks and subject.verdict.person_id in claimed and subject not in claims:
            claims[subject] = subject.verdict
    holders: list[FollowedSubject] = []
    for subject in sorted(claims, key=lambda subject: _precedence(subject, claims[subject]), reverse=True):
        verdict = claims[subject]
        if verdict.person_id:
            rivals = [each for each in holders if each.verdict.person_id == verdict.person_id]
            if holder := next((each for each in rivals if _excludes(each, subject, crowd)), None):
                verdict = _without_name(subject, verdict, holder, crowd)
            else:
                holders.append(subject)
        if (verdict.state, verdict.person_id) != (subject.verdict.state, subject.verdict.person_id):
            subject.verdict_since_s = now_s
        subject.verdict = verdict
    for subject in list(crowd.subjects):
        # A stranger who hurries through is announced too, though they have gone by then.
        if subject in claims or (subject.verdict.state is State.UNKNOWN and not (subject.person_id or subject.tracks)):
            _settle(subject, crowd, now_s)
    for holder in holders:
        _take_from_others(holder, crowd, now_s)
    _give_up_on_outdated(crowd)


def pin(subject: FollowedSubject, person_id: str | None, crowd: Crowd, now_s: float) -> None:
    """Take an operator's word: this is that person or, for None, not who it was taken for."""
    taken_for = {subject.person_id, subject.verdict.person_id}
    subject.ruled_out = {other for other in subject.ruled_out | taken_for if other and other != person_id}
    crowd.rename(subject, person_id, now_s)
    subject.is_pinned, subject.itinerary.is_corrected = person_id is not None, True
    subject.verdict = Verdict(State.KNOWN, person_id) if person_id else Verdict(State.PENDING, reason=Reason.NAME_TAKEN)
    subject.verdict_since_s = now_s
    _take_from_others(subject, crowd, now_s)
    give_names(crowd, now_s, crowd.subjects)


def _claim(subject: FollowedSubject) -> Verdict:
    """Who it would be if it were alone."""
    if subject.is_pinned:
        return Verdict(State.KNOWN, subject.person_id)
    if subject.is_stale:
        return subject.verdict
    tracks = [_ruling_out(each, subject.ruled_out) for each in subject.likelihoods]
    return decide(tracks, held=subject.person_id, was_unknown=subject.is_stranger)


def _ruling_out(likelihoods: Likelihoods, person_ids: Collection[str | None]) -> Likelihoods:
    if not person_ids:
        return likelihoods
    return replace(likelihoods, matches=tuple(each for each in likelihoods.matches if each.person_id not in person_ids))


def _strength(subject: FollowedSubject, person_id: str) -> float:
    return fit(pool(subject.likelihoods), person_id)


def _precedence(subject: FollowedSubject, claim: Verdict) -> tuple[bool, float]:
    if claim.person_id is None:
        return False, 0.0
    has_it = claim.person_id == subject.verdict.person_id
    return subject.is_pinned, _strength(subject, claim.person_id) + POSSESSION * has_it


def _excludes(holder: FollowedSubject, other: FollowedSubject, crowd: Crowd) -> bool:
    """Whether they are surely two bodies. Someone who comes back must not be blocked by their own hidden track."""
    if not holder.is_comparable(other, crowd.plan):
        return False
    return not any(
        later.in_sight and not earlier.in_sight and (earlier.is_stale or could_reach(earlier, later, crowd.plan))
        for earlier, later in ((holder, other), (other, holder))
    )


def _without_name(subject: FollowedSubject, claim: Verdict, holder: FollowedSubject, crowd: Crowd) -> Verdict:
    """A loser gets no second choice. It is a stranger if the person is plainly elsewhere and nobody else fits."""
    assert claim.person_id is not None
    is_plain = (
        holder.in_sight
        and latest_distance_m(holder.lead, subject.lead, crowd.plan) >= TWO_BODIES_M
        and (holder.is_pinned or _strength(holder, claim.person_id) >= _strength(subject, claim.person_id))
    )
    others = decide([_ruling_out(each, {claim.person_id, *subject.ruled_out}) for each in subject.likelihoods])
    if subject.is_stranger or (is_plain and others.state is State.UNKNOWN):
        return Verdict(State.UNKNOWN, None, others.confidence, others.score)
    return Verdict(State.PENDING, None, others.confidence, others.score, Reason.NAME_TAKEN)


def _settle(subject: FollowedSubject, crowd: Crowd, now_s: float) -> None:
    """A first name is announced at once. Any other verdict has to hold for a while."""
    verdict = subject.verdict
    if subject.carried_from_s is not None and _has_earned_name(subject):
        subject.carried_from_s = None
    is_first_name = verdict.person_id is not None and subject.named_at_s is None
    if subject.is_stale or not (is_first_name or now_s - subject.verdict_since_s >= crowd.timing.settle_s):
        return
    if undo_takeover_of_stranger(subject, crowd, now_s):
        return
    if verdict.person_id != subject.person_id:
        was_carried = subject.carried_from_s is not None
        _rename_on_evidence(subject, verdict.person_id, crowd, now_s)
        if was_carried:  # it may be a stranger who has been announced already, which the next frame will show
            return
    if verdict.state is State.UNKNOWN and not subject.is_stranger:
        is_told = any(other.is_stranger and subject.is_same_visitor(other, crowd.plan) for other in crowd.subjects)
        subject.is_stranger = subject.itinerary.is_stranger = True
        subject.owes_unknown = not is_told


def _has_earned_name(subject: FollowedSubject) -> bool:
    return decide([track.likelihoods for track in subject.in_sight]).person_id == subject.person_id


def _rename_on_evidence(subject: FollowedSubject, person_id: str | None, crowd: Crowd, now_s: float) -> None:
    """A name that was only carried across a gap is lost from that gap on."""
    from_s = subject.carried_from_s
    if from_s is not None:
        subject.begin_again(from_s)
    elif subject.person_id and subject.named_at_s is not None and now_s - subject.named_at_s > SLIP_S:
        from_s = subject.verdict_since_s
    crowd.rename(subject, person_id, now_s, from_s)


def _take_from_others(holder: FollowedSubject, crowd: Crowd, now_s: float) -> None:
    """Two bodies never share a name, even while a verdict settles."""
    if holder.verdict.person_id != holder.person_id:
        return
    for other in crowd.subjects:
        claims_it = holder.person_id and holder.person_id in (other.person_id, other.verdict.person_id)
        if claims_it and other is not holder and _excludes(holder, other, crowd):
            if other.verdict.person_id == holder.person_id:
                other.verdict, other.verdict_since_s = Verdict(State.PENDING, reason=Reason.NAME_TAKEN), now_s
            if other.person_id == holder.person_id:
                _rename_on_evidence(other, None, crowd, now_s)


def _give_up_on_outdated(crowd: Crowd) -> None:
    """A hidden track, or a blind sensor's, must not hold someone in place who has been seen elsewhere since."""
    in_sight = {subject.person_id: subject for subject in crowd.subjects if subject.person_id and subject.in_sight}
    for subject in crowd.subjects:
        if subject.tracks and not subject.in_sight and (seen := in_sight.get(subject.person_id or "")):
            is_behind = seen.seen_s > subject.seen_s + crowd.timing.sensor_timeout_s
            if is_behind or subject.is_comparable(seen, crowd.plan):
                for track in list(subject.tracks):
                    subject.detach(track)
