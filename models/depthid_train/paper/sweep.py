"""The paper's figure 5: split-rate transfer against Yosinski et al., by how many bottom stages are frozen or slow."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
import torch
from msgspec import Meta
from msgspec.structs import replace
from torch import Tensor

from depthid.domain.errors import InputError
from depthid_train.datasets.clips import Dataset, rows_of, thinned
from depthid_train.datasets.loading import find_protocol, require_closed_set, require_test
from depthid_train.evaluation.metrics import Estimate, Predictions, top1_gain, top_k
from depthid_train.evaluation.plots import draw_sweep
from depthid_train.evaluation.report import Report
from depthid_train.evaluation.summaries import INTERVAL_NOTE, summarise
from depthid_train.job import Job
from depthid_train.networks.backbones import build_backbone, fetch_weights, stages_of
from depthid_train.networks.weights import read_tensors, write_tensors
from depthid_train.paper.closed_set import frame_predictions
from depthid_train.paper.stages import cnn_key, conditions, train_cnn
from depthid_train.paper.table import TableRecipe, reseeded
from depthid_train.recipes.schema import FrameRecipe, Positive, Whole
from depthid_train.training import processes
from depthid_train.training.frame_objective import training_set
from depthid_train.training.hardware import choose_hardware

METHODS = {"split-rate": "transfer", "Yosinski": "retrain"}
PAPERS_BEST = ("frozen", "split-rate", 3)


class SweepRecipe(TableRecipe, frozen=True):
    bottoms: Annotated[tuple[Whole, ...], Meta(min_length=1)] = (0, 1, 2, 3, 4, 5, 6, 7)
    slow_rate: Positive = 1.0  # multiple of `frames.rate`


def run_sweep(job: Job) -> Report:
    recipe = job.recipe(SweepRecipe)
    protocol = require_closed_set(require_test(find_protocol(job, recipe.data)))
    if not recipe.network.weights:
        raise InputError("the sweep starts from colour weights: set network.weights")
    weights = fetch_weights(recipe.network.weights)
    dataset = training_set(protocol, job, recipe.data)
    stages = len(stages_of(build_backbone(recipe.network.backbone, dataset.image_shape)))
    if max(recipe.bottoms) > stages:
        raise InputError(f"`bottoms` goes up to {max(recipe.bottoms)}, but the backbone has {stages} stages")

    def runs(bottom: int, bottom_rate: float, top: str) -> list[Predictions]:
        # Where a setting can have no effect it is fixed, so that equal runs are trained once.
        top = "transfer" if bottom == stages else top
        transfer = replace(recipe.transfer, bottom=bottom, bottom_rate=bottom_rate if bottom else 0.0, top=top)
        seeded = reseeded(replace(recipe, transfer=transfer), recipe.seeds)
        return [_single_shot(each, dataset, weights, job) for each in seeded]

    scratch = runs(0, 0.0, "retrain")
    points = {
        (treatment, method, bottom): runs(bottom, rate, top)
        for treatment, rate in (("frozen", 0.0), ("slow", recipe.slow_rate))
        for method, top in METHODS.items()
        for bottom in recipe.bottoms
    }
    stated = conditions(recipe, dataset) | {"pre-training": recipe.network.weights, "seeds": str(recipe.seeds)}
    if recipe.frames.per_clip:
        stated["size"] += f"; of these, {recipe.frames.per_clip} frames of each clip"
    return _report(points, scratch, stated, job)


def _single_shot(recipe: FrameRecipe, dataset: Dataset, weights: Mapping[str, Tensor], job: Job) -> Predictions:
    """Only the posteriors are kept: the weights of a whole sweep would take gigabytes."""
    clips, transfer = thinned(dataset.test, recipe.frames.per_clip), recipe.transfer
    path = job.work / f"sweep-{cnn_key(recipe, dataset, weights)}.safetensors"
    if not path.exists():
        label = f"Bottom {transfer.bottom} at {transfer.bottom_rate:g}×, {transfer.top}, seed {recipe.run.seed}"
        trained = train_cnn(recipe, dataset, weights, job.work, label)
        if processes.rank() == 0:
            with torch.no_grad(), choose_hardware(recipe.run.device, recipe.run.precision).autocast():
                write_tensors(path, {"posteriors": trained.objective.logits(rows_of(clips)).softmax(-1)})
            trained.path.unlink()
        processes.wait_for_all()
    return frame_predictions(clips, dataset.people, np.asarray(read_tensors(path)[0]["posteriors"], np.float64))


def _report(
    points: dict[tuple[str, str, int], list[Predictions]], scratch: list[Predictions], stated: dict[str, str], job: Job
) -> Report:
    top1 = {point: top_k(runs, 1) for point, runs in points.items()}
    rows: dict[int, dict[str, str]] = {}
    panels: dict[str, dict[str, dict[float, Estimate]]] = {}
    for (treatment, method, bottom), estimate in top1.items():
        rows.setdefault(bottom, {"Bottom stages": str(bottom)})[f"{method}, {treatment}"] = str(estimate)
        panels.setdefault(treatment, {}).setdefault(method, {})[bottom] = estimate
    best = max(top1, key=lambda point: top1[point].value)
    notes = [f"Single-shot top-1. {INTERVAL_NOTE}", f"From scratch: {top_k(scratch, 1)}"]
    notes.append(f"Best: {best[1]} with {best[2]} stages {best[0]}.")
    if PAPERS_BEST in points:
        rivals = {"scratch": scratch, "Yosinski's": points["frozen", "Yosinski", 3], "the best": points[best]}
        gains = (f"{name} {top1_gain(points[PAPERS_BEST], runs)}" for name, runs in rivals.items())
        notes.append(f"The paper's choice, three frozen stages, minus: {'; '.join(gains)}")
    if job.report:
        draw_sweep(panels, top_k(scratch, 1), stated["data"], job.report / "sweep.png")
    listed = [
        {"treatment": treatment, "method": method, "bottom": bottom, "result": summarise(runs)}
        for (treatment, method, bottom), runs in points.items()
    ]
    data = {"top1": top1[best].value, "scratch": summarise(scratch), "points": listed}
    return Report("Transfer from colour to depth", stated, list(rows.values()), data, notes)
