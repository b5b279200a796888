"""The four rows of the paper's table 1: a trained classifier on the test clips."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from depthid_train.datasets.clips import Clip, Dataset, rows_of
from depthid_train.evaluation import plots
from depthid_train.evaluation.metrics import Predictions, Values, mean_over_people, separation, top1_gain, top_k
from depthid_train.evaluation.report import Report
from depthid_train.evaluation.summaries import INTERVAL_NOTE, method_rows, summarise
from depthid_train.networks.sequence import Heads
from depthid_train.paper.sequence_stage import AVERAGE, RTA, SOFT, Embed, clip_steps, pooled
from depthid_train.training.frame_objective import device_of

SINGLE_SHOT = "single-shot"


@dataclass(frozen=True, slots=True, eq=False)
class Classified:
    methods: dict[str, Predictions]  # posteriors, single-shot and by each pooling
    attention: Values  # the Bernoulli parameter of each frame, in the order of `rows_of`
    posteriors: Values  # the LSTM's for each frame, in the same order


def frame_predictions(clips: Sequence[Clip], people: Sequence[str], posteriors: Values) -> Predictions:
    names = [f"{clip.name}#{row - clip.rows[0]}" for clip in clips for row in clip.rows]
    return Predictions(people, names, [clip.person for clip in clips for _ in clip.rows], posteriors)


@torch.no_grad()
def classify(heads: Heads, embed: Embed, clips: Sequence[Clip], people: Sequence[str], window: int) -> Classified:
    heads.eval()
    by_pooling = {name: np.full((len(clips), len(people)), -np.inf) for name in (AVERAGE, SOFT, RTA)}
    single, attention, posteriors = [], [], []
    for index, clip in enumerate(clips):
        if clip.rows.size:
            embeddings = embed(clip.rows).to(device_of(heads))
            steps = clip_steps(heads.multi_shot, embeddings, clip, window)
            single.append(heads.single_shot(embeddings).softmax(-1).cpu().numpy())
            attention.append(steps.gate.sigmoid().cpu().numpy())
            posteriors.append(steps.people.softmax(-1).cpu().numpy())
            for name, posterior in pooled(steps).items():
                by_pooling[name][index] = posterior.cpu().numpy()
    names, truths = [clip.name for clip in clips], [clip.person for clip in clips]
    methods = {name: Predictions(people, names, truths, scores) for name, scores in by_pooling.items()}
    single_shot = frame_predictions(clips, people, np.concatenate(single))
    return Classified({SINGLE_SHOT: single_shot, **methods}, np.concatenate(attention), np.concatenate(posteriors))


def table_report(
    runs: Sequence[Classified], dataset: Dataset, conditions: dict[str, str], folder: Path | None
) -> Report:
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
    if dataset.spoiled[rows_of(dataset.test)].any():
        figures, remarks = _on_spoiled_frames(runs, dataset)
        data |= figures
        notes += remarks
    if folder:
        title = dataset.conditions["data"]
        plots.draw_cmc({name: summary.cmc for name, summary in summaries.items()}, title, folder / "cmc.png")
        plots.draw_attention(dataset, runs[0].attention, folder / "attention.png")
    return Report("Closed-set identification", conditions, method_rows(summaries), data, notes)


def _on_spoiled_frames(runs: Sequence[Classified], dataset: Dataset) -> tuple[dict[str, Any], list[str]]:
    """What the attention learned, and how much there was to gain from it."""
    is_clean = ~dataset.spoiled[rows_of(dataset.test)]
    aucs = [round(separation(run.attention, is_clean), 3) for run in runs]
    clean, spoiled = (np.mean([run.attention[chosen] for run in runs]) for chosen in (is_clean, ~is_clean))
    gains = [run.methods[RTA].own_scores() - run.methods[AVERAGE].own_scores() for run in runs]
    gain = mean_over_people(np.mean(gains, axis=0), runs[0].methods[RTA].truths)
    ends = np.cumsum([len(clip.rows) for clip in dataset.test])[:-1]

    def from_clean_frames(run: Classified) -> Predictions:
        sums = [part.sum(axis=0) for part in np.split(run.posteriors * is_clean[:, None], ends)]
        return replace(run.methods[AVERAGE], scores=np.array(sums))

    oracle = top_k([from_clean_frames(run) for run in runs], 1)
    return {"attention_auc": aucs, "posterior_over_average": gain, "top1_of_clean_frames": oracle}, [
        f"RTA's weight separates clean from spoiled frames with AUC {', '.join(map(str, aucs))}"
        f" (mean weights {clean:.2f} and {spoiled:.2f}).",
        f"The true person's posterior with RTA minus that with {AVERAGE}: {gain}",
        f"Top-1 of an oracle that averages only the clean frames: {oracle}",
    ]
