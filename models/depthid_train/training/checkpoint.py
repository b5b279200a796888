"""Checkpoints as safetensors with a JSON header, so that loading one never runs code."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load, save_file
from torch import Tensor, nn

from depthid.bundle.manifest import WEIGHTS_FILE, read_checked
from depthid.bundle.model import Bundle
from depthid.domain.errors import InputError

FORMAT_VERSION = 1


def write_tensors(path: Path, tensors: Mapping[str, Tensor], header: Mapping[str, Any] | None = None) -> None:
    """Replace the file in one step, so that a kill leaves either the old one or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    copies = {
        name: value.detach().cpu().clone(memory_format=torch.contiguous_format) for name, value in tensors.items()
    }
    save_file(copies, partial, {"depthid": json.dumps({"format_version": FORMAT_VERSION, **(header or {})})})
    partial.replace(path)


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """Any safetensors file, and the header that `write_tensors` gave it, if any."""
    try:
        with safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {}).get("depthid", "{}"))
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
    except (OSError, SafetensorError, json.JSONDecodeError) as error:
        raise InputError(f"{path}: not a readable safetensors file ({error})") from error
    if header.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
        raise InputError(f"{path}: written by a newer depthid; upgrade depthid")
    return tensors, header


def read_bundle_weights(bundle: Bundle) -> dict[str, Tensor]:
    """The runtime never reads them, so opening the bundle has not checked them against the manifest."""
    return load(read_checked(bundle.folder, bundle.manifest, WEIGHTS_FILE))


def under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The tensors named `prefix.*`, without the prefix."""
    return {name.removeprefix(f"{prefix}."): value for name, value in tensors.items() if name.startswith(f"{prefix}.")}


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
