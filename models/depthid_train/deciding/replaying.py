"""A run of views as a live track would be judged, cheaply enough to try it against many galleries."""

from collections.abc import Sequence
from dataclasses import replace

from depthid.bundle.manifest import Manifest
from depthid.domain.identity import Gallery, Likelihoods, State, Verdict
from depthid.domain.observation import Observation
from depthid.recognition.decision import decide
from depthid.recognition.evidence import Probe
from depthid.recognition.sample import EmbeddedSample
from depthid.recognition.scoring import Scorer
from depthid.recognition.witness import Witness

Moment = tuple[Probe, Likelihoods]  # the likelihoods have no matches yet
_UNREMARKED = Observation(0, (0, 0, 1, 1), (0, 0), (0.0, 0.0), 0.0)


def replay(visit: EmbeddedSample, manifest: Manifest) -> list[Moment]:
    witness, nobody, moments = Witness(manifest), Scorer(Gallery(""), manifest), []
    for glimpse in visit.glimpses():
        witness.see(glimpse, _UNREMARKED, nobody)
        if witness.probe:
            moments.append((witness.probe, witness.likelihoods((), enrolled=1)))
    return moments


def follow(moments: Sequence[Moment], scorer: Scorer) -> list[Verdict]:
    verdicts = [Verdict(State.PENDING)]
    for (_, likelihoods), fit in zip(moments, scorer.compare([probe for probe, _ in moments]), strict=True):
        matched = replace(likelihoods, matches=fit.matches(), enrolled=len(scorer.person_ids))
        verdicts.append(decide([matched], verdicts[-1].person_id, was_unknown=verdicts[-1].state is State.UNKNOWN))
    return verdicts[1:]
