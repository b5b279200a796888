"""What the paper puts on top of the CNN (its figure 3): LSTM, classifier and attention."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

HIDDEN = 256


def new_classifier(inputs: int, people: int, dropout: float) -> nn.Sequential:
    linear = nn.Linear(inputs, people)
    nn.init.normal_(linear.weight, std=0.01)
    nn.init.zeros_(linear.bias)
    return nn.Sequential(nn.Dropout(dropout), linear)


class Steps(NamedTuple):
    """For each frame, before any softmax or sigmoid."""

    people: Tensor  # (..., P)
    gate: Tensor  # (...,), the RTA unit
    soft: Tensor  # (...,), the soft attention of Yao et al.


class Gate(nn.Linear):
    """The RTA unit before its sigmoid: (..., D) to (...,).

    Still one linear layer, but about the mean embedding. Embeddings are non-negative, so without that each step of
    training would mostly open or close all gates together.
    """

    centre: Tensor

    def __init__(self, embedding_size: int) -> None:
        super().__init__(embedding_size, 1)
        self.register_buffer("centre", torch.zeros(embedding_size))
        nn.init.zeros_(self.weight)  # so RTA starts as average pooling
        nn.init.zeros_(self.bias)

    def forward(self, embeddings: Tensor) -> Tensor:
        return super().forward(embeddings - self.centre)[..., 0].float()


class SequenceHead(nn.Module):
    """Both kinds of attention sit on one LSTM and classifier, so all ways of pooling weigh the same posteriors."""

    def __init__(self, embedding_size: int, people: int, dropout: float) -> None:
        super().__init__()
        self.lstm = nn.LSTM(embedding_size, HIDDEN, batch_first=True)
        self.classifier = nn.Sequential(nn.ReLU(), new_classifier(HIDDEN, people, dropout))
        self.gate = Gate(embedding_size)
        # One layer on [h, g] is the sum of a projection of each.
        self.soft = nn.Sequential(nn.Linear(HIDDEN + embedding_size, 64), nn.Tanh(), nn.Linear(64, 1, bias=False))

    def hidden(self, windows: Tensor) -> Tensor:
        """(N, window, D) embeddings, oldest first, to the (N, 256) output of an LSTM that starts each at zero."""
        outputs: Tensor = self.lstm(windows)[0]
        return outputs[:, -1]

    def forward(self, windows: Tensor) -> Steps:
        """`windows` is (..., window, D)."""
        newest = windows[..., -1, :]
        hidden = self.hidden(windows.flatten(0, -3)).unflatten(0, windows.shape[:-2])
        soft = self.soft(torch.cat([hidden, newest], dim=-1).detach())
        return Steps(self.classifier(hidden).float(), self.gate(newest), soft[..., 0].float())


class Heads(nn.Module):
    """All that sits on the CNN. Called, it is a bundle's temporal graph: templates replace the classifiers there."""

    def __init__(self, embedding_size: int, people: int, dropouts: tuple[float, float] = (0.5, 0.4)) -> None:
        super().__init__()
        self.single_shot = new_classifier(embedding_size, people, dropouts[0])
        self.multi_shot = SequenceHead(embedding_size, people, dropouts[1])

    def forward(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        head = self.multi_shot
        return F.normalize(head.hidden(windows), dim=1), head.gate(windows[:, -1]).sigmoid()
