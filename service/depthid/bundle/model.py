"""A bundle, opened for inference."""

from functools import cached_property
from pathlib import Path

import numpy as np
import onnxruntime

from depthid.bundle.manifest import FRAME_GRAPH, INT8_FRAME_GRAPH, TEMPORAL_GRAPH, read_checked, read_manifest
from depthid.bundle.runtime import Provider, open_session
from depthid.domain.arrays import Bytes, Floats

DEFAULT_BUNDLE = Path(__file__).parents[1] / "assets" / "bundle"


class Bundle:
    """Each graph is loaded on first use, because a worker needs only one of the two."""

    def __init__(self, folder: Path | None = None, *, provider: Provider = "auto", threads: int = 1) -> None:
        self.folder = folder or DEFAULT_BUNDLE
        self.manifest = read_manifest(self.folder)
        self.id = self.manifest.bundle_id
        names = (FRAME_GRAPH, TEMPORAL_GRAPH, *(self.manifest.checksums.keys() & {INT8_FRAME_GRAPH}))
        self._graphs = {name: read_checked(self.folder, self.manifest, name) for name in names}
        self._provider = provider
        self._threads = threads

    @cached_property
    def _frame(self) -> onnxruntime.InferenceSession:
        return open_session(
            self._graphs[FRAME_GRAPH], self._provider, self._threads, self._graphs.get(INT8_FRAME_GRAPH)
        )

    @cached_property
    def _temporal(self) -> onnxruntime.InferenceSession:
        # Too small to gain from a GPU or a second thread.
        return open_session(self._graphs[TEMPORAL_GRAPH])

    @property
    def provider(self) -> str:
        """The execution provider that really runs the CNN."""
        return str(self._frame.get_providers()[0])

    @property
    def embedding_size(self) -> int:
        return int(self._temporal.get_inputs()[0].shape[2])

    def embed(self, images: Bytes) -> Floats:
        """(N, C, H, W) encoded patches to (N, D) embeddings, in one call."""
        embeddings: Floats = self._frame.run(None, {"image": images})[0]
        return embeddings

    def attend(self, windows: Floats) -> tuple[Floats, Floats]:
        """(N, window, D) embeddings, oldest first, to (N, E) unit states and the (N,) RTA weights of the newest.

        A track that is younger than the window repeats its first embedding.
        """
        states, attention = self._temporal.run(None, {"window": windows})
        return states, attention

    def attend_run(self, embeddings: Floats) -> tuple[Floats, Floats]:
        """`attend` at each of one track's (T, D) embeddings, with the windows that it would have live."""
        steps = np.arange(len(embeddings))[:, None] + np.arange(1 - self.manifest.window, 1)
        return self.attend(embeddings[np.maximum(steps, 0)])
