"""The one training loop: learning rates, mixed precision, checkpoints and several devices."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.optim import Optimizer

from depthid.domain.errors import InputError
from depthid_train.networks.weights import read_tensors, write_tensors
from depthid_train.progress import progress_bar
from depthid_train.recipes.schema import Run
from depthid_train.training import processes
from depthid_train.training.checkpoint import Checkpoint
from depthid_train.training.hardware import Hardware


class Objective(nn.Module):
    """What is being learned. Calling it gives one step's loss; all that it must remember is in its `state_dict`."""

    status = ""  # of the last step, for the progress bar


class Course:
    """How long to train and how fast. The objective is called with the step's number and `rng`, to draw its batch.

    `pace(step)` multiplies the rate that each of the optimiser's groups was made with. The tensors of `kept` and the
    JSON of `standing` are saved with each checkpoint.
    """

    def __init__(self, steps: int, pace: Callable[[int], float], rng: np.random.Generator) -> None:
        self.steps, self.pace, self.rng = steps, pace, rng
        self.kept = nn.Module()
        self.standing: dict[str, Any] = {}

    def loss(self, model: nn.Module, step: int) -> Tensor:
        loss: Tensor = model(step, self.rng)
        return loss

    def review(self, steps_done: int) -> None:
        """Called before the first step, and after each."""

    def is_spent(self, step: int) -> bool:
        return False

    def finish(self, label: str) -> None:
        """Called after the last step."""


def train(
    objective: Objective,
    optimiser: Optimizer,
    course: Course,
    hardware: Hardware,
    path: Path,
    label: str,
    checkpoint_s: float = Run().checkpoint_s,
) -> None:
    """`path` gets the finished weights. If it exists they are loaded instead, and a run that was killed carries on."""
    objective.to(hardware.device)
    if path.exists():
        try:
            objective.load_state_dict(read_tensors(path)[0])
        except RuntimeError as error:  # the name covers the recipe, but not the code of a user's backbone
            raise InputError(f"{path}: is from a different model; delete it to start afresh") from error
    else:
        state = nn.ModuleDict({"latest": objective, "kept": course.kept})
        checkpoint = Checkpoint(path.with_suffix(".checkpoint"), state, optimiser, {"batches": course.rng})
        _take_steps(objective, course, hardware, checkpoint, label, checkpoint_s)
        course.finish(label)
        processes.copy_from_first(objective)
        if processes.rank() == 0:
            write_tensors(path, objective.state_dict())
            checkpoint.path.unlink(missing_ok=True)
    objective.eval()


def _take_steps(
    objective: Objective, course: Course, hardware: Hardware, checkpoint: Checkpoint, label: str, checkpoint_s: float
) -> None:
    optimiser, scaler = checkpoint.optimiser, hardware.scaler()
    rates = [group["lr"] for group in optimiser.param_groups]
    first_step, saved = checkpoint.resume()
    course.standing |= saved.get("standing", {})
    if saved.get("scaler"):
        scaler.load_state_dict(saved["scaler"])
    model = DistributedDataParallel(objective) if processes.world_size() > 1 else objective
    if course.steps and first_step == 0:
        course.review(0)
    saved_at_s = time.monotonic()
    with progress_bar(label, course.steps, first_step) as advance:
        for step in range(first_step, course.steps):
            if course.is_spent(step):
                break
            for group, rate in zip(optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * course.pace(step)
            model.train()
            with hardware.autocast():
                loss = course.loss(model, step)
            if not loss.isfinite() and not scaler.is_enabled():
                raise InputError(f"training diverged at step {step + 1}; lower the recipe's `rate`")
            optimiser.zero_grad()
            torch.autograd.backward(scaler.scale(loss))
            scaler.step(optimiser)
            scaler.update()
            course.review(step + 1)
            if processes.rank() == 0 and time.monotonic() - saved_at_s >= checkpoint_s:
                checkpoint.save(step + 1, {"standing": course.standing, "scaler": scaler.state_dict()})
                saved_at_s = time.monotonic()
            advance(", ".join(filter(None, (f"loss {loss.item():.3f}", objective.status))))
