"""Train the CNN to tell simulated bodies apart, with a margin."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from depthid.domain.arrays import Bytes
from depthid_train.networks.compact import CompactNet
from depthid_train.recipes.schema import Run
from depthid_train.training.default.recipe import CnnStage
from depthid_train.training.hardware import Hardware
from depthid_train.training.loop import Course, Objective, train
from depthid_train.training.muon import Muon

WARM_UP_SHARE = 0.03


class MarginLoss(nn.Module):
    """Cosine softmax with an additive margin (CosFace).

    A second term asks that a linear read-out of the embedding predict how well the frame matches its body. The RTA
    unit is linear too, and could otherwise not tell a good frame from a poor one.
    """

    def __init__(self, bodies: int, embedding_size: int, scale: float) -> None:
        super().__init__()
        self.centres = nn.Parameter(torch.randn(bodies, embedding_size) * 0.02)
        self.quality = nn.Linear(embedding_size, 1)
        self.scale = scale

    def forward(self, embeddings: Tensor, bodies: Tensor, margin: float) -> tuple[Tensor, Tensor]:
        """The loss, and the share of frames that are nearest to their own body."""
        cosines = (F.normalize(embeddings) @ F.normalize(self.centres).T).float()
        own = cosines.gather(1, bodies[:, None])
        logits = self.scale * cosines.scatter(1, bodies[:, None], own - margin)
        misjudged = F.mse_loss(self.quality(embeddings).float(), own.detach())
        return F.cross_entropy(logits, bodies) + 10 * misjudged, (cosines.argmax(1) == bodies).float().mean()


class _TellingBodiesApart(Objective):
    def __init__(self, corpus: Bytes, stage: CnnStage) -> None:
        super().__init__()
        self.net = CompactNet()
        self.loss = MarginLoss(len(corpus), self.net.embedding_size, stage.scale)
        self._corpus, self._stage = corpus, stage

    def forward(self, step: int, rng: np.random.Generator) -> Tensor:
        stage, device = self._stage, self.loss.centres.device
        images, bodies = _draw_batch(self._corpus, stage.batch, rng)
        margin = stage.margin * min(1, 3 * ((step + 1) / stage.steps))
        total, top1 = self.loss.forward(self.net(images.to(device)), bodies.to(device), margin)
        self.status = f"top-1 {top1.item():.0%}"
        return total


def train_frame_net(
    corpus: Bytes, stage: CnnStage, run: Run, hardware: Hardware, path: Path
) -> tuple[CompactNet, nn.Linear]:
    """The CNN and its read-out of quality. `corpus` is (bodies, frames, C, H, W)."""
    torch.manual_seed(run.seed)
    objective = _TellingBodiesApart(corpus, stage)
    objective.to(hardware.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    net, loss = objective.net, objective.loss
    groups: list[dict[str, Any]] = [
        {"params": [p for p in net.parameters() if p.ndim > 1], "orthogonal": True, "weight_decay": stage.weight_decay},
        {"params": [p for p in net.parameters() if p.ndim == 1] + list(loss.parameters())},
    ]

    def pace(step: int) -> float:
        progress = (step + 1) / stage.steps
        return min(progress / WARM_UP_SHARE, 1, (1.005 - progress) / 0.7)

    course = Course(stage.steps, pace, np.random.default_rng(run.seed))
    optimiser = Muon(groups, stage.rate, hardware.dtype)
    train(objective, optimiser, course, hardware, path, "training the CNN", run.checkpoint_s)
    return net, loss.quality.cpu()


def _draw_batch(corpus: Bytes, size: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    bodies = rng.integers(len(corpus), size=size)
    images = corpus[bodies, rng.integers(corpus.shape[1], size=size)]
    return torch.from_numpy(np.stack([_augmented(image, rng) for image in images])), torch.from_numpy(bodies)


def _augmented(image: Bytes, rng: np.random.Generator) -> Bytes:
    """Mirror, shift and hide a part. Nothing here changes the body's size, which is much of who it is."""
    mirror, hide, shift, lift = rng.random(4)
    image = np.roll(image[..., ::-1] if mirror < 0.5 else image, int(shift * 3) - 1, axis=2)
    image[1] = np.clip(image[1] + np.int16(lift * 17 - 8), 1, 255)
    if hide < 0.15:
        top, left, height, width = rng.integers((20, 8, 6, 6), (120, 48, 30, 24))
        image[:, top : top + height, left : left + width] = 0
    elif hide < 0.22:  # legs behind furniture, or below the frame
        image[:, -rng.integers(4, 45) :] = 0
    return image
