"""AdamW, with orthogonalised momentum (Muon) for weight matrices: it gets further in a short run on a CPU."""

from typing import Any

import torch
from torch import Tensor

# Newton-Schulz coefficients that push singular values close to 1 in five steps.
_A, _B, _C = 3.4445, -4.775, 2.0315
_MOMENTUM = 0.9


class Muon(torch.optim.AdamW):
    """Groups marked `orthogonal` take Muon steps, scaled to AdamW's size so that one rate serves both.

    PyTorch's own Muon takes no convolutions.
    """

    def __init__(self, groups: list[dict[str, Any]], rate: float, product_dtype: torch.dtype) -> None:
        super().__init__(groups, lr=rate, betas=(0.9, 0.99), weight_decay=0.0, fused=True)
        self._product_dtype = product_dtype
        # In fp16 the scaler must itself unscale gradients and skip overflows: only AdamW's half of a step would.
        self._step_supports_amp_scaling = False

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"] if group.get("orthogonal") else ():
                state = self.state[weight]
                if not state:
                    state.update(step=torch.zeros(()), momentum=torch.zeros_like(weight))
                state["momentum"].lerp_(weight.grad, 1 - _MOMENTUM)
                direction = weight.grad.lerp(state["momentum"], _MOMENTUM).flatten(1)
                update = _orthogonalised(direction.to(self._product_dtype)).view(weight.shape)
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.add_(update, alpha=-group["lr"] * 0.2 * max(direction.shape) ** 0.5)
                weight.grad = None  # so that AdamW leaves it alone
        super().step()


def _orthogonalised(matrix: Tensor) -> Tensor:
    matrix = matrix / matrix.norm().clamp_min(1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = _A * matrix + (_B * gram + _C * gram @ gram) @ matrix
    return matrix
