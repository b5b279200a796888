"""The training loop of every stage: schedule, mixed precision, validation, checkpoints and several devices."""

import copy
import math
import time
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from depthid.domain.errors import InputError
from depthid_train.progress import progress_bar, warn
from depthid_train.recipes.schema import Run, Schedule
from depthid_train.training import processes
from depthid_train.training.checkpoint import Checkpoint
from depthid_train.networks.weights import read_tensors
from depthid_train.networks.weights import write_tensors
from depthid_train.training.hardware import Hardware


@dataclass(frozen=True, slots=True)
class Group:
    parameters: list[nn.Parameter]
    rate: float = 1.0  # multiple of the schedule's


class Objective(nn.Module, ABC):
    """What is being learned. It is given no test data."""

    examples: int  # that a batch is drawn from
    examples_per_epoch: int

    @abstractmethod
    def forward(self, chosen: NDArray[np.int64]) -> Tensor:
        """The loss of some training examples."""

    @abstractmethod
    def validation_loss(self) -> float: ...

    @abstractmethod
    def groups(self) -> list[Group]: ...


@dataclass(slots=True)
class _Standing:
    best_loss: float = math.inf
    has_improved: bool = False  # on the start
    stale_epochs: int = 0
    plateaus: int = 0


def learning_rate(schedule: Schedule, epoch: float, plateaus: int) -> float:
    if schedule.decay == "plateau":
        return schedule.rate / 10.0**plateaus
    done = min(1.0, epoch / (schedule.decay_epochs or schedule.epochs))
    return schedule.rate + (schedule.final_rate - schedule.rate) * done


def fit(objective: Objective, schedule: Schedule, run: Run, hardware: Hardware, path: Path, label: str) -> None:
    """Leave `objective` as it was at its best validation loss, which may be at the start.

    `path` gets those weights. If it exists they are loaded instead, and a run that was killed carries on.
    """
    objective.to(hardware.device)
    if path.exists():
        try:
            objective.load_state_dict(read_tensors(path)[0])
        except RuntimeError as error:  # the name covers the recipe, but not the code of a user's backbone
            raise InputError(f"{path}: is from a different model; delete it to start afresh") from error
    else:
        _Fitting(objective, schedule, run, hardware, path.with_suffix(".checkpoint")).run(label)
        if processes.rank() == 0:
            write_tensors(path, objective.state_dict())
            path.with_suffix(".checkpoint").unlink(missing_ok=True)
    objective.eval()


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


class _Fitting:
    """Each step's batch and random numbers follow from the seed and the step, so a resumed run repeats exactly."""

    def __init__(self, objective: Objective, schedule: Schedule, run: Run, hardware: Hardware, path: Path) -> None:
        if schedule.batch < 2 * processes.world_size():
            raise InputError(
                f"a batch of {schedule.batch} is too small to share among {processes.world_size()} processes"
            )
        self._objective, self._schedule, self._run, self._hardware = objective, schedule, run, hardware
        self._steps_per_epoch = schedule.steps_per_epoch or math.ceil(objective.examples_per_epoch / schedule.batch)
        self._optimiser = _optimiser(objective.groups(), schedule)
        self._scaler = hardware.scaler()
        self._best = _Copy(objective)
        self._checkpoint = Checkpoint(path, nn.ModuleDict({"latest": objective, "best": self._best}), self._optimiser)
        self._first_step, saved = self._checkpoint.resume()
        self._standing = _Standing(**saved.get("standing", {}))
        if saved.get("scaler"):
            self._scaler.load_state_dict(saved["scaler"])
        self._model = DistributedDataParallel(objective) if processes.world_size() > 1 else objective
        self._order = (-1, np.empty(0, np.int64))

    def run(self, label: str) -> None:
        steps = self._schedule.epochs * self._steps_per_epoch
        if steps and self._first_step == 0:
            self._validate()
        saved_at_s = time.monotonic()
        with progress_bar(label, steps, self._first_step) as advance:
            for step in range(self._first_step, steps):
                rate = learning_rate(self._schedule, step / self._steps_per_epoch, self._standing.plateaus)
                if self._standing.plateaus and rate < self._schedule.final_rate * 0.999:
                    break
                loss = self._step(step, rate)
                if (step + 1) % self._steps_per_epoch == 0:
                    self._validate()
                if processes.rank() == 0 and time.monotonic() - saved_at_s >= self._run.checkpoint_s:
                    extra = {"standing": asdict(self._standing), "scaler": self._scaler.state_dict()}
                    self._checkpoint.save(step + 1, extra)
                    saved_at_s = time.monotonic()
                advance(f"loss {loss:.3f}, best validation loss {self._standing.best_loss:.3f}")
        if steps and not self._standing.has_improved:
            warn(f"{label}: the validation loss never improved, so the starting weights are kept")
        self._best.give_to(self._objective)
        processes.copy_from_first(self._objective)

    def _batch(self, step: int) -> NDArray[np.int64]:
        """This process's share of a batch. Batches walk through one shuffle of the examples after another."""
        batch, examples = self._schedule.batch, self._objective.examples
        chosen = []
        for position in range(step * batch + processes.rank(), (step + 1) * batch, processes.world_size()):
            lap, index = divmod(position, examples)
            if self._order[0] != lap:
                self._order = (lap, np.random.default_rng((self._run.seed, lap)).permutation(examples))
            chosen.append(self._order[1][index])
        return np.array(chosen)

    def _step(self, step: int, rate: float) -> float:
        torch.manual_seed(int(np.random.SeedSequence((self._run.seed, step, processes.rank())).generate_state(1)[0]))
        for group in self._optimiser.param_groups:
            group["lr"] = rate * group["multiple"]
        self._model.train()
        with self._hardware.autocast():
            loss = self._model(self._batch(step))
        if not loss.isfinite() and not self._scaler.is_enabled():
            raise InputError(f"training diverged at step {step + 1}; lower the recipe's `rate`")
        self._optimiser.zero_grad()
        self._scaler.scale(loss).backward()
        self._scaler.step(self._optimiser)
        self._scaler.update()
        return float(loss.detach())

    def _validate(self) -> None:
        self._objective.eval()
        with torch.no_grad(), self._hardware.autocast():
            loss = processes.from_first(self._objective.validation_loss() if processes.rank() == 0 else 0.0)
        standing = self._standing
        standing.stale_epochs += 1
        if loss < standing.best_loss:
            standing.has_improved = math.isfinite(standing.best_loss)
            standing.best_loss, standing.stale_epochs = loss, 0
            self._best.take_from(self._objective)
        elif self._schedule.decay == "plateau" and standing.stale_epochs >= self._schedule.patience:
            standing.plateaus, standing.stale_epochs = standing.plateaus + 1, 0


def _optimiser(groups: list[Group], schedule: Schedule) -> torch.optim.Optimizer:
    learning = [
        {"params": group.parameters, "multiple": group.rate} for group in groups if group.parameters and group.rate
    ]
    if schedule.optimiser == "adamw":
        return torch.optim.AdamW(
            learning, betas=(schedule.momentum, 0.999), weight_decay=schedule.weight_decay, fused=True
        )
    return torch.optim.SGD(learning, momentum=schedule.momentum, weight_decay=schedule.weight_decay)
