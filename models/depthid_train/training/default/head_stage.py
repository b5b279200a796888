"""Train the LSTM and the RTA unit in open-set episodes, on bodies that the CNN never saw.

An episode enrols some bodies in one outfit, then probes them and some strangers in another. Its templates and one
"unknown" logit take the place of the paper's classifier.
"""

from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from depthid_train.networks.export import windows_of
from depthid_train.networks.gallery_head import GalleryHead
from depthid_train.recipes.schema import Run
from depthid_train.training.default.recipe import HeadStage
from depthid_train.training.hardware import choose_hardware
from depthid_train.training.loop import Course, Objective, train
from depthid_train.training.reinforce import Reinforce

CALIBRATION_RATE = 0.02


def track_states(head: GalleryHead, embeddings: Tensor, window: int) -> tuple[Tensor, Tensor]:
    """(..., T, D) embeddings to (..., T, D) states and (..., T) attention."""
    states, attention = head(windows_of(embeddings, window).flatten(0, -3))
    return states.view(embeddings.shape), attention.view(embeddings.shape[:-1])


def weighted_mean(states: Tensor, attention: Tensor) -> Tensor:
    return F.normalize((states * attention[..., None]).sum(-2), dim=-1)


class EpisodeLoss(nn.Module):
    def __init__(self, window: int) -> None:
        super().__init__()
        self.window = window
        # These two learn fast. Otherwise the LSTM does their job, by adding one vector to every state.
        self.unknown_cosine = nn.Parameter(torch.tensor(0.5))
        self.log_scale = nn.Parameter(torch.tensor(3.0))
        self.reinforce = Reinforce("running", episodes=16)

    def forward(self, head: GalleryHead, enrolments: Tensor, probes: Tensor) -> tuple[Tensor, Tensor]:
        """The loss and the mean reward. Probe i is of enrolment i; those past the last enrolment are strangers."""
        states, attention = track_states(head, enrolments, self.window)
        templates = weighted_mean(states, attention.detach())
        labels = torch.arange(len(probes)).clamp(max=len(enrolments))

        def log_posterior(means: Tensor) -> Tensor:
            """(..., probes, T, D) to the (..., probes, T) log posterior of the right answer."""
            cosines = F.normalize(means, dim=-1) @ templates.T
            logits = self.log_scale.exp() * torch.cat(
                [cosines, self.unknown_cosine.expand_as(cosines[..., :1])], dim=-1
            )
            return logits.log_softmax(-1).gather(-1, labels[:, None, None].expand_as(logits[..., :1])).squeeze(-1)

        states, attention = track_states(head, probes, self.window)
        running = (states * attention.detach()[..., None]).cumsum(1)
        # Strangers are left out of the reward: a spoiled frame helps to call them unknown.
        is_enrolled = (labels < len(enrolments))[:, None]
        gate = self.reinforce(head.gate_logits(probes), states, lambda means: log_posterior(means).exp() * is_enrolled)
        return gate.total - log_posterior(running)[:, probes.shape[1] // 2 :].mean(), gate.reward


class _Episodes(Objective):
    def __init__(self, runs: Tensor, enrolled: int, window: int) -> None:
        super().__init__()
        self.head, self.loss = GalleryHead(runs.shape[-1]), EpisodeLoss(window)
        self._runs, self._cast = runs, min(len(runs), enrolled * 4 // 3)

    def forward(self, step: int, rng: np.random.Generator) -> Tensor:
        runs, cast = self._runs, self._cast
        bodies = rng.choice(len(runs), cast, replace=False)
        probes = runs[bodies, rng.integers(1, runs.shape[1], cast)]
        total, reward = self.loss.forward(self.head, runs[bodies[: cast * 3 // 4], 0], probes)
        self.status = f"reward {reward.item():.2f}"
        return total


def train_head(runs: Tensor, gate: nn.Linear, stage: HeadStage, window: int, run: Run, path: Path) -> GalleryHead:
    """`runs` is (bodies, runs, T, D) embeddings, with each body's clean run first.

    REINFORCE is slow to find a direction by itself, so the RTA unit starts as `gate`.
    """
    torch.manual_seed(run.seed)
    objective = _Episodes(runs, stage.enrolled, window)
    head = objective.head
    head.attention.load_state_dict(gate.state_dict())
    groups = [
        {
            "params": [*head.lstm.parameters(), *head.projection.parameters()],
            "lr": stage.lstm_rate,
            "weight_decay": 1.0,
        },
        {"params": [*head.attention.parameters()], "lr": stage.rate},
        {"params": [*objective.loss.parameters()], "lr": CALIBRATION_RATE},
    ]
    course = Course(stage.steps, lambda step: 1 - step / stage.steps, np.random.default_rng(run.seed))
    optimiser, hardware = torch.optim.AdamW(groups, weight_decay=0.0), choose_hardware("cpu", "fp32")
    train(objective, optimiser, course, hardware, path, "training the LSTM and RTA", run.checkpoint_s)
    return head


@torch.no_grad()
def gate_from_quality(quality: nn.Linear, clean: Tensor, stage: HeadStage) -> nn.Linear:
    """Half open for a middling clean frame."""
    gate = nn.Linear(quality.in_features, 1)
    gate.weight.copy_(stage.gate_sharpness * quality.weight)
    gate.bias.copy_(stage.gate_sharpness * (quality.bias - quality(clean).quantile(stage.gate_midpoint)))
    return gate


@torch.no_grad()
def gate_like(embeddings: Tensor, logits: Tensor) -> nn.Linear:
    """The gate on (..., D) embeddings that comes nearest to giving these (...) logits."""
    rows = F.pad(embeddings.flatten(0, -2), (0, 1), value=1).double()
    solution = torch.linalg.pinv(rows) @ logits.flatten().double()
    gate = nn.Linear(embeddings.shape[-1], 1)
    gate.weight.copy_(solution[:-1])
    gate.bias.copy_(solution[-1])
    return gate
