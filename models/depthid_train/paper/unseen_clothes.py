"""The paper's section 3.6: depth against colour when people change clothes, and their fusion in the posterior."""

import dataclasses
from typing import Annotated

import numpy as np
from msgspec import Meta

from depthid.domain.errors import InputError
from depthid_train.datasets.clips import DEPTH
from depthid_train.datasets.colour import BODY_COLOUR, HEAD_COLOUR
from depthid_train.datasets.loading import dataset_folder, require_test
from depthid_train.datasets.tum_gaid import tum_gaid, tum_gaid_transfer
from depthid_train.evaluation.metrics import Predictions
from depthid_train.evaluation.plots import draw_cmc
from depthid_train.evaluation.report import Report
from depthid_train.evaluation.summaries import INTERVAL_NOTE, MethodSummary, method_rows, summarise
from depthid_train.job import Job, fingerprint
from depthid_train.paper.closed_set import SINGLE_SHOT, Classified, classify
from depthid_train.paper.sequence_stage import RTA
from depthid_train.paper.simulated_tum_gaid import FPS, write_simulated_tum_gaid
from depthid_train.paper.stages import conditions, starting_weights, train_cnn, train_heads
from depthid_train.paper.table import TableRecipe, reseeded
from depthid_train.training.frame_objective import training_set
from depthid_train.training.processes import first_process_first

MODES = {"single-shot": SINGLE_SHOT, "multi-shot": RTA}


class UnseenClothesRecipe(TableRecipe, frozen=True):
    simulate: bool = False  # write a simulated set, instead of reading --dataset
    # Fixed beforehand: validation is in the training clothes, so it would give colour all the weight.
    depth_share: Annotated[float, Meta(ge=0, le=1)] = 0.5


def fuse(depth: Predictions, colour: Predictions, depth_share: float) -> Predictions:
    with np.errstate(invalid="ignore"):  # a clip without frames has no score in either
        scores = depth_share * depth.scores + (1 - depth_share) * colour.scores
    return dataclasses.replace(depth, scores=np.where(np.isfinite(depth.scores), scores, -np.inf))


def among_those_tested(predictions: Predictions) -> Predictions:
    """The paper takes it as known who was recorded a second time, so only they are candidates."""
    columns = np.flatnonzero(predictions.is_own().any(axis=0)).tolist()
    people = [predictions.people[column] for column in columns]
    return dataclasses.replace(predictions, people=people, scores=predictions.scores[:, columns])


def run_unseen_clothes(job: Job) -> Report:
    recipe = job.recipe(UnseenClothesRecipe)
    if recipe.simulate:
        job = _with_simulated_set(job, recipe)
    first = tum_gaid_transfer(dataset_folder(job), job.options, recipe.data)
    second = require_test(tum_gaid(dataset_folder(job), job.options, recipe.data, colour=True))
    weights = starting_weights(recipe)
    outcomes: dict[str, list[Classified]] = {}
    for modality in (BODY_COLOUR, HEAD_COLOUR, DEPTH):
        others, dataset = (training_set(protocol, job, recipe.data, modality) for protocol in (first, second))
        learned = train_cnn(recipe, others, weights, job.work, f"{modality}, training ids").objective.cnn.backbone
        outcomes[modality] = []
        for seeded in reseeded(recipe, recipe.seeds):
            trained = train_cnn(recipe, dataset, learned.state_dict(), job.work, f"{modality}, test ids")
            heads, embed = train_heads(seeded, dataset, trained)
            outcomes[modality].append(classify(heads, embed, dataset.test, dataset.people, recipe.sequences.window))

    summaries: dict[str, MethodSummary] = {}
    for mode, method in MODES.items():
        runs = {modality: [run.methods[method] for run in seeds] for modality, seeds in outcomes.items()}
        for colour in (BODY_COLOUR, HEAD_COLOUR):
            pairs = zip(runs[DEPTH], runs[colour], strict=True)
            runs[f"{DEPTH} + {colour}"] = [fuse(*pair, recipe.depth_share) for pair in pairs]
        named = {name: summarise([among_those_tested(run) for run in seeds]) for name, seeds in runs.items()}
        summaries |= {f"{mode}, {name}": summary for name, summary in named.items()}
        if job.report:
            curves = {name: summary.cmc for name, summary in named.items()}
            draw_cmc(curves, f"{second.title}, {mode}", job.report / f"cmc-{mode}.png")
    data = {"top1": summaries[f"multi-shot, {DEPTH}"].top1.value, "methods": summaries}
    stated = conditions(recipe, dataset) | {"seeds": f"1 for each CNN, {recipe.seeds} for the LSTM and attention"}
    return Report("Unseen clothes", stated, method_rows(summaries), data, [INTERVAL_NOTE, "Multi-shot pools with RTA."])


def _with_simulated_set(job: Job, recipe: UnseenClothesRecipe) -> Job:
    if recipe.data.simulation.people < 6:
        raise InputError("data.simulation.people must be at least 6, because a third of them are the training ids")
    root = job.work / f"simulated-{fingerprint(recipe.data.simulation)}"
    with first_process_first():
        write_simulated_tum_gaid(root, recipe.data.simulation)
    return dataclasses.replace(job, dataset=root, options=dataclasses.replace(job.options, segmented=True, fps=FPS))
