"""Real people of UTD-MHAD through all three stages, with a large gallery and with a household's."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from depthid.bundle.model import Bundle
from depthid.domain.errors import InputError
from depthid.domain.frame import Frame
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.sources.recordings.recording import open_recording
from depthid_train.datasets.files import entries
from depthid_train.datasets.loading import dataset_folder
from depthid_train.datasets.public import UTD_CLIP
from depthid_train.evaluation.footage import Footage, embedded, kept, observe, templates_of
from depthid_train.evaluation.metrics import Estimate, Predictions, can_show, detection_rate, mean_over_people
from depthid_train.evaluation.report import Report
from depthid_train.evaluation.summaries import INTERVAL_NOTE
from depthid_train.evaluation.verdicts import FALSE_ALARM_RATE, Pass, PassResult, judge
from depthid_train.job import Job, fingerprint
from depthid_train.progress import progress_bar

ENROLLED_ACTIONS = 3
FOLDS = 4
HOUSEHOLDS = (1, 2, 3)


def run_real_people(job: Job) -> Report:
    bundle = Bundle(job.model, threads=job.threads)
    people, passes = _read(job, bundle)
    count = len(people)
    trials = {
        "three quarters": [[place for place in range(count) if place % FOLDS != fold] for fold in range(FOLDS)],
        **{str(size): [[(first + n) % count for n in range(size)] for first in range(count)] for size in HOUSEHOLDS},
    }
    data = {name: _rates(list(_judge_folds(folds, people, passes, bundle))) for name, folds in trials.items()}
    rows = [
        {
            "Measure": measure.replace("_", " "),
            **{f"{name} enrolled": str(found[measure]) for name, found in data.items()},
        }
        for measure in data["1"]
    ]
    conditions = {
        "data": f"UTD-MHAD, real, {count} people; the first trials of {ENROLLED_ACTIONS} actions enrol",
        "probes": f"{sum(map(len, passes.values()))} clips of other actions, each once enrolled and once as a stranger",
        "model": bundle.id,
    }
    return Report("Real people", conditions, rows, {"rows": data}, [INTERVAL_NOTE])


def _judge_folds(
    folds: Sequence[Sequence[int]], people: Sequence[EnrolledPerson], passes: Mapping[str, list[Pass]], bundle: Bundle
) -> Iterator[tuple[PassResult, bool, str]]:
    """Each result, whether its person was enrolled, and who scored best. A clip takes turns among the folds."""
    galleries = [Gallery(bundle.id, tuple(people[place] for place in fold)) for fold in folds]
    for person in people:
        for is_enrolled in (True, False):
            turns = [gallery for gallery in galleries if (person in gallery.people) == is_enrolled]
            for number, visit in enumerate(passes[person.person_id]):
                gallery = turns[number % len(turns)]
                result = judge(visit, bundle, gallery)
                yield result, is_enrolled, gallery.people[int(np.argmax(result.scores))].person_id


def _rates(judged: Sequence[tuple[PassResult, bool, str]]) -> dict[str, Estimate | None]:
    results = [result for result, _, _ in judged]
    truths, is_enrolled = np.array([each.person for each in results]), np.array([flag for _, flag, _ in judged])
    best_scores = np.array([max(each.scores) for each in results])
    is_best = np.array([best == result.person for result, _, best in judged]) & np.isfinite(best_scores)
    confidence = np.array([0.5 if each.confidence is None else each.confidence for each in results])
    # The folds' galleries differ, so each probe is reduced to its best score: its own, or else a rival's.
    people = sorted(set(truths.tolist()))
    scores = np.full((len(results), len(people) + 1), -np.inf)
    scores[np.arange(len(results)), np.where(is_best, np.searchsorted(people, truths), -1)] = best_scores
    labels = [truth if flag else f"{truth} as a stranger" for truth, flag in zip(truths, is_enrolled, strict=True)]
    pooled = Predictions([*people, ""], labels, labels, scores)

    def share(flags: Sequence[bool] | np.ndarray, among: np.ndarray) -> Estimate:
        return mean_over_people(np.array(flags)[among], truths[among].tolist())

    ended_unknown = [each.ended_unknown for each in results]
    return {
        "top1": share(is_best, is_enrolled),
        "dir": detection_rate(pooled, FALSE_ALARM_RATE) if can_show(pooled, FALSE_ALARM_RATE) else None,
        "named": share([each.last_name == each.person for each in results], is_enrolled),
        "ever_misnamed": share([bool(each.names - {each.person}) for each in results], is_enrolled),
        "ended_unknown": share(ended_unknown, is_enrolled),
        "strangers_ever_named": share([bool(each.names) for each in results], ~is_enrolled),
        "strangers_ended_unknown": share(ended_unknown, ~is_enrolled),
        "confidence_error": share((confidence - is_best) ** 2, np.ones_like(is_enrolled)),
    }


def _read(job: Job, bundle: Bundle) -> tuple[list[EnrolledPerson], dict[str, list[Pass]]]:
    folder, rate_hz = dataset_folder(job), bundle.manifest.rate_hz
    clips = [match for path in entries(folder) if (match := UTD_CLIP.fullmatch(path.name))]
    templates, passes = defaultdict[str, list[np.ndarray]](list), defaultdict[str, list[Pass]](list)
    with progress_bar("reading", len(clips)) as advance:
        for clip in sorted(clips, key=lambda clip: (int(clip[2]), int(clip[1]), clip[0])):
            path = folder / clip[0]
            key = fingerprint(path.resolve(), path.stat().st_mtime, job.options, rate_hz)
            sightings, _ = kept(job.work / f"footage-{key}.msgpack", functools.partial(_film, path, job, rate_hz))
            if int(clip[1]) > ENROLLED_ACTIONS:
                passes[clip[2]].append(Pass(clip[2], embedded(sightings, bundle), 0.0))
            elif "_t1_" in clip[0]:
                templates[clip[2]].append(templates_of(sightings, bundle))
            advance("")
    people = [EnrolledPerson(name, np.concatenate(own)) for name, own in templates.items() if passes[name]]
    if len(people) < FOLDS:
        raise InputError(
            f"{folder}: needs {FOLDS} subjects with actions up to {ENROLLED_ACTIONS} and after, in clips named"
            " a<action>_s<subject>_t<trial>_depth.mat"
        )
    return people, passes


def _film(path: Path, job: Job, rate_hz: float) -> Footage:
    """Frames between two views change no decision, and are left out."""
    frames = (frame for frame in open_recording(path, job.options) if isinstance(frame, Frame))
    sightings = observe(frames, rate_hz, segmented=True)
    return [each for each in sightings if any(seen.patch for seen in each.observations)], 0.0
