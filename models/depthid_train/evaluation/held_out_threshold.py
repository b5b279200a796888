"""What a threshold does to people it was not fitted on, from UTD-MHAD.

The subjects are halved in every way. The threshold is fitted on one half, where each subject in turn is a stranger to
the rest, and scored on the other half in the same way. So no subject, not even as a template, is on both sides.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from depthid.bundle.manifest import Manifest
from depthid.bundle.model import Bundle
from depthid.domain.arrays import Floats
from depthid.domain.errors import InputError
from depthid.domain.identity import EnrolledPerson, Gallery, Likelihoods
from depthid.people.enrolment.collecting import collect_sample
from depthid.recognition.calibration import fit_threshold
from depthid.recognition.decision import decide
from depthid.recognition.evidence import Probe
from depthid.recognition.odds import WHOLE_VIEWS
from depthid.recognition.sample import embed_sample
from depthid.recognition.scoring import Scorer
from depthid.sources.recordings.recording import open_recording
from depthid.vision.observer import ObserverOptions
from depthid_train.datasets.files import entries
from depthid_train.datasets.loading import dataset_folder
from depthid_train.datasets.public import UTD_CLIP
from depthid_train.evaluation.metrics import mean_over_people
from depthid_train.evaluation.report import Report
from depthid_train.evaluation.verdicts import FALSE_ALARM_RATE
from depthid_train.job import Job
from depthid_train.progress import progress_bar

ENROLLED_ACTIONS = 3
MIN_SUBJECTS = 6
MAX_HALVINGS = 100


@dataclass(frozen=True, slots=True, eq=False)
class Participant:
    person: EnrolledPerson
    passes: Sequence[Sequence[Probe]]  # of their other actions, as `EmbeddedSample.passes` gives them


def as_seen(peaks: Sequence[Floats]) -> float:
    """The threshold that 1% of the given passes reach."""
    return float(np.quantile(np.concatenate(peaks), 1 - FALSE_ALARM_RATE))


def extrapolated(peaks: Sequence[Floats]) -> float:
    """That of `depthid calibrate`, without its pull towards the model's own."""
    return fit_threshold(peaks, FALSE_ALARM_RATE, models_own=-1.0)


def run_held_out_threshold(job: Job) -> Report:
    bundle = Bundle(job.model, threads=job.threads)
    subjects, rows, data = _read_subjects(job, bundle), [], {}
    for name, fit in {"as seen": as_seen, "extrapolated": extrapolated}.items():
        flags, thresholds = held_out_outcomes(subjects, bundle.manifest, fit)
        found = {
            rate: mean_over_people(np.array([flag for _, flag in pairs]), [person for person, _ in pairs])
            for rate, pairs in flags.items()
        }
        cells = {rate.replace("_", " "): str(estimate) for rate, estimate in found.items()}
        rows.append({"fit": name, "thresholds": f"{min(thresholds):.3f} to {max(thresholds):.3f}", **cells})
        data[name] = {**found, "thresholds": thresholds}
    conditions = {
        "data": f"UTD-MHAD, real, {len(thresholds)} halvings; the first trials of {ENROLLED_ACTIONS} actions enrol",
        "fitted for": f"{FALSE_ALARM_RATE:.0%} of strangers",
        "model": bundle.id,
    }
    return Report("The threshold on people it was not fitted on", conditions, rows, {"rows": data})


def held_out_outcomes(
    subjects: Sequence[Participant], manifest: Manifest, fit: Callable[[Sequence[Floats]], float]
) -> tuple[dict[str, list[tuple[str, bool]]], list[float]]:
    """For each rate, (person, whether it happened) of every pass in every halving; and the fitted thresholds."""
    flags: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    thresholds = []
    for fitted in itertools.islice(itertools.combinations(subjects, len(subjects) // 2), MAX_HALVINGS):
        peaks = [
            np.array([others.score(probes).max() for probes in stranger.passes])
            for stranger, others in _as_strangers(fitted, manifest, None)
        ]
        thresholds.append(fit(peaks))
        scored = [subject for subject in subjects if subject not in fitted]
        scorer = Scorer(Gallery("", tuple(subject.person for subject in scored), thresholds[-1]), manifest)
        for subject in scored:
            for probes in subject.passes:
                names = _names(scorer, probes)
                flags["named"].append((subject.person.person_id, names[-1] == subject.person.person_id))
                flags["ever_misnamed"].append(
                    (subject.person.person_id, bool(set(names) - {None, subject.person.person_id}))
                )
        for stranger, others in _as_strangers(scored, manifest, thresholds[-1]):
            for probes in stranger.passes:
                flags["strangers_ever_named"].append((stranger.person.person_id, any(_names(others, probes))))
    return flags, thresholds


def _as_strangers(
    subjects: Sequence[Participant], manifest: Manifest, threshold: float | None
) -> Iterator[tuple[Participant, Scorer]]:
    for stranger in subjects:
        others = tuple(other.person for other in subjects if other is not stranger)
        yield stranger, Scorer(Gallery("", others, threshold), manifest)


def _names(scorer: Scorer, probes: Sequence[Probe]) -> list[str | None]:
    """The name at each moment of a pass."""
    held, people = None, len(scorer.person_ids)
    moments = (Likelihoods(now.matches(), people, shortfall=None) for now in scorer.compare(probes))
    return [held := decide([now], held).person_id for now in moments]


def _read_subjects(job: Job, bundle: Bundle) -> list[Participant]:
    folder = dataset_folder(job)
    clips = [match for path in entries(folder) if (match := UTD_CLIP.fullmatch(path.name))]
    templates, passes = defaultdict[str, list[Floats]](list), defaultdict[str, list[Sequence[Probe]]](list)
    with progress_bar("reading", len(clips)) as advance:
        for clip in clips:
            recording = open_recording(folder / clip[0], job.options)
            try:
                patches = collect_sample(recording, bundle, ObserverOptions(segmented=True)).patches
            except InputError as error:
                raise InputError(f"{folder / clip[0]}: {error}") from error
            sample = embed_sample(bundle, patches)
            if int(clip[1]) > ENROLLED_ACTIONS:
                # A clip that never gathers enough evidence stays in, as a pass that matches nobody.
                nobody = Probe(np.zeros_like(sample.states[0]), WHOLE_VIEWS)
                passes[clip[2]] += sample.passes(bundle.manifest) or [[nobody]]
            elif "_t1_" in clip[0]:
                templates[clip[2]].append(sample.templates())
            advance("")
    if len(templates) < MIN_SUBJECTS:
        raise InputError(
            f"{folder}: needs {MIN_SUBJECTS} subjects, in clips named a<action>_s<subject>_t<trial>_depth.mat"
        )
    if untested := [name for name in templates if not passes[name]]:
        raise InputError(f"{folder}: subject {untested[0]} has no clips to score, of actions after {ENROLLED_ACTIONS}")
    return [Participant(EnrolledPerson(name, np.concatenate(own)), passes[name]) for name, own in templates.items()]
