"""Fine-tuning a bundle on a site's own people. It still serves through the gallery, so others can be enrolled later."""

import copy
import dataclasses
from typing import Annotated

import msgspec
import numpy as np
import torch
import torch.nn.functional as F
from msgspec import Meta
from torch import Tensor, nn

from depthid.bundle.model import Bundle
from depthid.domain.errors import InputError
from depthid_train.datasets.clips import Dataset, labels_of, rows_of, thinned
from depthid_train.datasets.loading import find_protocol
from depthid_train.evaluation.gallery import as_served, gallery_report, gallery_scores
from depthid_train.evaluation.report import Report
from depthid_train.job import Job, fingerprint
from depthid_train.networks.compact import CompactNet
from depthid_train.networks.gallery_head import GalleryHead
from depthid_train.networks.weights import read_bundle_weights, under
from depthid_train.recipes.schema import FrameStage, NonNegative, Positive, Recipe, Share, Transfer
from depthid_train.training import processes
from depthid_train.training.bundling import draft_bundle, export, stranger_bound, with_threshold
from depthid_train.training.epochs import fit
from depthid_train.training.frame_objective import FrameObjective, embed_batches, training_set
from depthid_train.training.hardware import choose_hardware
from depthid_train.training.transfer import SplitRate

IMPRINT_FRAMES = 8  # of each clip, for a person's first classifier row


class FinetuneRecipe(Recipe, frozen=True):
    transfer: Transfer = Transfer()
    frames: FrameStage = FrameStage()
    scale: Positive = 24.0  # of the cosines in the softmax
    margin: Share = 0.2
    anchor: NonNegative = 1.0  # pull towards the old embeddings; higher keeps more of what tells strangers apart
    rehearsals: Annotated[int, Meta(ge=0, le=10)] = 3  # runs that each leave people out, to set the threshold on them


class _Cosines(nn.Module):
    def __init__(self, rows: Tensor, scale: float) -> None:
        super().__init__()
        self.rows, self.scale = nn.Parameter(rows), scale

    def forward(self, embeddings: Tensor) -> Tensor:
        with torch.autocast(embeddings.device.type, enabled=False):
            return self.scale * F.normalize(embeddings.float()) @ F.normalize(self.rows).T


class _Finetuning(FrameObjective):
    """A cosine softmax, because the gallery compares by cosine. Its rows start at each person's mean embedding."""

    def __init__(self, original: nn.Module, dataset: Dataset, recipe: FinetuneRecipe) -> None:
        clips = thinned(dataset.train, IMPRINT_FRAMES)
        with torch.no_grad():
            embeddings = F.normalize(torch.cat(list(embed_batches(original, dataset.images, rows_of(clips))))).cpu()
        means = F.one_hot(torch.from_numpy(labels_of(clips, dataset.people))).T.float() @ embeddings
        cnn = SplitRate(copy.deepcopy(original), recipe.transfer, original.state_dict())
        super().__init__(cnn, _Cosines(F.normalize(means), recipe.scale), dataset, recipe.frames)
        self.original = copy.deepcopy(original).requires_grad_(False)
        self._recipe = recipe

    def train(self, mode: bool = True) -> "_Finetuning":
        # Batch-norm statistics stay as they are: a few people in one room would make poor ones.
        return super().train(False)

    def loss(self, images: Tensor, labels: Tensor) -> Tensor:
        embeddings, before = self.cnn(images).float(), self.original(images).float()
        # The LSTM and RTA stay as they are, and know only embeddings like the old ones.
        drift: Tensor = (embeddings - before).square().sum() / before.square().sum()
        return self.classification_loss(self.classifier(embeddings), labels) + self._recipe.anchor * drift

    def classification_loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        margins = self._recipe.scale * self._recipe.margin * F.one_hot(labels, logits.shape[1])
        return F.cross_entropy(logits - margins, labels)


def finetune(job: Job) -> Report | None:
    recipe, start = job.recipe(FinetuneRecipe), Bundle(job.model)
    original, head = _networks(start)
    data = as_served(recipe.data, start)
    dataset = training_set(find_protocol(job, data), job, data)

    def tuned(part: Dataset, label: str) -> nn.Module:
        objective = _Finetuning(original, part, recipe)
        key = fingerprint(part.key, part.people, start.id, msgspec.structs.replace(recipe, run=None), recipe.run.seed)
        hardware = choose_hardware(recipe.run.device, recipe.run.precision)
        fit(objective, recipe.frames, recipe.run, hardware, job.work / f"finetune-{key}.safetensors", label)
        return objective.cnn.backbone

    stranger_scores = []
    for number, left_out in enumerate(_rehearsal_folds(dataset.people, recipe.rehearsals), 1):
        part = _without(dataset, left_out)
        with draft_bundle(tuned(part, f"Rehearsal {number}"), head, start.manifest, part) as bundle:
            strangers = [clip for clip in (*dataset.train, *dataset.validation) if clip.person in left_out]
            stranger_scores.append(gallery_scores(bundle, part, part.train, strangers).rival_scores())
    network = tuned(dataset, "Fine-tuning")
    if processes.rank() != 0:
        return None

    manifest = msgspec.structs.replace(
        start.manifest,
        trained_on=tuple(sorted({*start.manifest.trained_on, *dataset.people})),
        recipe=msgspec.to_builtins(recipe) | {"pre_training": f"bundle {start.id}, then fine-tuned"},
        scores={},
    )
    if stranger_scores:
        manifest = with_threshold(manifest, stranger_bound(np.concatenate(stranger_scores)))
    export(network, head, manifest, dataset, job.destination())
    if not any(clip.person in dataset.people for clip in dataset.test):
        return Report(
            "Fine-tuned; there is no test set", dataset.conditions, [], {"threshold": manifest.rule.threshold}
        )
    return gallery_report(Bundle(job.destination(), threads=job.threads), dataset, job)


def _networks(bundle: Bundle) -> tuple[nn.Module, nn.Module]:
    weights = read_bundle_weights(bundle)
    network, head = CompactNet(embedding_size=bundle.embedding_size), GalleryHead(bundle.embedding_size)
    try:
        network.load_state_dict(under("frame", weights))
        head.load_state_dict(under("head", weights))
    except RuntimeError as error:
        raise InputError(
            f"{bundle.folder}: only a bundle from the default or finetune recipe can be fine-tuned"
        ) from error
    return network.to(memory_format=torch.channels_last).eval(), head  # type: ignore[call-overload]


def _rehearsal_folds(people: list[str], rehearsals: int) -> list[list[str]]:
    """Each leaves out every third person or fewer, and must keep two to train on. So two people allow none."""
    folds = max(3, rehearsals)
    return [people[fold::folds] for fold in range(min(rehearsals, len(people)))] if len(people) > 2 else []


def _without(dataset: Dataset, people: list[str]) -> Dataset:
    train, validation = (
        [clip for clip in clips if clip.person not in people] for clips in (dataset.train, dataset.validation)
    )
    return dataclasses.replace(dataset, train=train, validation=validation or train)
