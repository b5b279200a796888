"""Observations in, identities out."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from depthid.bundle.model import Bundle
from depthid.domain.arrays import Floats
from depthid.domain.errors import InputError
from depthid.domain.identity import Gallery, Identity, Likelihoods, Match, Reason, State
from depthid.domain.observation import Observation, Sighting
from depthid.recognition.decision import choose, decide
from depthid.recognition.evidence import Evidence
from depthid.recognition.scoring import Scorer
from depthid.recognition.visitors import VisitorClaim, Visitors


@dataclass(slots=True, eq=False)
class _Judgement:
    seen: Observation
    window: deque[Floats]  # the latest embeddings, oldest first
    evidence: Evidence
    visitor_claim: VisitorClaim = field(default_factory=VisitorClaim)
    ruled_out: set[str] = field(default_factory=set)
    hidden: bool = False
    attention: float | None = None
    scores: Floats | None = None  # (P,)
    score: float | None = None
    claim: str | None = None  # whom the evidence points to; another track may have the better claim
    person_id: str | None = None
    state: State = State.PENDING
    likelihoods: Likelihoods = field(default_factory=Likelihoods)


class Identifier:
    """Names the tracks of one sensor. Use it, and the `visitors` that it shares with others, from one thread."""

    def __init__(self, bundle: Bundle, gallery: Gallery, visitors: Visitors | None = None) -> None:
        self._bundle = bundle
        self._visitors = visitors
        self._tracks: dict[int, _Judgement] = {}
        self.set_gallery(gallery)

    def set_gallery(self, gallery: Gallery) -> None:
        """Judge every track again from the evidence that it already has, so that a change shows at once."""
        if gallery.bundle_id != self._bundle.id:
            raise InputError(
                f"the gallery was made with bundle {gallery.bundle_id}, but this process runs {self._bundle.id};"
                " give every process the same model"
            )
        self._gallery = gallery
        self._scorer = Scorer(gallery, self._bundle.manifest)
        self._columns = {person_id: column for column, person_id in enumerate(self._scorer.person_ids)}
        for track in self._tracks.values():
            track.ruled_out &= self._columns.keys()
        self._judge([track for track in self._tracks.values() if track.scores is not None])
        self._award_names()

    def rule_out(self, track: int, person_id: str) -> None:
        """An operator's correction: this track is not that person. It lasts as long as the track."""
        corrected = self._tracks.get(track)
        if corrected and person_id in self._columns and person_id not in corrected.ruled_out:
            corrected.ruled_out.add(person_id)
            if corrected.scores is not None:
                self._judge([corrected])
                self._award_names()

    def update(self, sighting: Sighting) -> tuple[Identity, ...]:
        """Everyone in the frame, then the hidden. A track that is in neither is forgotten."""
        self._follow(sighting)
        self._judge(self._gather_evidence(sighting))
        self._award_names()
        if self._visitors is not None:
            self._follow_visitors(self._visitors)
        return self.identities()

    def identities(self) -> tuple[Identity, ...]:
        return tuple(map(_identity, self._tracks.values()))

    def scores(self, track: int) -> dict[str, float | None]:
        """A live track's similarity to each enrolled person, by `person_id`; None until it has evidence."""
        scores = self._tracks[track].scores
        if scores is None:
            return dict.fromkeys(self._scorer.person_ids)
        return dict(zip(self._scorer.person_ids, scores.tolist(), strict=True))

    def _follow(self, sighting: Sighting) -> None:
        manifest = self._bundle.manifest
        earlier, self._tracks = self._tracks, {}
        for seen in sighting.observations:
            track = earlier.pop(seen.track, None) or _Judgement(seen, deque(maxlen=manifest.window), Evidence(manifest))
            track.seen, track.hidden = seen, False
            self._tracks[seen.track] = track
        for number in sighting.hidden:
            if number in earlier:
                self._tracks[number] = earlier[number]
                earlier[number].hidden = True

    def _gather_evidence(self, sighting: Sighting) -> list[_Judgement]:
        """Run the frame's embeddings through the LSTM in one batch, and return the tracks that had one."""
        tracks = []
        for seen in sighting.observations:
            if seen.embedding is not None and not seen.flaws and np.isfinite(seen.embedding).all():
                track = self._tracks[seen.track]
                track.window.extend([seen.embedding] * (1 if track.window else self._bundle.manifest.window))
                tracks.append(track)
        if tracks:
            states, weights = self._bundle.attend(np.array([track.window for track in tracks], np.float32))
            for track, state, attention in zip(tracks, states, weights.tolist(), strict=True):
                track.attention = attention
                track.evidence.add(state, attention, sighting.captured_at_s)
                if self._visitors is not None:
                    track.visitor_claim.see(state, attention)
        return tracks

    def _judge(self, tracks: Sequence[_Judgement]) -> None:
        if not tracks:
            return
        all_scores = self._scorer.score(np.array([track.evidence.probe for track in tracks]))
        for track, scores in zip(tracks, all_scores, strict=True):
            track.scores = scores.copy()
            track.likelihoods = self._likelihoods(scores, track.evidence.seen_s)
            for person_id in track.ruled_out:
                scores[self._columns[person_id]] = -np.inf
            held = self._columns.get(track.person_id or "")
            column = choose(scores, held, track.evidence.seen_s, self._scorer.rule)
            if column is None:
                track.claim, track.score = None, float(scores.max()) if len(scores) > len(track.ruled_out) else None
            else:
                track.claim, track.score = self._scorer.person_ids[column], float(scores[column])

    def _likelihoods(self, scores: Floats, seen_s: float) -> Likelihoods:
        rule, people = self._scorer.rule, self._scorer.person_ids
        at_threshold = math.log(9 * max(len(people), 1))
        matches = tuple(
            Match(people[column], at_threshold + 100 * float(scores[column] - rule.threshold), float(scores[column]))
            for column in np.argsort(-scores)[:5]
        )
        shortfall = Reason.JUST_SEEN if seen_s < rule.min_evidence_s else None
        return Likelihoods(matches, len(people), seen_s, shortfall, seen_s >= max(rule.min_evidence_s, rule.patience_s))

    def _award_names(self) -> None:
        """Give each name to its best claimant. A loser gets no name at all, rather than their second choice."""
        claimants = sorted((track for track in self._tracks.values() if track.claim), key=self._strength)
        winners = {track.claim: track for track in claimants}
        for track in self._tracks.values():
            if winners.get(track.claim) is track:
                track.state, track.person_id = State.KNOWN, track.claim
            else:
                track.state, track.person_id = self._nameless_state(track), None

    def _strength(self, track: _Judgement) -> tuple[bool, float]:
        # Someone who comes back as a new track must not be blocked by their own hidden one.
        bonus = self._scorer.rule.hysteresis if track.person_id == track.claim else 0.0
        return not track.hidden, (track.score or 0.0) + bonus

    def _nameless_state(self, track: _Judgement) -> State:
        if track.state is State.UNKNOWN:
            return State.UNKNOWN
        if track.person_id is not None and track.person_id not in self._columns:  # erased
            return State.UNKNOWN
        rule = self._scorer.rule
        is_too_soon = track.evidence.seen_s < max(rule.min_evidence_s, rule.patience_s)
        return State.PENDING if is_too_soon or (track.hidden and track.claim) else State.UNKNOWN

    def _follow_visitors(self, visitors: Visitors) -> None:
        visitors.expire()
        in_view = [track for track in self._tracks.values() if not track.hidden]
        taken: set[str | None] = set()
        # Those who have an id go first, so that no newcomer is given one that is in view.
        for track in sorted(in_view, key=lambda track: track.visitor_claim.visitor is None):
            if track.state is State.KNOWN:
                visitors.dismiss(track.visitor_claim)
            elif track.state is State.UNKNOWN:
                visitors.follow(track.visitor_claim, track.evidence.probe, taken, self._gallery.threshold)
                taken.add(track.visitor_claim.visitor)


def _identity(track: _Judgement) -> Identity:
    seen = track.seen
    verdict = decide([track.likelihoods])
    return Identity(
        track=seen.track,
        state=track.state,
        person_id=track.person_id,
        score=track.score,
        attention=track.attention,
        box_xyxy_px=seen.box_xyxy_px,
        head_xy_px=seen.head_xy_px,
        position_xy_m=seen.position_xy_m,
        height_m=seen.height_m,
        flaws=seen.flaws,
        hidden=track.hidden,
        visitor=track.visitor_claim.visitor,
        confidence=verdict.confidence,
        reason=(verdict.reason or Reason.UNSURE) if track.state is State.PENDING else None,
        posture=seen.posture,
        likelihoods=track.likelihoods,
    )
