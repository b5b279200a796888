"""A bundle as the service uses it: training recordings are enrolled, and test recordings are probes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from depthid.bundle.embedder import MAX_BATCH
from depthid.bundle.model import Bundle
from depthid.domain.arrays import Floats
from depthid.domain.errors import InputError
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.recognition.sample import EmbeddedSample
from depthid.recognition.scoring import Scorer
from depthid_train.datasets.clips import Clip, Dataset, Rows, windows_of
from depthid_train.datasets.loading import describe_size, find_protocol, read_dataset, require_test
from depthid_train.evaluation.baseline import pixel_scores
from depthid_train.evaluation.metrics import (
    Estimate,
    Predictions,
    can_show,
    detection_rate,
    impostors,
    mean_average_precision,
    mean_over_people,
    top_k,
)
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
    return _match(bundle, dataset, enrolled, probes)[0]


def _match(
    bundle: Bundle, dataset: Dataset, enrolled: Sequence[Clip], probes: Sequence[Clip]
) -> tuple[Predictions, Scorer]:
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
                scores[index] = scorer.score([_embedded(bundle, dataset, clip).probe(bundle.manifest)])[0]
            advance("")
    names, truths = [clip.name for clip in probes], [clip.person for clip in probes]
    return Predictions(scorer.person_ids, names, truths, scores), scorer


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
    enrolled = [*dataset.train, *dataset.validation]
    everyone, scorer = _match(bundle, dataset, enrolled, dataset.test)
    baseline = pixel_scores(dataset, enrolled, dataset.test)
    is_enrolled, threshold = everyone.is_enrolled(), scorer.threshold
    known, strangers = everyone.select(is_enrolled), everyone.select(impostors(everyone))
    summary = summarise([known])
    rates = _detection_rates(everyone)

    def names(scores: np.ndarray) -> np.ndarray:
        return np.where(scores.max(axis=1) >= threshold, np.array(everyone.people)[scores.argmax(axis=1)], "")

    given, given_to_strangers = names(known.scores), names(np.where(strangers.is_own(), -np.inf, strangers.scores))
    at_threshold = {
        "named_rightly": mean_over_people(given == known.truths, known.truths),
        "named_wrongly": mean_over_people((given != known.truths) & (given != ""), known.truths),
        "strangers_named": mean_over_people(given_to_strangers != "", strangers.truths),
    }
    cells, plain = _cells(everyone, rates), _cells(baseline, plain_rates := _detection_rates(baseline))
    cells |= {f"{key.replace('_', ' ').capitalize()} at {threshold:.3f}": str(v) for key, v in at_threshold.items()}
    who = "each probe against everyone else" if is_enrolled.all() else ", ".join(sorted(set(strangers.truths)))
    stated = model_conditions(bundle, dataset) | {"strangers": f"{who} ({len(strangers.clips)} clips)"}
    data: dict[str, Any] = {
        "top1": summary.top1.value,
        "intervals": {"top1": summary.top1, "top5": summary.top5, "nauc": summary.nauc},
        "map": mean_average_precision(known),
        "baseline": {"top1": top_k([baseline.select(is_enrolled)], 1), "dir_by_false_alarm_percent": plain_rates},
        "cmc": summary.cmc,
        "dir_by_false_alarm_percent": rates,
        "at_threshold": {"threshold": threshold, **at_threshold},
        "predictions": listed(everyone),
        "scores": {"people": everyone.people, "clips": everyone.clips, "matrix": everyone.scores.round(4).tolist()},
    }
    if job.report:
        from depthid_train.evaluation import plots  # matplotlib is needed only here

        plots.draw_cmc({"gallery": summary.cmc}, stated["data"], job.report / "gallery-cmc.png")
        shown = {float(percent): rate for percent, rate in rates.items() if rate}
        if shown:
            plots.draw_open_set(shown, stated["data"], job.report / "open-set.png")
    rows = [{"Measure": name, "Result": value, "No learning": plain.get(name, "")} for name, value in cells.items()]
    notes = [INTERVAL_NOTE, "No learning: each clip's mean image, matched to the nearest enrolled one."]
    return Report("Identification through the gallery", stated, rows, data, notes)


def _detection_rates(everyone: Predictions) -> dict[int, Estimate | None]:
    return {
        percent: detection_rate(everyone, percent / 100) if can_show(everyone, percent / 100) else None
        for percent in FALSE_ALARM_PERCENTS
    }


def _cells(everyone: Predictions, rates: Mapping[int, Estimate | None]) -> dict[str, str]:
    known = everyone.select(everyone.is_enrolled())
    cells = summarise([known]).cells() | {"mAP": str(mean_average_precision(known))}
    for percent in (1, 10):
        cells[f"DIR at {percent}% false alarms"] = str(rates[percent] or f"needs {100 // percent} strangers' clips")
    return cells
