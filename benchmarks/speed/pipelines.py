"""The contestants. Each takes one frame at a time, on one thread, and adds up the CPU time of its stages."""

import importlib.metadata
import io
import math
import runpy
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import cv2
import numpy as np
import torch

from depthid.bundle.embedder import embed_patches
from depthid.bundle.encoding import encode
from depthid.bundle.model import Bundle
from depthid.bundle.runtime import open_session
from depthid.domain.frame import Frame
from depthid.domain.identity import Gallery
from depthid.domain.observation import Patch
from depthid.recognition.identifier import Identifier
from depthid.vision.observer import Observer, ObserverOptions
from depthid_train.networks.paper_cnn import PaperCnn
from depthid_train.networks.sequence import SequenceHead

PAPER_WINDOW = 3
OSNET_SIZE_WH = (128, 256)


class Pipeline:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.seconds: Counter[str] = Counter()
        self.frames = self.embedded = 0

    def feed(self, frame: Frame, people: Sequence[Patch]) -> None:
        """`people` are cut out with exact masks, free of charge."""
        self.frames += 1
        self.step(frame, people)

    def step(self, frame: Frame, people: Sequence[Patch]) -> None:
        raise NotImplementedError

    @property
    def ms_a_frame(self) -> float:
        return 1000 * self.seconds.total() / self.frames

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started_s = time.process_time()
        yield
        self.seconds[name] += time.process_time() - started_s


class Depthid(Pipeline):
    """Frame in, names out. It makes no use of the exact masks."""

    def __init__(self, bundle: Bundle, gallery: Gallery, rate_hz: float | None = None) -> None:
        super().__init__()
        self._observer = Observer(bundle, ObserverOptions(rate_hz=rate_hz))
        self._identifier = Identifier(bundle, gallery)

    def step(self, frame: Frame, people: Sequence[Patch]) -> None:
        started_s = time.process_time()
        sighting = self._observer.observe(frame)
        spent_s = time.process_time() - started_s
        # The Observer times its stages by the wall clock, which here only shares out the CPU time.
        timings_s = self._observer.timings_s
        self.seconds.update({name: spent_s * part_s / sum(timings_s.values()) for name, part_s in timings_s.items()})
        with self.stage("LSTM and matching"):
            self._identifier.update(sighting)
        self.embedded += sum(seen.embedding is not None for seen in sighting.observations)


class DepthidOnEveryone(Depthid):
    """At full rate depthid still skips poor views, so it is made to embed as many people as the others do."""

    def __init__(self, bundle: Bundle, gallery: Gallery) -> None:
        super().__init__(bundle, gallery, rate_hz=math.inf)
        self._bundle = bundle

    def step(self, frame: Frame, people: Sequence[Patch]) -> None:
        before = self.embedded
        super().step(frame, people)
        if skipped := people[self.embedded - before :]:
            with self.stage("embed"):
                embeddings = embed_patches(self._bundle, skipped)
            with self.stage("LSTM and matching"):
                self._bundle.attend(np.repeat(embeddings[:, None], self._bundle.manifest.window, axis=1))
            self.embedded += len(skipped)


class Paper(Pipeline):
    """Its CNN on everyone in one batch, then its LSTM, in eager PyTorch."""

    def __init__(self) -> None:
        super().__init__()
        self._cnn, self._head = PaperCnn().eval(), SequenceHead(256, people=3, dropout=0).eval()

    @torch.inference_mode()
    def step(self, frame: Frame, people: Sequence[Patch]) -> None:
        if not people:
            return
        with self.stage("embed"):
            embeddings = self._cnn(torch.from_numpy(encode(people, "paper")))
        with self.stage("LSTM and matching"):
            self._head(embeddings[:, None].repeat(1, PAPER_WINDOW, 1))
        self.embedded += len(people)


class Assembled(Pipeline):
    """MOG2, connected components and OSNet x0.25. Components merge people who overlap, so it gets their true boxes."""

    def __init__(self) -> None:
        super().__init__()
        self._find, self._osnet = blob_finder(), open_session(_osnet_graph())

    def step(self, frame: Frame, people: Sequence[Patch]) -> None:
        with self.stage("segment"):
            self._find(frame.depth_mm)
        if not people:
            return
        with self.stage("embed"):
            crops = np.stack([cv2.resize(patch.depth_mm, OSNET_SIZE_WH) for patch in people]) / np.float32(4500)
            self._osnet.run(None, {"image": np.repeat(crops[:, None], 3, axis=1)})
        self.embedded += len(people)


def blob_finder() -> Callable[[np.ndarray], object]:
    """MOG2 on depth in 8 bits, which is its cheapest input, then connected components with their boxes."""
    background = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
    return lambda depth_mm: cv2.connectedComponentsWithStats(
        background.apply(cv2.convertScaleAbs(depth_mm, alpha=1 / 32))
    )


def _osnet_graph() -> bytes:
    # Only this one file is loaded: the package itself imports torchvision and much else.
    source = importlib.metadata.distribution("torchreid").locate_file("torchreid/reid/models/osnet.py")
    network = runpy.run_path(str(source))["osnet_x0_25"](pretrained=False).eval()
    graph, example = io.BytesIO(), torch.zeros(1, 3, *OSNET_SIZE_WH[::-1])
    with warnings.catch_warnings(action="ignore"):  # the tracing exporter warns of its age
        torch.onnx.export(
            network, (example,), graph, input_names=["image"], dynamic_axes={"image": {0: "batch"}}, dynamo=False
        )
    return graph.getvalue()
