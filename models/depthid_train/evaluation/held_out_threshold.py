"""What a threshold does to people it was not fitted on, from UTD-MHAD.

The subjects are halved in every way. The threshold is fitted on one half, where each subject in turn is a stranger to
the rest, and scored on the other half in the same way. So no subject, not even as a template, is on both sides.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from depthid.bundle.manifest import DecisionRule, Manifest
from depthid.bundle.model import Bundle
from depthid.domain.arrays import Floats
from depthid.domain.errors import InputError
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.people.enrolment.collecting import collect_sample
from depthid.recognition.calibration import fit_threshold
from depthid.recognition.decision import choose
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
    passes: Sequence[Floats]  # of their other actions, as `EmbeddedSample.passes` gives them


def as_seen(peaks: Sequence[Floats]) -> float:
    """The threshold that 1% of the given passes reach."""
    return float(np.quantile(np.concatenate(peaks), 1 - FALSE_ALARM_RATE))


def extrapolated(peaks: Sequence[Floats]) -> float:
    """That of `depthid calibrate`, without its pull towards the model's own, which was set on these very people."""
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
        by_person = itertools.groupby(_as_strangers(fitted, manifest), key=lambda pair: pair[0])
        thresholds.append(fit([np.array([scores.max() for _, scores in passes]) for _, passes in by_person]))
        scored = [subject for subject in subjects if subject not in fitted]
        scorer = Scorer(Gallery("", tuple(subject.person for subject in scored), thresholds[-1]), manifest)
        for column, subject in enumerate(scored):
            for probes in subject.passes:
                names = _names(scorer.score(probes), scorer.rule)
                flags["named"].append((subject.person.person_id, names[-1] == column))
                flags["ever_misnamed"].append((subject.person.person_id, bool(set(names) - {None, column})))
        for person_id, scores in _as_strangers(scored, manifest):
            flags["strangers_ever_named"].append((person_id, set(_names(scores, scorer.rule)) != {None}))
    return flags, thresholds


def _as_strangers(subjects: Sequence[Participant], manifest: Manifest) -> Iterator[tuple[str, Floats]]:
    for stranger in subjects:
        scorer = Scorer(Gallery("", tuple(other.person for other in subjects if other is not stranger)), manifest)
        yield from ((stranger.person.person_id, scorer.score(probes)) for probes in stranger.passes)


def _names(scores: Floats, rule: DecisionRule) -> list[int | None]:
    """The name at each of a pass's (n, P) scores."""
    held = None
    return [held := choose(now, held, np.inf, rule) for now in scores]


def _read_subjects(job: Job, bundle: Bundle) -> list[Participant]:
    folder = dataset_folder(job)
    clips = [match for path in entries(folder) if (match := UTD_CLIP.fullmatch(path.name))]
    templates, passes = defaultdict[str, list[Floats]](list), defaultdict[str, list[Floats]](list)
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
                passes[clip[2]] += sample.passes(bundle.manifest) or [np.zeros_like(sample.probe())]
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
