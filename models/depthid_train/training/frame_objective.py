"""A CNN and its own classifier on single frames of a data set, for fine-tuning and for the paper's first stage."""

from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from depthid.domain.arrays import Bytes
from depthid_train.datasets.clips import DEPTH, Dataset, Protocol, Rows, labels_of, rows_of, thinned
from depthid_train.datasets.loading import for_training, read_dataset
from depthid_train.job import Job
from depthid_train.recipes.schema import Data, FrameStage
from depthid_train.training.epochs import Group, ValidatedObjective
from depthid_train.training.processes import first_process_first
from depthid_train.training.transfer import SplitRate

INFERENCE_BATCH = 64


def training_set(protocol: Protocol, job: Job, data: Data, modality: str = DEPTH) -> Dataset:
    with first_process_first():
        return for_training(read_dataset(protocol, job, data, modality), data.validation_share)


def device_of(module: nn.Module) -> torch.device:
    return next(module.parameters()).device


def embed_batches(network: nn.Module, images: Bytes, rows: Rows) -> Iterator[Tensor]:
    for start in range(0, len(rows), INFERENCE_BATCH):
        yield network(torch.from_numpy(images[rows[start : start + INFERENCE_BATCH]]).to(device_of(network))).float()


def augmented(images: Tensor, stage: FrameStage) -> Tensor:
    """Shifted with the edge repeated, and mirrored at random, as the stage asks."""
    count, _, height, width = images.shape
    shifts = torch.randint(-stage.shift_px, stage.shift_px + 1, (2, count, 1))
    rows = (torch.arange(height) + shifts[0]).clamp(0, height - 1)
    columns = (torch.arange(width) + shifts[1]).clamp(0, width - 1)
    if stage.mirror:
        columns = torch.where(torch.rand(count, 1) < 0.5, columns, columns.flip(1))
    return torch.stack(
        [image[:, down][:, :, across] for image, down, across in zip(images, rows, columns, strict=True)]
    )


class FrameObjective(ValidatedObjective):
    """Cross-entropy of `classifier(cnn(image))`."""

    def __init__(self, cnn: SplitRate, classifier: nn.Module, dataset: Dataset, stage: FrameStage) -> None:
        super().__init__()
        self.cnn, self.classifier = cnn, classifier
        self._images, self._stage = dataset.images, stage
        train, validation = thinned(dataset.train, stage.per_clip), thinned(dataset.validation, stage.per_clip)
        self._rows, self._labels = rows_of(train), torch.from_numpy(labels_of(train, dataset.people))
        self._validation = rows_of(validation), torch.from_numpy(labels_of(validation, dataset.people))
        self.examples = self.examples_per_epoch = len(self._rows)

    def groups(self) -> list[Group]:
        bottom, top = self.cnn.groups()
        return [bottom, Group([*top.parameters, *self.classifier.parameters()], top.rate)]

    def forward(self, chosen: Rows) -> Tensor:
        images = augmented(torch.from_numpy(self._images[self._rows[chosen]]), self._stage)
        return self.loss(images.to(device_of(self)), self._labels[chosen].to(device_of(self)))

    def loss(self, images: Tensor, labels: Tensor) -> Tensor:
        return self.classification_loss(self.classifier(self.cnn(images)).float(), labels)

    def classification_loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        return F.cross_entropy(logits, labels)

    def validation_loss(self) -> float:
        rows, labels = self._validation
        return float(self.classification_loss(self.logits(rows), labels))

    def logits(self, rows: Rows) -> Tensor:
        batches = embed_batches(self.cnn, self._images, rows)
        return torch.cat([self.classifier(embeddings).float().cpu() for embeddings in batches])
