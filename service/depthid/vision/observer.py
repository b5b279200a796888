"""Frames in, observations of tracked people out."""

import math
import time
from collections.abc import Container
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from depthid.bundle.model import Bundle
from depthid.domain.frame import Frame
from depthid.domain.geometry import Floor
from depthid.domain.observation import Observation, Patch, Sighting
from depthid.vision.embedder import embed_patches
from depthid.vision.options import ObserverOptions, Polygon

__all__ = ["Observer", "ObserverOptions", "Polygon"]


class Observer:
    """Follows the people in one sensor's frames. Without a bundle it embeds nobody."""

    def __init__(self, bundle: Bundle | None, options: ObserverOptions | None = None, first_track: int = 1) -> None:
        self._bundle = bundle
        self._options = options or ObserverOptions()
        self._track = first_track
        self._due_s = -math.inf
        self._mask = np.zeros((1, 1), np.bool_)
        self.ignore: tuple[Polygon, ...] = self._options.ignore
        self.floor: Floor | None = self._options.floor
        self.timings_s: dict[str, float] = {}
        self.over_limit = 0
        self.knocks = 0
        self.next_track = first_track + 1

    def label_image(self) -> NDArray[np.int64]:
        """(H, W) track ids of the latest frame; 0 is nobody."""
        return self._mask * np.int64(self._track)

    def observe(self, frame: Frame, patches_for: Container[int] | Literal["all"] = ()) -> Sighting:
        started = time.perf_counter()
        now_s = frame.captured_at_s
        self._mask = frame.depth_mm > 0
        if frame.body_index is not None:
            self._mask &= frame.body_index > 0
        rows, columns = np.nonzero(self._mask)
        if rows.size < 100:
            return Sighting(now_s, ())
        x0, y0, x1, y1 = int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1
        range_m = float(np.median(frame.depth_mm[self._mask])) / 1000
        lens = frame.intrinsics
        position = (((x0 + x1) / 2 - lens.cx) * range_m / lens.fx, range_m)
        seen = Observation(
            self._track, (x0, y0, x1, y1), (int(columns[0]), y0), position, (y1 - y0) * range_m / lens.fy
        )
        rate_hz = self._options.rate_hz or (self._bundle.manifest.rate_hz if self._bundle else math.inf)
        if now_s >= self._due_s - 1e-3:
            self._due_s = now_s + 1 / rate_hz
            crop = frame.depth_mm[y0:y1, x0:x1] * self._mask[y0:y1, x0:x1]
            patch = Patch(now_s, crop, (x0, y0), lens, self.floor)
            wanted = patches_for == "all" or self._track in patches_for
            embedding = embed_patches(self._bundle, [patch])[0] if self._bundle else None
            seen = replace(seen, embedding=embedding, patch=patch if wanted else None)
        self.timings_s = {"embed": time.perf_counter() - started}
        return Sighting(now_s, (seen,))
