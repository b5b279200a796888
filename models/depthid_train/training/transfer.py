"""Split-rate transfer (the paper's section 2.3.1), and the baseline of Yosinski et al."""

from collections.abc import Mapping

from torch import Tensor, nn

from depthid.domain.errors import InputError
from depthid_train.networks.backbones import load_weights, stages_of
from depthid_train.recipes.schema import Transfer
from depthid_train.training.epochs import Group


class SplitRate(nn.Module):
    """A backbone whose bottom stages are frozen or slow and whose top ones are fast."""

    def __init__(
        self, backbone: nn.Module, transfer: Transfer, weights: Mapping[str, Tensor] | None, source: str = ""
    ) -> None:
        super().__init__()
        stages = stages_of(backbone)
        self.backbone = backbone
        self._transfer = transfer
        self._bottom = tuple(stages[: transfer.bottom]) if weights is not None else ()
        if weights is not None:
            if transfer.bottom > len(stages):
                raise InputError(f"transfer.bottom is {transfer.bottom}, but the backbone has {len(stages)} stages")
            top = nn.ModuleList(stages[transfer.bottom :])
            fresh = {name: value.clone() for name, value in top.state_dict().items()}
            load_weights(backbone, weights, source)
            if transfer.top == "retrain":
                top.load_state_dict(fresh)
        for stage in self._frozen():
            stage.requires_grad_(False)

    def _frozen(self) -> tuple[nn.Module, ...]:
        return self._bottom if self._transfer.bottom_rate == 0 else ()

    def train(self, mode: bool = True) -> "SplitRate":
        super().train(mode)
        for stage in self._frozen():
            stage.eval()  # or batch norm would go on updating its statistics
        return self

    def groups(self) -> list[Group]:
        bottom = list(nn.ModuleList(self._bottom).parameters())
        taken = set(bottom)
        top = [parameter for parameter in self.parameters() if parameter not in taken]
        return [Group(bottom, self._transfer.bottom_rate), Group(top, self._transfer.top_rate)]

    def forward(self, images: Tensor) -> Tensor:
        embeddings: Tensor = self.backbone(images)
        return embeddings


def describe_transfer(transfer: Transfer, source: str) -> str:
    if not source:
        return "none (from scratch)"
    bottom = "frozen" if transfer.bottom_rate == 0 else f"at {transfer.bottom_rate:g}× the rate"
    top = "transferred" if transfer.top == "transfer" else "retrained"
    return f"{source}; bottom {transfer.bottom} stages {bottom}, the rest {top} at {transfer.top_rate:g}×"
