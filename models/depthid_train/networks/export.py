"""Trained networks to a bundle that the runtime serves."""

import shutil
import tempfile
import warnings
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from depthid.bundle.manifest import (
    FRAME_GRAPH,
    INT8_FRAME_GRAPH,
    TEMPORAL_GRAPH,
    WEIGHTS_FILE,
    Manifest,
    write_manifest,
)
from depthid.bundle.model import Bundle
from depthid.domain.arrays import Bytes
from depthid.domain.errors import InputError

PARITY_TOLERANCE = 1e-3


def windows_of(embeddings: Tensor, window: int) -> Tensor:
    """(..., T, D) to (..., T, window, D): each step with those before it, the first repeated as in serving."""
    steps = torch.arange(embeddings.shape[-2])[:, None] + torch.arange(1 - window, 1)
    return embeddings[..., steps.clamp(min=0), :]


def export_bundle(frame_net: nn.Module, head: nn.Module, manifest: Manifest, images: Bytes, folder: Path) -> None:
    """Write a bundle, unless ONNX Runtime and PyTorch disagree on `images`, a (T, C, H, W) sequence."""
    networks = nn.ModuleDict({"frame": frame_net, "head": head}).cpu().eval()
    with tempfile.TemporaryDirectory() as scratch, torch.no_grad():
        draft = Path(scratch)
        windows = windows_of(frame_net(torch.from_numpy(images)), manifest.window)
        _write_frame_graph(frame_net, images, draft)
        write_graph(head, windows[:1], "window", ["state", "attention"], draft / TEMPORAL_GRAPH)
        # Half precision is ample as a start for fine-tuning, and keeps the bundle small.
        weights = {k: v.half() if v.is_floating_point() else v for k, v in networks.state_dict().items()}
        save_file({name: tensor.contiguous() for name, tensor in weights.items()}, draft / WEIGHTS_FILE)
        write_manifest(draft, manifest)
        _check_streaming(Bundle(draft, provider="cpu"), images, *head(windows))
        folder.mkdir(parents=True, exist_ok=True)
        (folder / INT8_FRAME_GRAPH).unlink(missing_ok=True)  # of the network that was there before
        for file in draft.iterdir():
            shutil.copyfile(file, folder / file.name)


def check_exportable(frame_net: nn.Module, images: Bytes) -> None:
    """Find out before training, and not after it, that ONNX cannot express a network."""
    with tempfile.TemporaryDirectory() as scratch, torch.no_grad():
        _write_frame_graph(frame_net.eval(), images, Path(scratch))


def _write_frame_graph(frame_net: nn.Module, images: Bytes, folder: Path) -> None:
    try:
        write_graph(frame_net, torch.from_numpy(images[:1]), "image", ["embedding"], folder / FRAME_GRAPH)
    except RuntimeError as error:
        cause = str(error).strip().partition("\n")[0]  # the rest is a dump of the graph
        raise InputError(f"the backbone cannot be exported to ONNX: {cause}") from error


def write_graph(network: nn.Module, example: Tensor, input_name: str, output_names: list[str], path: Path) -> None:
    with warnings.catch_warnings():
        # The tracing exporter warns of its age and of LSTM batch sizes; the parity check covers what matters.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network,
            (example,),
            path,
            input_names=[input_name],
            output_names=output_names,
            dynamic_axes={name: {0: "batch"} for name in (input_name, *output_names)},
            opset_version=17,
            dynamo=False,
        )


def _check_streaming(bundle: Bundle, images: Bytes, states: Tensor, attention: Tensor) -> None:
    """Feed the frames one by one, as a track does, and in one batch, as a crowd does."""
    streamed: list[np.ndarray] = []
    recent: list[np.ndarray] = []
    for image in images:
        embedding = bundle.embed(image[None])[0]
        recent = [*recent[1:], embedding] if recent else [embedding] * bundle.manifest.window
        streamed.append(np.column_stack(bundle.attend(np.stack(recent)[None]))[0])
    batched = bundle.attend(windows_of(torch.from_numpy(bundle.embed(images)), bundle.manifest.window).numpy())
    expected = torch.column_stack([states, attention]).numpy()
    error = float(np.abs(np.stack([np.stack(streamed), np.column_stack(batched)]) - expected).max())
    if not error <= PARITY_TOLERANCE:
        raise InputError(f"export failed: ONNX Runtime differs from PyTorch by {error:.2g}, over {PARITY_TOLERANCE}")
