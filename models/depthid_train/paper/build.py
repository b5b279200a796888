"""`depthid train` for the paper's model."""

import msgspec
import numpy as np

from depthid.bundle.manifest import DecisionRule, Manifest
from depthid_train.datasets.loading import find_protocol, require_closed_set
from depthid_train.evaluation.gallery import gallery_scores
from depthid_train.evaluation.metrics import Predictions, top_k
from depthid_train.evaluation.report import Report
from depthid_train.job import Job
from depthid_train.networks.backbones import build_backbone
from depthid_train.networks.export import check_exportable
from depthid_train.paper.closed_set import classify, table_report
from depthid_train.paper.stages import conditions, starting_weights, train_cnn, train_heads
from depthid_train.recipes.schema import ClosedSetRecipe
from depthid_train.training import processes
from depthid_train.training.bundling import draft_bundle, export, stranger_bound, with_threshold
from depthid_train.training.frame_objective import training_set

MISS_SHARE = 0.1
HEADROOM = 0.1  # of the way from 1 down to the rivals


def train_closed_set(job: Job) -> Report | None:
    job.refuse_model()
    recipe = job.recipe(ClosedSetRecipe)
    protocol = require_closed_set(find_protocol(job, recipe.data))
    weights = starting_weights(recipe)
    dataset = training_set(protocol, job, recipe.data)
    if ":" in recipe.network.backbone:  # a user's own
        check_exportable(build_backbone(recipe.network.backbone, dataset.image_shape), np.array(dataset.images[:1]))
    trained = train_cnn(recipe, dataset, weights, job.work)
    heads, embed = train_heads(recipe, dataset, trained)
    if processes.rank() != 0:
        return None

    stated, backbone = conditions(recipe, dataset), trained.objective.cnn.backbone
    manifest = Manifest(
        encoding=recipe.data.encoding,
        rule=DecisionRule(threshold=1.0),
        rate_hz=recipe.data.rate_hz,
        window=recipe.sequences.window,
        backbone=recipe.network.backbone,
        trained_on=tuple(dataset.people),
        recipe=msgspec.to_builtins(recipe) | {"pre_training": stated["pre-training"]},
    )
    with draft_bundle(backbone, heads, manifest, dataset) as bundle:
        validation = gallery_scores(bundle, dataset, dataset.train, dataset.validation)
    manifest = msgspec.structs.replace(manifest, scores={"validation_top1": top_k([validation], 1).value})
    manifest = with_threshold(manifest, closed_set_threshold(validation))
    export(backbone, heads, manifest, dataset, job.destination())
    stated["threshold"] = f"{manifest.rule.threshold:.3f}, for the gallery, from validation data"
    if not dataset.test:
        return Report("Trained; there is no test set", stated, [], manifest.scores)
    outcome = classify(heads, embed, dataset.test, dataset.people, recipe.sequences.window)
    return table_report([outcome], dataset, stated, job.report)


def closed_set_threshold(validation: Predictions) -> float:
    """As high as it can be while it misses a tenth of the validation clips, and at least clear of their rivals.

    Training pushed these people apart, so real strangers score far higher than the rivals do. The bound from rivals
    alone would name most of them. But validation from the training session can score 1, which nothing new will.
    """
    lowest = stranger_bound(validation.rival_scores())
    return float(np.clip(np.quantile(validation.own_scores(), MISS_SHARE), lowest, 1 - HEADROOM * (1 - lowest)))
