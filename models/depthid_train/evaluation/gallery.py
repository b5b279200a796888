"""A bundle as the service uses it: training recordings are enrolled, and test recordings are probes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from depthid.bundle.embedder import MAX_BATCH
from depthid.bundle.model import Bundle
from depthid.domain.arrays import Floats
from depthid.domain.errors import InputError
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.recognition.decision import clear_match
from depthid.recognition.evidence import Evidence
from depthid.recognition.sample import EmbeddedSample
from depthid.recognition.scoring import Scorer
from depthid_train.datasets.clips import Clip, Dataset, Rows, windows_of
from depthid_train.datasets.loading import describe_size, find_protocol, read_dataset, require_test
from depthid_train.evaluation.metrics import Predictions, detection_rate, impostors, mean_over_people
from depthid_train.evaluation.report import Report
from depthid_train.evaluation.summaries import INTERVAL_NOTE, listed, summarise
from depthid_train.job import Job
from depthid_train.progress import progress_bar
from depthid_train.recipes.schema import Data, Recipe

FALSE_ALARM_PERCENTS = (1, 2, 5, 10, 20, 50)


def embed_rows(bundle: Bundle, dataset: Dataset, rows: Rows) -> Floats:
    batches = (rows[start : start + MAX_BATCH] for start in range(0, len(rows), MAX_BATCH))
    return np.concatenate([bundle.embed(dataset.images[batch]) for batch in batches])


def _embedded(bundle: Bundle, dataset: Dataset, clip: Clip) -> EmbeddedSample:
    windows = windows_of([clip], bundle.manifest.window) - clip.rows[0]
    return EmbeddedSample(
        tuple(dataset.times_s[clip.rows]), *bundle.attend(embed_rows(bundle, dataset, clip.rows)[windows])
    )


def gallery_scores(bundle: Bundle, dataset: Dataset, enrolled: Sequence[Clip], probes: Sequence[Clip]) -> Predictions:
    """Each probe's scores are those that a track would have at its end."""
    templates = defaultdict(list)
    with progress_bar("Matching", len(enrolled) + len(probes)) as advance:
        for clip in enrolled:
            templates[clip.person].append(_embedded(bundle, dataset, clip).templates())
            advance("")
        people = tuple(EnrolledPerson(name, np.concatenate(templates[name])) for name in sorted(templates))
        scorer = Scorer(Gallery(bundle.id, people), bundle.manifest)
        scores = np.full((len(probes), len(people)), -np.inf)
        for index, clip in enumerate(probes):
            if clip.rows.size:
                sample, evidence = _embedded(bundle, dataset, clip), Evidence(bundle.manifest)
                for state, attention, time_s in zip(sample.states, sample.attention, sample.times_s, strict=True):
                    evidence.add(state, float(attention), float(time_s))
                scores[index] = scorer.score(evidence.probe[None])[0]
            advance("")
    return Predictions(scorer.person_ids, [clip.name for clip in probes], [clip.person for clip in probes], scores)


def as_served(data: Data, bundle: Bundle) -> Data:
    return replace(data, encoding=bundle.manifest.encoding, rate_hz=bundle.manifest.rate_hz)


def model_conditions(bundle: Bundle, dataset: Dataset) -> dict[str, str]:
    manifest = bundle.manifest
    return {
        **dataset.conditions,
        "size": describe_size(dataset),
        "backbone": f"{manifest.backbone}, {manifest.encoding} encoding (bundle {bundle.id})",
        "pre-training": str(manifest.recipe.get("pre_training", "simulated bodies")),
    }


def run_gallery(job: Job) -> Report:
    bundle = Bundle(job.model, threads=job.threads)
    data = as_served(job.recipe(Recipe).data, bundle)
    protocol = require_test(find_protocol(job, data))
    if not {take.person for take in protocol.train} & {take.person for take in protocol.test}:
        raise InputError(f"{job.dataset}: nobody has both training and test recordings; check the folders' names")
    return gallery_report(bundle, read_dataset(protocol, job, data), job)


def gallery_report(bundle: Bundle, dataset: Dataset, job: Job) -> Report:
    """Test people who have no training recordings are strangers."""
    everyone = gallery_scores(bundle, dataset, [*dataset.train, *dataset.validation], dataset.test)
    is_enrolled = everyone.is_enrolled()
    known, strangers = everyone.select(is_enrolled), everyone.select(impostors(everyone))
    summary, rule = summarise([known]), bundle.manifest.rule
    rule = replace(rule, threshold=rule.threshold_for(len(everyone.people)))
    rates = {percent: detection_rate(everyone, percent / 100) for percent in FALSE_ALARM_PERCENTS}

    def names(scores: np.ndarray) -> np.ndarray:
        matches = (clear_match(row, rule) if np.isfinite(row.max()) else None for row in scores)
        return np.array(["" if match is None else everyone.people[match] for match in matches])

    given, given_to_strangers = names(known.scores), names(np.where(strangers.is_own(), -np.inf, strangers.scores))
    at_threshold = {
        "named_rightly": mean_over_people(given == known.truths, known.truths),
        "named_wrongly": mean_over_people((given != known.truths) & (given != ""), known.truths),
        "strangers_named": mean_over_people(given_to_strangers != "", strangers.truths),
    }
    cells = summary.cells() | {f"DIR at {percent}% false alarms": str(rates[percent]) for percent in (1, 10)}
    cells |= {
        f"{key.replace('_', ' ').capitalize()} at {rule.threshold:.3f}": str(v) for key, v in at_threshold.items()
    }
    who = "each probe against everyone else" if is_enrolled.all() else ", ".join(sorted(set(strangers.truths)))
    stated = model_conditions(bundle, dataset) | {"strangers": f"{who} ({len(strangers.clips)} clips)"}
    data: dict[str, Any] = {
        "top1": summary.top1.value,
        "intervals": {"top1": summary.top1, "top5": summary.top5, "nauc": summary.nauc},
        "cmc": summary.cmc,
        "dir_by_false_alarm_percent": rates,
        "at_threshold": {"threshold": rule.threshold, **at_threshold},
        "predictions": listed(everyone),
    }
    if job.report:
        from depthid_train.evaluation import plots  # matplotlib is needed only here

        plots.draw_cmc({"gallery": summary.cmc}, stated["data"], job.report / "gallery-cmc.png")
        plots.draw_open_set(
            {float(key): rate for key, rate in rates.items()}, stated["data"], job.report / "open-set.png"
        )
    rows = [{"Measure": name, "Result": value} for name, value in cells.items()]
    return Report("Identification through the gallery", stated, rows, data, [INTERVAL_NOTE])
