"""A sample of one person, and what a bundle makes of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from depthid.bundle.embedder import embed_patches
from depthid.bundle.manifest import Manifest
from depthid.bundle.model import Bundle
from depthid.domain.arrays import Floats
from depthid.domain.exposure import Exposure
from depthid.domain.observation import Flaw, MountingWarning, Patch
from depthid.recognition.evidence import Evidence, Glimpse, Probe
from depthid.recognition.looks import make_templates

PASS_S = 5.0  # about how long someone takes to cross a sensor's view


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    """A run of views of one person, with what is known of the views that were left out."""

    patches: Sequence[Patch]
    sensor: str | None = None
    frames_seen: int = 0  # in which the person was tracked, flawed or not
    poor_frames: int = 0
    main_flaw: Flaw | None = None
    other_people: int = 0  # tracks that were left out as somebody else's
    unreadable_frames: int = 0
    mounting_warnings: tuple[MountingWarning, ...] = ()
    source: str | None = None  # the recording's file name, for messages


@dataclass(frozen=True, slots=True, eq=False)
class EmbeddedSample:
    times_s: tuple[float, ...]
    states: Floats  # (T, E)
    attention: Floats  # (T,)
    exposures: Sequence[Exposure] = ()  # without them, the views count as whole

    def templates(self) -> Floats:
        return make_templates(self.states, self.attention)

    def glimpses(self) -> list[Glimpse]:
        exposures = self.exposures or [Exposure()] * len(self.states)
        return list(map(Glimpse, self.times_s, self.states, self.attention.tolist(), exposures))

    def probe(self, manifest: Manifest) -> Probe:
        """As a live track would stand after all of these views."""
        return Evidence(manifest, self.glimpses()).probe()

    def passes(self, manifest: Manifest) -> list[list[Probe]]:
        """The sample replayed as short visits: for each, the probes that a live track would be judged on."""
        count, glimpses = max(1, round(len(self.states) / (PASS_S * manifest.rate_hz))), self.glimpses()
        passes = []
        for steps in np.array_split(np.arange(len(self.states)), count):
            evidence, probes = Evidence(manifest), []
            for step in steps:
                evidence.add(glimpses[step])
                if sum(evidence.seen_s) >= manifest.rule.min_evidence_s:
                    probes.append(evidence.probe())
            if probes:
                passes.append(probes)
        return passes


def embed_sample(bundle: Bundle, patches: Sequence[Patch]) -> EmbeddedSample:
    """Run one or more patches through the CNN, the LSTM and RTA."""
    states, attention = bundle.attend_run(embed_patches(bundle, patches))
    times_s = tuple(patch.captured_at_s for patch in patches)
    return EmbeddedSample(times_s, states, attention, [patch.exposure() for patch in patches])
