"""Enrolment that judges itself. These are warnings: the samples are kept all the same."""

import enum
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from depthid.domain.arrays import Floats
from depthid.domain.observation import Flaw
from depthid.people.enrolment.coverage import Coverage, View
from depthid.recognition.evidence import Probe
from depthid.recognition.looks import trusted_groups
from depthid.recognition.sample import EmbeddedSample, Sample
from depthid.recognition.scoring import Scorer

ENOUGH_S = 5.0
POOR_SHARE = 0.5  # of frames with a flaw
POOR_ATTENTION = 0.02  # mean RTA weight

FLAW_ADVICE = {
    Flaw.CUT: "cut by the edge of the picture; keep the whole body in view",
    Flaw.OCCLUDED: "partly hidden; use a clear stretch of floor",
    Flaw.MERGED: "touching someone else; record them alone",
    Flaw.TOO_FAR: "too far from the sensor; come closer",
}
_WALKS = {
    View.FRONT: "towards the sensor",
    View.BACK: "away from it",
    View.LEFT: "across to the picture's left",
    View.RIGHT: "across to the picture's right",
}


class Concern(enum.StrEnum):
    TOO_LITTLE = "too_little"
    POOR_VIEWS = "poor_views"
    ONE_VIEW = "one_view"
    OTHER_PEOPLE = "other_people"
    LOOK_ALIKE = "look_alike"
    UNLIKE = "unlike"  # a sample does not look like the person's others
    MOUNTING = "mounting"  # what is seen does not fit what the sensor is taken to be
    SKIPPED = "skipped"  # a recording, or some of its frames


@dataclass(frozen=True, slots=True)
class Advice:
    code: Concern
    message: str  # may hold a name, so it is shown but never stored or logged
    person_id: str | None = None  # the look-alike
    sample: int | None = None  # the one that is unlike: its place among those that were given, from 0


def judge_coverage(coverage: Coverage) -> Iterator[Advice]:
    """Judge all that is enrolled of a person, old samples and new."""
    if coverage.seconds < ENOUGH_S:
        message = f"only {coverage.seconds:.1f} s of good views are enrolled; add samples to reach {ENOUGH_S:g} s"
        yield Advice(Concern.TOO_LITTLE, message)
    if coverage.one_view:
        walks = ", ".join(_WALKS[view] for view in coverage.missing)
        yield Advice(Concern.ONE_VIEW, f"only one side seems to have been seen; add walks {walks}")


def judge_quality(samples: Sequence[Sample], embedded: Sequence[EmbeddedSample]) -> Iterator[Advice]:
    seen, poor = sum(sample.frames_seen for sample in samples), sum(sample.poor_frames for sample in samples)
    flaw = max(samples, key=lambda sample: sample.poor_frames).main_flaw
    if flaw and poor > POOR_SHARE * seen:
        yield Advice(Concern.POOR_VIEWS, f"in {poor} of {seen} frames the person was {FLAW_ADVICE[flaw]}")
    elif np.concatenate([sample.attention for sample in embedded]).mean() < POOR_ATTENTION:
        message = "the model gives these views little weight; look for holes in the depth or things being carried"
        yield Advice(Concern.POOR_VIEWS, message)
    if others := sum(sample.other_people for sample in samples):
        tracks = "1 other track was" if others == 1 else f"{others} other tracks were"
        message = f"more than one person may be in view: {tracks} left out; check that the right one was enrolled"
        yield Advice(Concern.OTHER_PEOPLE, message)
    for message in dict.fromkeys(warning.message for sample in samples for warning in sample.mounting_warnings):
        yield Advice(Concern.MOUNTING, message)
    if unreadable := sum(sample.unreadable_frames for sample in samples):
        yield Advice(Concern.SKIPPED, f"{unreadable} of the frames could not be read; `depthid inspect` says why")


def find_unlike(templates: Floats, labels: Sequence[str], name: str, scorer: Scorer) -> Iterator[Advice]:
    """`templates` are all that the person would have, and the last of them are the new ones, which `labels` name."""
    first, *others = trusted_groups(scorer.agreement(templates))
    earlier = len(templates) - len(labels)
    for place, label in enumerate(labels):
        if first[earlier + place]:
            continue
        if any(group[earlier + place] for group in others):
            outcome = f"Another sample agrees with it, so whoever it shows will be named {name}"
        else:
            outcome = "It is not used unless another sample agrees with it"
        message = f"{label} does not look like {name}'s other samples. {outcome}. If it shows someone else, remove it"
        yield Advice(Concern.UNLIKE, message, sample=place)
    if earlier and not np.any([group[:earlier] for group in (first, *others)]):
        message = f"these samples do not look like {name}'s earlier ones, which are no longer used; check who is who"
        yield Advice(Concern.UNLIKE, message)


def find_look_alikes(probes: Sequence[Probe], others: Scorer, names: Mapping[str, str]) -> Iterator[Advice]:
    """Those among `others` whose name a track like one of these samples could be given, the likest first."""
    scores = others.score(probes).max(axis=0)
    for column in np.argsort(-scores)[:3]:
        person_id = others.person_ids[column]
        if scores[column] >= others.threshold and person_id in names:
            message = (
                f"looks like {names[person_id]} (score {scores[column]:.2f}, threshold {others.threshold:.2f});"
                " if they are two people, add samples of both and run `depthid calibrate`"
            )
            yield Advice(Concern.LOOK_ALIKE, message, person_id)
