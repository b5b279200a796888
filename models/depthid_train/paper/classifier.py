"""The classifier that a closed-set recipe left in its bundle, on any test set of the same people."""

import torch

from depthid.bundle.model import Bundle
from depthid.domain.errors import InputError
from depthid_train.datasets.loading import find_protocol, read_dataset, require_test
from depthid_train.evaluation.gallery import as_served, embed_rows, model_conditions
from depthid_train.evaluation.report import Report
from depthid_train.job import Job
from depthid_train.networks.sequence import Heads
from depthid_train.networks.weights import read_bundle_weights, under
from depthid_train.paper.closed_set import classify, table_report
from depthid_train.recipes.schema import Recipe


def run_classifier(job: Job) -> Report:
    bundle = Bundle(job.model, threads=job.threads)
    manifest = bundle.manifest
    if manifest.recipe.get("kind") != "closed-set":
        raise InputError(f"{bundle.folder}: has no classifier; give --model a bundle from a closed-set recipe")
    data = as_served(job.recipe(Recipe).data, bundle)
    protocol = require_test(find_protocol(job, data))
    if unknown := [take for take in protocol.test if take.person not in manifest.trained_on]:
        raise InputError(f"{unknown[0].name}: the classifier was not trained on {unknown[0].person}")
    heads = Heads(bundle.embedding_size, len(manifest.trained_on))
    heads.load_state_dict(under("head", read_bundle_weights(bundle)))
    dataset = read_dataset(protocol, job, data)
    outcome = classify(
        heads,
        lambda rows: torch.from_numpy(embed_rows(bundle, dataset, rows)),
        dataset.test,
        manifest.trained_on,
        manifest.window,
    )
    return table_report([outcome], dataset, model_conditions(bundle, dataset), job.report)
