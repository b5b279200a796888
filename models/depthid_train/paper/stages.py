"""The paper's two stages, put together from a recipe. Each keeps its result in the work folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from depthid_train.datasets.clips import Dataset
from depthid_train.datasets.loading import describe_size
from depthid_train.job import fingerprint
from depthid_train.networks.backbones import build_backbone, embedding_size, fetch_weights
from depthid_train.networks.sequence import Heads, new_classifier
from depthid_train.paper.sequence_stage import Embed, SequenceObjective
from depthid_train.progress import progress_bar
from depthid_train.recipes.schema import ClosedSetRecipe, FrameRecipe
from depthid_train.training.epochs import fit
from depthid_train.training.frame_objective import INFERENCE_BATCH, FrameObjective, embed_batches
from depthid_train.training.hardware import choose_hardware
from depthid_train.training.processes import first_process_first
from depthid_train.training.transfer import SplitRate, describe_transfer


@dataclass(frozen=True, slots=True)
class TrainedCnn:
    objective: FrameObjective
    path: Path  # of its weights; the name says what they depend on


def starting_weights(recipe: FrameRecipe) -> Mapping[str, Tensor] | None:
    return fetch_weights(recipe.network.weights) if recipe.network.weights else None


def cnn_key(recipe: FrameRecipe, dataset: Dataset, weights: Mapping[str, Tensor] | None) -> str:
    start = [float(value.double().sum()) for value in (weights or {}).values()]
    return fingerprint(dataset.key, recipe.run.seed, recipe.network, start, recipe.transfer, recipe.frames)


def train_cnn(
    recipe: FrameRecipe, dataset: Dataset, weights: Mapping[str, Tensor] | None, work: Path, label: str = "CNN"
) -> TrainedCnn:
    torch.manual_seed(recipe.run.seed)
    backbone = build_backbone(recipe.network.backbone, dataset.image_shape)
    size = embedding_size(backbone, dataset.image_shape)
    cnn = SplitRate(backbone, recipe.transfer, weights, recipe.network.weights)
    classifier = new_classifier(size, len(dataset.people), recipe.frames.dropout)
    objective = FrameObjective(cnn, classifier, dataset, recipe.frames)
    path = work / f"cnn-{cnn_key(recipe, dataset, weights)}.safetensors"
    fit(objective, recipe.frames, recipe.run, choose_hardware(recipe.run.device, recipe.run.precision), path, label)
    return TrainedCnn(objective, path)


def train_heads(recipe: ClosedSetRecipe, dataset: Dataset, trained: TrainedCnn) -> tuple[Heads, Embed]:
    """The heads, and the embeddings that they go with. End-to-end training changes `trained` in place."""
    stage, cnn = recipe.sequences, trained.objective.cnn
    torch.manual_seed(recipe.run.seed)
    size = trained.objective.classifier.get_submodule("1").get_parameter("weight").shape[1]
    heads = Heads(size, len(dataset.people), (recipe.frames.dropout, stage.dropout))
    heads.single_shot.load_state_dict(trained.objective.classifier.state_dict())
    source = cnn if stage.end_to_end else _cached_embeddings(recipe, dataset, cnn, trained.path)
    path = trained.path.with_stem(f"heads-{fingerprint(trained.path.stem, recipe.run.seed, stage)}")
    hardware = choose_hardware(recipe.run.device, recipe.run.precision)
    fit(SequenceObjective(source, heads, dataset, stage), stage, recipe.run, hardware, path, "LSTM and attention")
    return heads, _cached_embeddings(recipe, dataset, cnn, path if stage.end_to_end else trained.path)


def _cached_embeddings(recipe: FrameRecipe, dataset: Dataset, cnn: SplitRate, weights_path: Path) -> Embed:
    path, count = weights_path.with_suffix(".embeddings"), len(dataset.images)
    with first_process_first():
        if not path.exists():
            partial = path.with_suffix(".partial")
            autocast = choose_hardware(recipe.run.device, recipe.run.precision).autocast()
            bar = progress_bar("Embedding", -(-count // INFERENCE_BATCH))
            with partial.open("wb") as file, torch.no_grad(), autocast, bar as advance:
                for batch in embed_batches(cnn.eval(), dataset.images, np.arange(count)):
                    file.write(batch.cpu().numpy().tobytes())
                    advance("")
            partial.replace(path)
    embeddings = np.memmap(path, np.float32, "r").reshape(count, -1)
    return lambda rows: torch.from_numpy(embeddings[rows])


def conditions(recipe: FrameRecipe, dataset: Dataset) -> dict[str, str]:
    return {
        **dataset.conditions,
        "size": describe_size(dataset),
        "backbone": f"{recipe.network.backbone}, {recipe.data.encoding} encoding",
        "pre-training": describe_transfer(recipe.transfer, recipe.network.weights),
    }
