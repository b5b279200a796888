"""What a bundle's LSTM and RTA add to its CNN, on simulated walks with spoiled frames, through a gallery."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from depthid.bundle.model import Bundle
from depthid.domain.arrays import Floats, Mask
from depthid.recognition.looks import make_templates, unit
from depthid_train.datasets.clips import DEPTH, Take
from depthid_train.datasets.simulated_walks import simulated_walks
from depthid_train.evaluation.metrics import Predictions, detection_rate, separation, top1_gain, top_k
from depthid_train.evaluation.report import Report
from depthid_train.evaluation.summaries import INTERVAL_NOTE
from depthid_train.evaluation.verdicts import FALSE_ALARM_RATE
from depthid_train.job import Job
from depthid_train.progress import progress_bar
from depthid_train.recipes.schema import Data, Section, Simulation

PLAIN, AVERAGE, RTA, ORACLE = "CNN, average pooling", "LSTM, average pooling", "LSTM, RTA", "LSTM, clean frames only"


class AttentionRecipe(Section, frozen=True):
    kind: str
    simulation: Simulation


@dataclass(frozen=True, slots=True, eq=False)
class PooledWalk:
    take: Take
    attention: Floats  # (T,)
    is_clean: Mask  # (T,)
    pooled: dict[str, Floats]  # (1, E) unit vectors, by method


def run_attention(job: Job) -> Report:
    simulation, bundle = job.recipe(AttentionRecipe).simulation, Bundle(job.model, threads=job.threads)
    manifest = bundle.manifest
    protocol = simulated_walks(Data(encoding=manifest.encoding, rate_hz=manifest.rate_hz, simulation=simulation))
    enrolments = _watch_all("enrolling", protocol.train, bundle, only_clean=True)
    probes = _watch_all("probing", protocol.test, bundle, only_clean=False)

    methods = {method: _predict(enrolments, probes, method) for method in (PLAIN, AVERAGE, RTA, ORACLE)}
    figures = {
        method: {
            "top1": top_k([predictions], 1),
            "dir": detection_rate(predictions, FALSE_ALARM_RATE),
            "top1_over_average": top1_gain([predictions], [methods[AVERAGE]]),
        }
        for method, predictions in methods.items()
    }
    auc = separation(np.concatenate([w.attention for w in probes]), np.concatenate([w.is_clean for w in probes]))
    rows = [
        {"Method": method} | {name.replace("_", " "): str(estimate) for name, estimate in found.items()}
        for method, found in figures.items()
    ]
    conditions = {
        "data": f"{protocol.title}; {simulation.people} people, {len(probes)} probes, seed {simulation.seed}",
        "masks": protocol.masks,
        "frame filter": f"{protocol.frame_filter}; only clean frames enrol",
        "model": bundle.id,
    }
    notes = [INTERVAL_NOTE, f"RTA's weight separates clean from spoiled frames with AUC {auc:.3f}."]
    data = {"top1": figures[RTA]["top1"].value, "methods": figures, "attention_auc": auc}
    return Report("Ways of pooling a walk", conditions, rows, data, notes)


def _watch_all(label: str, takes: Sequence[Take], bundle: Bundle, *, only_clean: bool) -> list[PooledWalk]:
    walks = []
    with progress_bar(label, len(takes)) as advance:
        for take in takes:
            shots = [shot for shot in take.read().shots if not (only_clean and shot.spoiled)]
            is_clean = np.array([not shot.spoiled for shot in shots])
            embeddings = bundle.embed(np.stack([shot.images[DEPTH] for shot in shots]))
            states, attention = bundle.attend_run(embeddings)
            alike = np.ones_like(attention)
            pooled = {
                PLAIN: unit(alike[None] @ unit(embeddings)),
                AVERAGE: unit(alike[None] @ states),
                RTA: unit(make_templates(states, attention)),
                ORACLE: unit((alike * is_clean)[None] @ states),
            }
            walks.append(PooledWalk(take, attention, is_clean, pooled))
            advance("")
    return walks


def _predict(enrolments: Sequence[PooledWalk], probes: Sequence[PooledWalk], method: str) -> Predictions:
    """Each method pools the enrolments too. A person's score is that of their nearest walk."""
    owners = np.array([walk.take.person for walk in enrolments])
    templates, queries = (np.concatenate([walk.pooled[method] for walk in walks]) for walks in (enrolments, probes))
    people, cosines = sorted(set(owners.tolist())), queries @ templates.T
    scores = np.stack([cosines[:, owners == person].max(axis=1) for person in people], axis=1).astype(np.float64)
    return Predictions(people, [walk.take.name for walk in probes], [walk.take.person for walk in probes], scores)
