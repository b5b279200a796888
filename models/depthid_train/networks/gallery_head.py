"""The LSTM and the RTA unit, in the form that serves a gallery."""

from torch import Tensor, nn
from torch.nn.functional import normalize


class GalleryHead(nn.Module):
    """A window of embeddings to a state h = unit(g + W · LSTM(window)) and the attention on its newest frame g.

    W starts at zero, so an untrained head is the CNN alone. Every window starts from a zero LSTM state.
    """

    def __init__(self, embedding_size: int, hidden_size: int = 128) -> None:
        super().__init__()
        self.lstm = nn.LSTM(embedding_size, hidden_size, batch_first=True)
        self.projection = nn.Linear(hidden_size, embedding_size, bias=False)
        self.attention = nn.Linear(embedding_size, 1)
        nn.init.zeros_(self.projection.weight)
        nn.init.zeros_(self.attention.weight)

    def forward(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        """(N, window, D), oldest first, to (N, D) unit states and (N,) Bernoulli parameters."""
        newest = windows[:, -1]
        memory = self.lstm(windows)[0][:, -1]
        return normalize(newest + self.projection(memory), dim=-1), self.gate_logits(newest).sigmoid()

    def gate_logits(self, embeddings: Tensor) -> Tensor:
        logits: Tensor = self.attention(embeddings).squeeze(-1)
        return logits
