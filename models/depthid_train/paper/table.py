"""The paper's table 1: one CNN, and the sequence stage on it once for each seed."""

from typing import Annotated, TypeVar

from msgspec import Meta
from msgspec.structs import replace

from depthid_train.datasets.loading import find_protocol, require_closed_set, require_test
from depthid_train.evaluation.report import Report
from depthid_train.job import Job
from depthid_train.paper.closed_set import classify, table_report
from depthid_train.paper.stages import conditions, starting_weights, train_cnn, train_heads
from depthid_train.recipes.schema import ClosedSetRecipe, Recipe
from depthid_train.training.frame_objective import training_set

R = TypeVar("R", bound=Recipe)


class TableRecipe(ClosedSetRecipe, frozen=True):
    seeds: Annotated[int, Meta(ge=1, le=100)] = 3


def reseeded(recipe: R, seeds: int) -> list[R]:
    return [replace(recipe, run=replace(recipe.run, seed=recipe.run.seed + offset)) for offset in range(seeds)]


def run_table(job: Job) -> Report:
    recipe = job.recipe(TableRecipe)
    protocol = require_closed_set(require_test(find_protocol(job, recipe.data)))
    weights = starting_weights(recipe)
    dataset = training_set(protocol, job, recipe.data)
    runs = []
    for seeded in reseeded(recipe, recipe.seeds):
        # After the first time this only loads the weights, which end-to-end training will have changed.
        heads, embed = train_heads(seeded, dataset, train_cnn(recipe, dataset, weights, job.work))
        runs.append(classify(heads, embed, dataset.test, dataset.people, recipe.sequences.window))
    seeds = {"seeds": f"1 for the CNN, {recipe.seeds} for the LSTM and attention"}
    return table_report(runs, dataset, conditions(recipe, dataset) | seeds, job.report)
