"""Training on a data set in epochs, where validation lowers the rate and chooses the weights that are kept."""

import copy
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from depthid.domain.errors import InputError
from depthid_train.progress import warn
from depthid_train.recipes.schema import EpochSchedule, Run
from depthid_train.training import processes
from depthid_train.training.hardware import Hardware
from depthid_train.training.loop import Course, Objective, train


@dataclass(frozen=True, slots=True)
class Group:
    parameters: list[nn.Parameter]
    rate: float = 1.0  # multiple of the schedule's


class ValidatedObjective(Objective, ABC):
    """It is given training and validation examples, and no test data."""

    examples: int  # that a batch is drawn from
    examples_per_epoch: int

    @abstractmethod
    def forward(self, chosen: NDArray[np.int64]) -> Tensor:
        """The loss of some training examples."""

    @abstractmethod
    def validation_loss(self) -> float: ...

    @abstractmethod
    def groups(self) -> list[Group]: ...


def learning_rate(schedule: EpochSchedule, epoch: float, plateaus: int) -> float:
    if schedule.decay == "plateau":
        return schedule.rate / 10.0**plateaus
    done = min(1.0, epoch / (schedule.decay_epochs or schedule.epochs))
    return schedule.rate + (schedule.final_rate - schedule.rate) * done


def fit(
    objective: ValidatedObjective, schedule: EpochSchedule, run: Run, hardware: Hardware, path: Path, label: str
) -> None:
    """Leave `objective`, and `path`, with the weights of its best validation loss, which may be the starting ones."""
    course = _Epochs(objective.to(hardware.device), schedule, run.seed, hardware)
    train(objective, _optimiser(objective.groups(), schedule), course, hardware, path, label, run.checkpoint_s)


class _Copy(nn.Module):
    """A module's state as buffers, so that the best weights travel in the same checkpoint as the latest."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        for index, value in enumerate(module.state_dict().values()):
            self.register_buffer(str(index), copy.deepcopy(value))

    def take_from(self, module: nn.Module) -> None:
        self.load_state_dict(dict(zip(self.state_dict(), module.state_dict().values(), strict=True)))

    def give_to(self, module: nn.Module) -> None:
        module.load_state_dict(dict(zip(module.state_dict(), self.state_dict().values(), strict=True)))


class _Epochs(Course):
    """Each step's batch and random numbers follow from the seed and the step, so a resumed run repeats exactly."""

    def __init__(self, objective: ValidatedObjective, schedule: EpochSchedule, seed: int, hardware: Hardware) -> None:
        if schedule.batch < 2 * processes.world_size():
            raise InputError(
                f"a batch of {schedule.batch} is too small to share among {processes.world_size()} processes"
            )
        steps_per_epoch = schedule.steps_per_epoch or math.ceil(objective.examples_per_epoch / schedule.batch)
        super().__init__(schedule.epochs * steps_per_epoch, self._rate, np.random.default_rng(seed))
        self._objective, self._schedule, self._seed, self._hardware = objective, schedule, seed, hardware
        self._steps_per_epoch, self._order = steps_per_epoch, (-1, np.empty(0, np.int64))
        self.kept: _Copy = _Copy(objective)
        self.standing = {"best_loss": math.inf, "has_improved": False, "stale_epochs": 0, "plateaus": 0}

    def _rate(self, step: int) -> float:
        return learning_rate(self._schedule, step / self._steps_per_epoch, self.standing["plateaus"])

    def is_spent(self, step: int) -> bool:
        return bool(self.standing["plateaus"]) and self._rate(step) < self._schedule.final_rate * 0.999

    def loss(self, model: nn.Module, step: int) -> Tensor:
        torch.manual_seed(int(np.random.SeedSequence((self._seed, step, processes.rank())).generate_state(1)[0]))
        loss: Tensor = model(self._batch(step))
        return loss

    def _batch(self, step: int) -> NDArray[np.int64]:
        """This process's share of a batch. Batches walk through one shuffle of the examples after another."""
        batch, examples = self._schedule.batch, self._objective.examples
        chosen = []
        for position in range(step * batch + processes.rank(), (step + 1) * batch, processes.world_size()):
            lap, index = divmod(position, examples)
            if self._order[0] != lap:
                self._order = (lap, np.random.default_rng((self._seed, lap)).permutation(examples))
            chosen.append(self._order[1][index])
        return np.array(chosen)

    def review(self, steps_done: int) -> None:
        if steps_done % self._steps_per_epoch:
            return
        self._objective.eval()
        with torch.no_grad(), self._hardware.autocast():
            loss = processes.from_first(self._objective.validation_loss() if processes.rank() == 0 else 0.0)
        standing = self.standing
        standing["stale_epochs"] += 1
        if loss < standing["best_loss"]:
            standing.update(has_improved=math.isfinite(standing["best_loss"]), best_loss=loss, stale_epochs=0)
            self.kept.take_from(self._objective)
        elif self._schedule.decay == "plateau" and standing["stale_epochs"] >= self._schedule.patience:
            standing.update(plateaus=standing["plateaus"] + 1, stale_epochs=0)
        self._objective.status = f"best validation loss {standing['best_loss']:.3f}"

    def finish(self, label: str) -> None:
        if self.steps and not self.standing["has_improved"]:
            warn(f"{label}: the validation loss never improved, so the starting weights are kept")
        self.kept.give_to(self._objective)


def _optimiser(groups: list[Group], schedule: EpochSchedule) -> torch.optim.Optimizer:
    learning = [{"params": group.parameters, "lr": group.rate} for group in groups if group.parameters and group.rate]
    if schedule.optimiser == "adamw":
        return torch.optim.AdamW(
            learning, betas=(schedule.momentum, 0.999), weight_decay=schedule.weight_decay, fused=True
        )
    return torch.optim.SGD(learning, momentum=schedule.momentum, weight_decay=schedule.weight_decay)
