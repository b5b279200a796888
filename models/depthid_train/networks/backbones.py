"""Choosing a frame network by name, and starting it from colour weights."""

import pkgutil
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

import torch
from torch import Tensor, nn

from depthid.domain.errors import InputError
from depthid_train.networks.compact import CompactNet
from depthid_train.networks.paper_cnn import PaperCnn
from depthid_train.networks.resnet import ResNet18
from depthid_train.networks.weights import read_tensors

Shape: TypeAlias = tuple[int, int, int]


class _ThreeChannelCompact(CompactNet):
    """Takes depth as (D, D, D), so that colour weights fit it."""

    def normalise(self, images: Tensor) -> Tensor:
        return super().normalise(images).expand(-1, 3, -1, -1)


def build_backbone(name: str, shape_chw: Shape) -> nn.Module:
    """A network from uint8 (N, C, H, W) to (N, D), with fresh weights. Its `stages` list its layers, bottom first."""
    match name:
        case "paper":
            backbone: nn.Module = PaperCnn((shape_chw[1], shape_chw[2]))
        case "resnet18":
            backbone = ResNet18()
        case "compact":
            backbone = CompactNet(shape_chw) if shape_chw[0] > 1 else _ThreeChannelCompact((3, *shape_chw[1:]))
        case _:
            backbone = _own_backbone(name, shape_chw)
    return backbone.to(memory_format=torch.channels_last)  # type: ignore[call-overload, no-any-return]


def _own_backbone(name: str, shape_chw: Shape) -> nn.Module:
    if ":" not in name:
        raise InputError(f"backbone {name!r} is not paper, resnet18, compact or module:factory")
    try:
        factory = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"backbone {name}: {error}; is its folder on PYTHONPATH?") from error
    contract = f"backbone {name} must take the shape (C, H, W) and return a module from uint8 (N, C, H, W) to (N, D)"
    try:
        backbone: nn.Module = factory(shape_chw)
        output = backbone.eval()(torch.zeros((2, *shape_chw), dtype=torch.uint8))
    except (TypeError, AttributeError, RuntimeError) as error:
        raise InputError(f"{contract}: {error}") from error
    if not isinstance(output, Tensor) or output.ndim != 2:
        raise InputError(contract)
    return backbone


def stages_of(backbone: nn.Module) -> list[nn.Module]:
    """A network that names no `stages` is divided into its children."""
    return list(getattr(backbone, "stages", None) or backbone.children())


def embedding_size(backbone: nn.Module, shape_chw: Shape) -> int:
    with torch.no_grad():
        return int(backbone.eval()(torch.zeros((1, *shape_chw), dtype=torch.uint8)).shape[1])


def fetch_weights(source: str) -> dict[str, Tensor]:
    """`source` is a safetensors file, or `hf:owner/name` for a model's model.safetensors on Hugging Face."""
    if not source.startswith("hf:"):
        return read_tensors(Path(source).expanduser())[0]
    from huggingface_hub import hf_hub_download

    try:
        path = hf_hub_download(source.removeprefix("hf:"), "model.safetensors")
    except Exception as error:  # the hub's errors share no base class with those of its HTTP client
        raise InputError(f"{source}: cannot be downloaded ({error}); name a local safetensors file instead") from error
    return read_tensors(Path(path))[0]


def load_weights(backbone: nn.Module, weights: Mapping[str, Tensor], source: str) -> None:
    """Every tensor of the network must be there. Others, such as the old classifier's, are left out."""
    wanted = backbone.state_dict()
    unfit = [name for name, value in wanted.items() if name not in weights or weights[name].shape != value.shape]
    if unfit:
        raise InputError(f"{source}: is for another backbone; {len(unfit)} tensors do not fit, such as {unfit[0]}")
    backbone.load_state_dict({name: weights[name] for name in wanted})
