"""Weights as safetensors with a JSON header, so that loading them never runs code."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load, save_file
from torch import Tensor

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
