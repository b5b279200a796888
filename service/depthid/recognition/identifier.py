"""Observations in, likelihoods out."""

import itertools
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from depthid.bundle.model import Bundle
from depthid.domain.arrays import Floats
from depthid.domain.errors import InputError
from depthid.domain.identity import Gallery, Identity, Likelihoods, Reason, State, Verdict
from depthid.domain.observation import Flaw, Observation, Sighting
from depthid.recognition.decision import decide
from depthid.recognition.evidence import Glimpse
from depthid.recognition.scoring import Comparison, Scorer
from depthid.recognition.visitors import VisitorClaim, Visitors
from depthid.recognition.witness import Witness, is_partial

BESIDE_M = 0.7  # bodies this close could be mistaken for each other by the tracker


@dataclass(slots=True, eq=False)
class _Judgement:
    seen: Observation
    window: deque[Floats]  # the latest embeddings, oldest first
    witness: Witness
    visitor_claim: VisitorClaim = field(default_factory=VisitorClaim)
    hidden: bool = False
    attention: float | None = None
    comparison: Comparison | None = None
    likelihoods: Likelihoods = field(default_factory=Likelihoods)
    verdict: Verdict = field(default_factory=lambda: Verdict(State.PENDING, reason=Reason.JUST_SEEN))


class Identifier:
    """Weighs the tracks of one sensor. Use it, and the `visitors` that it shares with others, from one thread.

    The state and person that it gives are each track's own, so two may have one name. The site has the last word.
    """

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
        for track in self._tracks.values():
            if track.verdict.person_id not in self._scorer.person_ids:
                track.verdict = Verdict(State.PENDING)
        self._judge(list(self._tracks.values()))

    def update(self, sighting: Sighting) -> tuple[Identity, ...]:
        """Everyone in the frame, then the hidden. A track that is in neither is forgotten."""
        self._follow(sighting)
        waiting = [track for track in self._tracks.values() if track.witness.has_other_lack(track.likelihoods)]
        self._judge(list(dict.fromkeys(self._gather_evidence(sighting) + waiting)))
        if self._visitors is not None:
            self._follow_visitors(self._visitors)
        return self.identities()

    def identities(self) -> tuple[Identity, ...]:
        return tuple(map(_identity, self._tracks.values()))

    def scores(self, track: int) -> dict[str, float | None]:
        """A live track's similarity to each enrolled person, by `person_id`; None until it has evidence."""
        comparison = self._tracks[track].comparison
        if comparison is None:
            return dict.fromkeys(self._scorer.person_ids)
        return dict(zip(comparison.person_ids, comparison.scores.tolist(), strict=True))

    def _follow(self, sighting: Sighting) -> None:
        earlier, self._tracks = self._tracks, {}
        for seen in sighting.observations:
            track = earlier.pop(seen.track, None) or self._begin(seen)
            if track.hidden or Flaw.MERGED in seen.flaws:
                track.witness.doubt(sighting.captured_at_s)
            track.seen, track.hidden = seen, False
            track.witness.notice(seen)
            self._tracks[seen.track] = track
        for pair in itertools.combinations(self._tracks.values(), 2):
            if math.dist(*(track.seen.position_xy_m for track in pair)) < BESIDE_M:
                for track in pair:
                    track.witness.doubt(sighting.captured_at_s)
        for number in sighting.hidden:
            if number in earlier:
                self._tracks[number] = earlier[number]
                earlier[number].hidden = True

    def _begin(self, seen: Observation) -> _Judgement:
        manifest, nothing_yet = self._bundle.manifest, Likelihoods(enrolled=len(self._scorer.person_ids))
        return _Judgement(seen, deque(maxlen=manifest.window), Witness(manifest), likelihoods=nothing_yet)

    def _gather_evidence(self, sighting: Sighting) -> list[_Judgement]:
        """Run the frame's embeddings through the LSTM in one batch, and return the tracks that had one."""
        tracks = []
        for seen in sighting.observations:
            if seen.embedding is not None and Flaw.MERGED not in seen.flaws and np.isfinite(seen.embedding).all():
                track = self._tracks[seen.track]
                track.window.extend([seen.embedding] * (1 if track.window else self._bundle.manifest.window))
                tracks.append(track)
        if tracks:
            states, weights = self._bundle.attend(np.array([track.window for track in tracks], np.float32))
            for track, state, attention in zip(tracks, states, weights.tolist(), strict=True):
                track.attention, seen = attention, track.seen
                glimpse = Glimpse(sighting.captured_at_s, state, attention, seen.exposure, is_partial(seen))
                track.witness.see(glimpse, seen, self._scorer)
                if self._visitors is not None:
                    track.visitor_claim.see(state, attention)
        return tracks

    def _judge(self, tracks: Sequence[_Judgement]) -> None:
        probes = {track: probe for track in tracks if (probe := track.witness.probe)}
        comparisons = dict(zip(probes, self._scorer.compare(list(probes.values())), strict=True)) if probes else {}
        for track in tracks:
            track.comparison = comparisons.get(track)
            matches = track.comparison.matches() if track.comparison else ()
            likelihoods = track.witness.likelihoods(matches, len(self._scorer.person_ids))
            if likelihoods.breaks != track.likelihoods.breaks:
                track.verdict, track.visitor_claim = Verdict(State.PENDING), VisitorClaim()
            was_unknown = track.verdict.state is State.UNKNOWN
            track.likelihoods = likelihoods
            track.verdict = decide([likelihoods], track.verdict.person_id, was_unknown=was_unknown)

    def _follow_visitors(self, visitors: Visitors) -> None:
        visitors.expire()
        in_view = [track for track in self._tracks.values() if not track.hidden]
        taken: set[str | None] = set()
        # Those who have an id go first, so that no newcomer is given one that is in view.
        for track in sorted(in_view, key=lambda track: track.visitor_claim.visitor is None):
            if track.verdict.state is State.KNOWN:
                visitors.dismiss(track.visitor_claim)
            elif track.verdict.state is State.UNKNOWN and track.witness.probe:
                visitors.follow(track.visitor_claim, track.witness.probe, taken, self._gallery.threshold)
                taken.add(track.visitor_claim.visitor)


def _identity(track: _Judgement) -> Identity:
    seen, verdict = track.seen, track.verdict
    return Identity(
        track=seen.track,
        state=verdict.state,
        person_id=verdict.person_id,
        score=verdict.score,
        attention=track.attention,
        box_xyxy_px=seen.box_xyxy_px,
        head_xy_px=seen.head_xy_px,
        position_xy_m=seen.position_xy_m,
        height_m=seen.height_m,
        flaws=seen.flaws,
        hidden=track.hidden,
        visitor=track.visitor_claim.visitor,
        confidence=verdict.confidence,
        reason=verdict.reason,
        posture=seen.posture,
        likelihoods=track.likelihoods,
    )
