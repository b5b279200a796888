"""The four rows of the paper's table 1: a trained classifier on the test clips."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from depthid_train.datasets.clips import Clip, Dataset, rows_of
from depthid_train.evaluation import plots
from depthid_train.evaluation.metrics import Predictions, Values, separation, top1_gain
from depthid_train.evaluation.report import Report
from depthid_train.evaluation.summaries import INTERVAL_NOTE, method_rows, summarise
from depthid_train.networks.sequence import Heads
from depthid_train.training.frame_stage import device_of
from depthid_train.training.sequence_stage import AVERAGE, RTA, SOFT, Embed, clip_steps, pooled

SINGLE_SHOT = "single-shot"


@dataclass(frozen=True, slots=True, eq=False)
class Outcome:
    methods: dict[str, Predictions]  # posteriors, single-shot and by each pooling
    attention: Values  # the Bernoulli parameter of each frame, in the order of `rows_of`


def frame_predictions(clips: Sequence[Clip], people: Sequence[str], posteriors: Values) -> Predictions:
    names = [f"{clip.name}#{row - clip.rows[0]}" for clip in clips for row in clip.rows]
    return Predictions(people, names, [clip.person for clip in clips for _ in clip.rows], posteriors)


@torch.no_grad()
def classify(heads: Heads, embed: Embed, clips: Sequence[Clip], people: Sequence[str], window: int) -> Outcome:
    heads.eval()
    by_pooling = {name: np.full((len(clips), len(people)), -np.inf) for name in (AVERAGE, SOFT, RTA)}
    single, attention = [], []
    for index, clip in enumerate(clips):
        if clip.rows.size:
            embeddings = embed(clip.rows).to(device_of(heads))
            steps = clip_steps(heads.multi_shot, embeddings, clip, window)
            single.append(heads.single_shot(embeddings).softmax(-1).cpu().numpy())
            attention.append(steps.gate.sigmoid().cpu().numpy())
            for name, posterior in pooled(steps).items():
                by_pooling[name][index] = posterior.cpu().numpy()
    names, truths = [clip.name for clip in clips], [clip.person for clip in clips]
    methods = {name: Predictions(people, names, truths, scores) for name, scores in by_pooling.items()}
    return Outcome(
        {SINGLE_SHOT: frame_predictions(clips, people, np.concatenate(single)), **methods}, np.concatenate(attention)
    )


def table_report(runs: Sequence[Outcome], dataset: Dataset, conditions: dict[str, str], folder: Path | None) -> Report:
    """`runs` differ in their seed. Plots go into `folder`, if there is one."""
    methods = {name: [run.methods[name] for run in runs] for name in runs[0].methods}
    summaries = {name: summarise(predictions) for name, predictions in methods.items()}
    gains = {name: top1_gain(methods[name], methods[AVERAGE]) for name in (SOFT, RTA)}
    data: dict[str, Any] = {"top1": summaries[RTA].top1.value, "methods": summaries, "top1_over_average": gains}
    notes = [
        INTERVAL_NOTE,
        f"Single-shot counts frames; the others count clips. Chance is {100 / len(methods[RTA][0].people):.1f}.",
    ]
    notes += [f"Top-1 of {name} minus that of {AVERAGE}: {gain}" for name, gain in gains.items()]
    spoiled = dataset.spoiled[rows_of(dataset.test)]
    if spoiled.any():
        data["attention_auc"] = [round(separation(run.attention, ~spoiled), 3) for run in runs]
        means = [np.mean([run.attention[chosen] for run in runs]) for chosen in (~spoiled, spoiled)]
        notes.append(
            f"RTA's weight separates clean from spoiled frames with AUC {', '.join(map(str, data['attention_auc']))}"
            f" (mean weights {means[0]:.2f} and {means[1]:.2f})."
        )
    if folder:
        title = dataset.conditions["data"]
        plots.draw_cmc({name: summary.cmc for name, summary in summaries.items()}, title, folder / "cmc.png")
        plots.draw_attention(dataset, runs[0].attention, folder / "attention.png")
    return Report("Closed-set identification", conditions, method_rows(summaries), data, notes)
