"""The state of a training run, on disk."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from depthid.domain.errors import InputError
from depthid_train.networks.weights import read_tensors, under, write_tensors


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """Everything that a loop needs to carry on after a kill. Torch's global generators are always included."""

    path: Path
    model: nn.Module  # several modules go in an `nn.ModuleDict`
    optimiser: torch.optim.Optimizer
    generators: Mapping[str, np.random.Generator] = field(default_factory=dict)

    def save(self, step: int, extra: Mapping[str, Any] | None = None) -> None:
        """`extra` is any JSON, such as a schedule's state."""
        optimiser = self.optimiser.state_dict()
        tensors = {f"model.{name}": value for name, value in self.model.state_dict().items()}
        for index, slots in optimiser["state"].items():
            tensors |= {f"optimiser.{index}.{name}": value for name, value in slots.items() if value is not None}
        tensors["generator.cpu"] = torch.get_rng_state()
        if torch.cuda.is_initialized():
            tensors["generator.cuda"] = torch.cuda.get_rng_state()
        header = {
            "step": step,
            "groups": optimiser["param_groups"],
            "generators": {name: generator.bit_generator.state for name, generator in self.generators.items()},
            "extra": dict(extra or {}),
        }
        write_tensors(self.path, tensors, header)

    def resume(self) -> tuple[int, dict[str, Any]]:
        """Restore the last save and return its step and `extra`; (0, {}) if there is none."""
        if not self.path.exists():
            return 0, {}
        tensors, header = read_tensors(self.path)
        state: dict[int, dict[str, Tensor]] = {}
        for key, value in under("optimiser", tensors).items():
            index, name = key.split(".", 1)
            state.setdefault(int(index), {})[name] = value
        try:
            self.model.load_state_dict(under("model", tensors))
            self.optimiser.load_state_dict({"state": state, "param_groups": header["groups"]})
        except (RuntimeError, ValueError, KeyError) as error:
            raise InputError(f"{self.path}: is from a different model; delete it to start afresh") from error
        torch.set_rng_state(tensors["generator.cpu"])
        if "generator.cuda" in tensors and torch.cuda.is_initialized():
            torch.cuda.set_rng_state(tensors["generator.cuda"])
        for name, generator in self.generators.items():
            generator.bit_generator.state = header["generators"][name]
        return header["step"], header["extra"]
