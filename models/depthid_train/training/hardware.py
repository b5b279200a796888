"""Where training runs, and in what precision."""

import os
from dataclasses import dataclass

import torch

from depthid.domain.errors import InputError
from depthid_train.recipes.schema import Device, Precision

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


@dataclass(frozen=True, slots=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype  # of the forward pass; weights stay fp32

    def autocast(self) -> torch.autocast:
        mixed = self.dtype != torch.float32
        return torch.autocast(self.device.type, self.dtype if mixed else torch.bfloat16, enabled=mixed)

    def scaler(self) -> torch.amp.GradScaler:
        """Does nothing except in fp16, whose small gradients would round to zero."""
        return torch.amp.GradScaler(self.device.type, enabled=self.dtype == torch.float16)


def choose_hardware(device: Device = "auto", precision: Precision = "auto") -> Hardware:
    """`auto` takes bf16 only where the hardware has it, because emulated bf16 is slower than fp32."""
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("device 'cuda' was asked for, but PyTorch finds no CUDA device")
    if device != "cpu" and torch.cuda.is_available():
        chosen = torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")))
        if chosen.index >= (count := torch.cuda.device_count()):
            raise InputError(f"more processes than GPUs ({count}); lower --nproc-per-node, or set run.device=cpu")
        torch.cuda.set_device(chosen)
        fastest = torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    else:
        chosen = torch.device("cpu")
        fastest = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
    return Hardware(chosen, fastest if precision == "auto" else DTYPES[precision])
