"""Predictions to a report's rows and JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from depthid_train.evaluation.metrics import Estimate, Predictions, cmc, nauc, top_k

INTERVAL_NOTE = "Percent, with 95% intervals over people."


@dataclass(frozen=True, slots=True)
class MethodSummary:
    """One method, averaged over its runs (seeds)."""

    top1: Estimate
    top5: Estimate
    nauc: Estimate
    top1_by_seed: list[float]
    cmc: list[float]
    predictions: list[dict[str, Any]]  # of the first run

    def cells(self) -> dict[str, str]:
        cells = {"Top-1": str(self.top1), "Top-5": str(self.top5), "nAUC": str(self.nauc)}
        if len(self.cmc) <= 5:  # everyone is among the first five
            del cells["Top-5"]
        if len(self.top1_by_seed) > 1:
            cells["Top-1 by seed"] = ", ".join(f"{value:.1f}" for value in self.top1_by_seed)
        return cells


def summarise(runs: Sequence[Predictions]) -> MethodSummary:
    if all(np.array_equal(run.scores, runs[0].scores) for run in runs):
        runs = runs[:1]  # seeds that share one CNN have one single-shot result between them
    by_seed = [top_k([run], 1).value for run in runs]
    return MethodSummary(top_k(runs, 1), top_k(runs, 5), nauc(runs), by_seed, cmc(runs), listed(runs[0]))


def listed(predictions: Predictions) -> list[dict[str, Any]]:
    """Each probe's outcome. `rank` is null for a stranger, and `predicted` for a probe without a usable frame."""
    outcomes = zip(predictions.clips, predictions.truths, predictions.scores, predictions.ranks(), strict=True)
    return [
        {
            "clip": clip,
            "person": truth,
            "predicted": predictions.people[scores.argmax()] if np.isfinite(scores.max()) else None,
            "score": round(float(scores.max()), 4) if np.isfinite(scores.max()) else None,
            "rank": int(rank) if np.isfinite(rank) else None,
        }
        for clip, truth, scores, rank in outcomes
    ]


def method_rows(summaries: Mapping[str, MethodSummary]) -> list[dict[str, str]]:
    return [{"Method": method, **summary.cells()} for method, summary in summaries.items()]
