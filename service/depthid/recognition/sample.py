"""A sample of one person, and what a bundle makes of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from depthid.bundle.embedder import embed_patches
from depthid.bundle.manifest import Manifest
from depthid.bundle.model import Bundle
from depthid.domain.arrays import Floats
from depthid.domain.observation import Flaw, Patch
from depthid.recognition.evidence import Evidence
from depthid.recognition.scoring import make_templates

PASS_S = 5.0  # about how long someone takes to cross a sensor's view


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    """A run of flawless views of one person, with what is known of the views that were left out."""

    patches: Sequence[Patch]
    sensor: str | None = None
    frames_seen: int = 0  # in which the person was tracked, flawed or not
    poor_frames: int = 0
    main_flaw: Flaw | None = None
    other_people: int = 0  # tracks that were left out as somebody else's
    unreadable_frames: int = 0


@dataclass(frozen=True, slots=True, eq=False)
class EmbeddedSample:
    times_s: tuple[float, ...]
    states: Floats  # (T, E)
    attention: Floats  # (T,)

    def templates(self) -> Floats:
        return make_templates(self.states, self.attention)

    def probe(self) -> Floats:
        """(1, E): the whole sample as one probe."""
        weights = self.attention + 1e-6
        mean: Floats = (weights / weights.sum())[None] @ self.states
        return mean

    def passes(self, manifest: Manifest) -> list[Floats]:
        """The sample replayed as short visits: for each, the (n, E) probes that a live track would be judged on."""
        count = max(1, round(len(self.states) / (PASS_S * manifest.rate_hz)))
        passes = []
        for steps in np.array_split(np.arange(len(self.states)), count):
            evidence, probes = Evidence(manifest), []
            for step in steps:
                evidence.add(self.states[step], float(self.attention[step]), self.times_s[step])
                if evidence.seen_s >= manifest.rule.min_evidence_s:
                    probes.append(evidence.probe)
            if probes:
                passes.append(np.stack(probes))
        return passes


def embed_sample(bundle: Bundle, patches: Sequence[Patch]) -> EmbeddedSample:
    """Run one or more patches through the CNN, the LSTM and RTA."""
    states, attention = bundle.attend_run(embed_patches(bundle, patches))
    return EmbeddedSample(tuple(patch.captured_at_s for patch in patches), states, attention)
