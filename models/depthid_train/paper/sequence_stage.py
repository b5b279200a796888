"""The second stage: LSTM, classifier and attention, by the paper's hybrid of cross-entropy and REINFORCE."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from depthid_train.datasets.clips import Clip, Dataset, Rows, labels_of, windows_of
from depthid_train.networks.sequence import Heads, SequenceHead, Steps
from depthid_train.recipes.schema import SequenceStage
from depthid_train.training.epochs import Group, ValidatedObjective
from depthid_train.training.frame_objective import device_of, embed_batches
from depthid_train.training.reinforce import Judge, Reinforce, is_correct
from depthid_train.training.transfer import SplitRate

Embed: TypeAlias = Callable[[Rows], Tensor]  # (N,) rows of the data set -> (N, D)
AVERAGE, SOFT, RTA = "average pooling", "soft attention", "RTA"
CENTRE_FRAMES = 500  # enough for the mean embedding


def pooled(steps: Steps) -> dict[str, Tensor]:
    """The (..., P) posterior of whole sequences, by each way of weighing their frames. RTA is deterministic here."""
    posteriors = steps.people.softmax(-1)
    # A softmax of log-sigmoids is the paper's normalised Bernoulli parameters, and cannot divide by zero.
    scores = {AVERAGE: torch.zeros_like(steps.gate), SOFT: steps.soft, RTA: F.logsigmoid(steps.gate)}
    return {name: (score.softmax(-1)[..., None] * posteriors).sum(-2) for name, score in scores.items()}


def clip_steps(head: SequenceHead, embeddings: Tensor, clip: Clip, window: int) -> Steps:
    """`embeddings` are those of the clip's own rows."""
    steps: Steps = head(embeddings[windows_of([clip], window) - clip.rows[0]].to(device_of(head)))
    return steps


def _negative_log(posteriors: Tensor, labels: Tensor) -> Tensor:
    return F.nll_loss(posteriors.clamp_min(1e-9).log(), labels)


class SequenceObjective(ValidatedObjective):
    """An example is the run of frames that starts at one frame, wrapping round at its clip's end.

    `source` is either the frozen CNN's cached output, or the CNN itself, which then learns too.
    """

    def __init__(self, source: Embed | SplitRate, heads: Heads, dataset: Dataset, stage: SequenceStage) -> None:
        super().__init__()
        self.source, self.heads = source, heads
        self.reinforce = Reinforce(stage.reward, stage.episodes, chance=1 / len(dataset.people))
        self._dataset, self._stage = dataset, stage
        self._windows = windows_of(dataset.train, stage.window)
        self._labels = torch.from_numpy(labels_of(dataset.train, dataset.people))
        lengths = np.array([len(clip.rows) for clip in dataset.train])
        self._lengths, self._starts = np.repeat(lengths, lengths), np.repeat(lengths.cumsum() - lengths, lengths)
        self.examples = len(self._windows)
        self.examples_per_epoch = max(1, self.examples // stage.length)
        heads.single_shot.requires_grad_(isinstance(source, SplitRate))
        with torch.no_grad():
            spread = self._windows[:: -(-self.examples // CENTRE_FRAMES), -1]
            heads.multi_shot.gate.centre.copy_(self.eval()._embed(spread).mean(0))

    def groups(self) -> list[Group]:
        head = self.heads.multi_shot
        groups = [
            Group([*head.lstm.parameters(), *head.classifier.parameters(), *self.reinforce.parameters()]),
            Group([*head.gate.parameters(), *head.soft.parameters()], self._stage.attention_rate),
        ]
        if isinstance(self.source, SplitRate):
            bottom, top = self.source.groups()
            groups.append(Group(bottom.parameters, bottom.rate / top.rate))
            groups.append(Group([*top.parameters, *self.heads.single_shot.parameters()]))
        return groups

    def _embed(self, rows: Rows) -> Tensor:
        if not isinstance(self.source, SplitRate):
            return self.source(rows).to(device_of(self))
        if not self.training:
            return torch.cat(list(embed_batches(self.source, self._dataset.images, rows)))
        embeddings: Tensor = self.source(torch.from_numpy(self._dataset.images[rows]).to(device_of(self)))
        return embeddings

    def forward(self, chosen: Rows) -> Tensor:
        starts, lengths = self._starts[chosen, None], self._lengths[chosen, None]
        frames = starts + (chosen[:, None] - starts + np.arange(self._stage.length)) % lengths
        rows, places = np.unique(self._windows[frames], return_inverse=True)
        windows = self._embed(rows)[places.reshape(*frames.shape, -1)]  # (B, T, window, D)
        labels = self._labels[chosen].to(windows.device)
        each_step = labels[:, None].expand(frames.shape)

        steps = self.heads.multi_shot(windows)
        loss = F.cross_entropy(steps.people.transpose(1, 2), each_step)
        # Attention learns to weigh the posteriors, and leaves them as they are.
        fixed = steps._replace(people=steps.people.detach())
        loss = loss + _negative_log(pooled(fixed)[SOFT], labels)
        loss = loss + self.reinforce(steps.gate, fixed.people.softmax(-1), self._judge(labels)).total
        if isinstance(self.source, SplitRate):  # the single-shot classifier must follow a CNN that changes
            single = self.heads.single_shot(windows[:, :, -1].detach()).float()
            loss = loss + F.cross_entropy(single.transpose(1, 2), each_step)
        total: Tensor = loss
        return total

    def _judge(self, labels: Tensor) -> Judge:
        if self._stage.judge == "correct":
            return is_correct(labels)
        truth = F.one_hot(labels, len(self._dataset.people))[:, None]
        return lambda posteriors: (posteriors * truth).sum(-1)

    def validation_loss(self) -> float:
        """The mean over all three poolings, so that the checkpoint favours none of them."""
        clips: Sequence[Clip] = self._dataset.validation
        people, losses = self._dataset.people, []
        for clip in clips:
            steps = clip_steps(self.heads.multi_shot, self._embed(clip.rows), clip, self._stage.window)
            posteriors = torch.stack(list(pooled(steps).values())).cpu()
            losses.append(_negative_log(posteriors, torch.full((len(posteriors),), people.index(clip.person))))
        return float(torch.stack(losses).mean())
