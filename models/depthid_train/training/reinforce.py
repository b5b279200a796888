"""REINFORCE for the Bernoulli-sigmoid gate (the paper's equations 7 to 10).

Shapes: M episodes, B sequences, T steps, C values in a prediction (class posteriors, or a state to compare).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import torch
import torch.nn.functional as F
from torch import Tensor, nn

# "running" judges the gate-weighted prediction so far, and credits a gate with the rewards from its step on.
# "printed" is equation 8: it judges each frame alone, so it ignores the gates and its expected gradient is zero.
Reward: TypeAlias = Literal["running", "printed"]
Judge: TypeAlias = Callable[[Tensor], Tensor]  # (M, B, T, C) predictions -> (M, B, T) rewards in [0, 1]


def is_correct(labels: Tensor) -> Judge:
    """The paper's indicator: 1 where the largest posterior is that of the sequence's (B,) label."""
    return lambda predictions: (predictions.argmax(-1) == labels[:, None]).float()


def returns(gates: Tensor, predictions: Tensor, judge: Judge, reward: Reward, chance: float) -> Tensor:
    """R_t / T, (M, B, T), for (M, B, T) gates and (B, T, C) predictions. Until a gate opens, a step earns `chance`."""
    steps = gates.shape[-1]
    if reward == "printed":
        return judge(predictions.expand(len(gates), -1, -1, -1)).cumsum(-1) / steps
    opened = gates.cumsum(-1)
    running = (gates[..., None] * predictions).cumsum(-2) / opened.clamp_min(1e-12)[..., None]
    rewards = torch.where(opened > 0, judge(running), chance)
    return rewards.flip(-1).cumsum(-1).flip(-1) / steps


@dataclass(frozen=True, slots=True)
class GateLoss:
    policy: Tensor  # its gradient estimates that of minus the mean reward per step
    baseline: Tensor  # mean square error of b_t
    reward: Tensor  # mean per step, for display

    @property
    def total(self) -> Tensor:
        return self.policy + self.baseline


class Reinforce(nn.Module):
    """The gate's loss. Its parameters are the learned baseline's, so give them to the optimiser.

    b_t is linear in the step and in the return of the deterministic gate. Neither depends on the sampled gates, so
    the estimate stays unbiased, and how hard a sequence is drops out of its variance.

    `chance` is what a blind guess earns. If waiting earned less, every gate would be driven open for good while the
    classifier is still guessing.
    """

    def __init__(self, reward: Reward = "running", episodes: int = 16, chance: float = 0.0) -> None:
        super().__init__()
        self.reward: Reward = reward
        self.episodes = episodes
        self.chance = chance
        self.baseline = nn.Parameter(torch.tensor([float(reward == "running"), 0.0, 0.0]))

    def forward(self, logits: Tensor, predictions: Tensor, judge: Judge, gates: Tensor | None = None) -> GateLoss:
        """`logits` (B, T) are the RTA unit's before the sigmoid. No gradient reaches `predictions` (B, T, C).

        `gates` (M, B, T) are sampled from torch's global generator unless they are given.
        """
        logits, predictions = logits.float(), predictions.detach().float()
        with torch.no_grad(), torch.autocast(logits.device.type, enabled=False):
            weights = logits.sigmoid()
            if gates is None:
                gates = torch.bernoulli(weights.expand(self.episodes, -1, -1))
            earned = returns(gates, predictions, judge, self.reward, self.chance)
            # Under the printed reward this hint would equal the return itself; the paper's b_t is E[R_t] alone.
            hint = returns(weights[None], predictions, judge, self.reward, self.chance) * (self.reward == "running")
        progress = torch.linspace(0, 1, logits.shape[1], device=logits.device)
        expected = (self.baseline[0] * hint + self.baseline[1] * progress + self.baseline[2]).expand_as(earned)
        log_probability = -F.binary_cross_entropy_with_logits(logits.expand_as(gates), gates, reduction="none")
        policy = -(log_probability * (earned - expected.detach())).sum(-1).mean()
        whole_sequence = earned[..., 0 if self.reward == "running" else -1]
        return GateLoss(policy, F.mse_loss(expected, earned), whole_sequence.mean())
