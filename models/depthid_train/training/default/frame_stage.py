"""Train the CNN to tell simulated bodies apart, with a margin."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from depthid.domain.arrays import Bytes
from depthid_train.networks.compact import CompactNet
from depthid_train.recipes.schema import Run
from depthid_train.training.default.augmenting import augmented, merged
from depthid_train.training.default.recipe import CnnStage
from depthid_train.training.default.whitening import unfold
from depthid_train.training.hardware import Hardware
from depthid_train.training.loop import Course, Objective, train
from depthid_train.training.muon import Muon

WARM_UP_SHARE = 0.03
FLAWED_SHARE = 0.04  # of a batch
CENTRING_STILLS = 8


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
        """The loss, and the share of frames that are nearest to their own body.

        Embeddings past the last of `bodies` are of spoiled frames. They teach nothing but that their quality is 0.
        """
        cosines = (F.normalize(embeddings[: len(bodies)]) @ F.normalize(self.centres).T).float()
        own = cosines.gather(1, bodies[:, None])
        logits = self.scale * cosines.scatter(1, bodies[:, None], own - margin)
        qualities = F.pad(own.detach(), (0, 0, 0, len(embeddings) - len(bodies)))
        misjudged = F.mse_loss(self.quality(embeddings).float(), qualities)
        return F.cross_entropy(logits, bodies) + 10 * misjudged, (cosines.argmax(1) == bodies).float().mean()


class _TellingBodiesApart(Objective):
    def __init__(self, corpus: Bytes, stage: CnnStage) -> None:
        super().__init__()
        self.net = CompactNet()
        self.loss = MarginLoss(len(corpus), self.net.embedding_size, stage.scale)
        self._frozen = [self.net.stages[index].requires_grad_(False) for index in range(stage.frozen_stages)]
        self._corpus, self._stage = corpus, stage

    @torch.no_grad()
    def start_from(self, weights: Mapping[str, Tensor]) -> None:
        """Take a bundle's CNN, and put each body's centre where that CNN sees it."""
        self.net.load_state_dict(weights)
        unfold(self.net)
        self.net.eval()
        device, firsts = self.loss.centres.device, self._corpus[:, :-1][:, :CENTRING_STILLS]
        blocks = (torch.tensor(firsts[start : start + 32], device=device) for start in range(0, len(firsts), 32))
        seen = torch.cat([self.net(block.flatten(0, 1)) for block in blocks])
        seen = F.batch_norm(seen, None, None, training=True)
        self.loss.centres.copy_(F.normalize(F.normalize(seen).unflatten(0, firsts.shape[:2]).sum(1)))
        nn.init.zeros_(self.loss.quality.weight)
        nn.init.constant_(self.loss.quality.bias, 0.4)

    def forward(self, step: int, rng: np.random.Generator) -> Tensor:
        stage, device = self._stage, self.loss.centres.device
        for frozen in self._frozen:
            frozen.eval()
        images, bodies = _draw_batch(self._corpus, stage.batch, rng)
        margin = stage.margin * min(1, 3 * ((step + 1) / stage.steps))
        total, top1 = self.loss.forward(self.net(images.to(device)), bodies.to(device), margin)
        self.status = f"top-1 {top1.item():.0%}"
        return total


def train_frame_net(
    corpus: Bytes, stage: CnnStage, run: Run, hardware: Hardware, path: Path, start: Mapping[str, Tensor] | None = None
) -> tuple[CompactNet, nn.Linear]:
    """The CNN and its read-out of quality. `corpus` is (bodies, frames, C, H, W); `start` is a CNN's weights."""
    torch.manual_seed(run.seed)
    objective = _TellingBodiesApart(corpus, stage)
    objective.to(hardware.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if start and not path.exists() and not path.with_suffix(".checkpoint").exists():
        objective.start_from(start)
    net, loss = objective.net, objective.loss
    weights = [weight for weight in net.parameters() if weight.requires_grad]
    groups: list[dict[str, Any]] = [
        {"params": [p for p in weights if p.ndim > 1], "orthogonal": True, "weight_decay": stage.weight_decay},
        {"params": [p for p in weights if p.ndim == 1] + list(loss.parameters())},
    ]

    def pace(step: int) -> float:
        progress = (step + 1) / stage.steps
        return min(progress / WARM_UP_SHARE, 1, (1.005 - progress) / 0.7)

    course = Course(stage.steps, pace, np.random.default_rng(run.seed))
    optimiser = Muon(groups, stage.rate, hardware.dtype)
    train(objective, optimiser, course, hardware, path, "training the CNN", run.checkpoint_s)
    return net, loss.quality.cpu()


def _draw_batch(corpus: Bytes, size: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Images, of which the last few are spoiled or merged, and the bodies in the others."""
    flawed = round(size * FLAWED_SHARE / 2)
    bodies = rng.integers(len(corpus), size=size - 2 * flawed)
    images = list(corpus[bodies, rng.integers(corpus.shape[1] - 1, size=len(bodies))])
    images += [merged(images[index], images[-1 - index], rng) for index in range(flawed)]
    images += list(corpus[rng.integers(len(corpus), size=flawed), -1])
    return torch.from_numpy(np.stack([augmented(image, rng) for image in images])), torch.from_numpy(bodies)
