"""Whether a sighting may teach the gallery anything."""

from collections.abc import Sequence
from dataclasses import replace

from depthid.bundle.manifest import Manifest
from depthid.domain.identity import Gallery
from depthid.recognition.decision import log_ratio_to_name
from depthid.recognition.looks import unit
from depthid.recognition.sample import EmbeddedSample
from depthid.recognition.scoring import Scorer

MAX_LEARNT = 8  # for each person; the oldest make way
LESSON_VIEWS = 20
CONFIDENT = 0.99  # a track is watched for lessons only from this confidence up
SURER = 3.0  # by how much the log ratio must exceed what a name needs, and every other person's
FAMILIAR = 0.88  # a run this similar to one of the person's samples has nothing to teach


def choose_lesson(runs: Sequence[EmbeddedSample], person_id: str, gallery: Gallery, manifest: Manifest) -> int | None:
    """The least familiar of the runs of one body that was followed without doubt, if it is surely that person.

    One run must prove it by itself, and must earn the name from the enrolled samples alone, so that a mistake cannot
    grow from one learnt sample to the next. The others, in another posture perhaps, need only not contradict it.
    """
    scorer = Scorer(gallery, manifest)
    if not runs or person_id not in scorer.person_ids:
        return None
    column, to_name = scorer.person_ids.index(person_id), log_ratio_to_name(len(gallery.people))
    enrolled = replace(gallery, people=tuple(replace(person, learnt=None) for person in gallery.people))
    probes = [run.probe(manifest) for run in runs]
    fits, anchors = scorer.compare(probes), Scorer(enrolled, manifest).compare(probes)
    own = [float(fit.log_ratios[column]) for fit in fits]
    rivals = [max((m.log_ratio for m in fit.matches() if m.person_id != person_id), default=0.0) for fit in fits]
    proofs = [
        probe
        for probe, ratio, rival, anchor in zip(probes, own, rivals, anchors, strict=True)
        if ratio >= max(to_name, rival + SURER) + SURER and anchor.log_ratios[column] >= to_name
    ]
    person = gallery.people[column]
    known = [unit(rows) for rows in (person.templates, person.learnt) if rows is not None]
    familiarity = {
        place: max(float((rows @ probe.direction).max()) for rows in known)
        for place, probe in enumerate(probes)
        if own[place] > max(rivals[place], 0) and any(scorer.log_ratio_between(probe, proof) > 0 for proof in proofs)
    }
    lesson = min(familiarity, key=familiarity.__getitem__, default=None)
    return lesson if lesson is not None and familiarity[lesson] < FAMILIAR else None
