"""Frames that cost nothing to read. Several processes share one copy."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from depthid.domain.frame import Frame
from depthid.domain.geometry import Intrinsics


@dataclass(frozen=True)
class Film:
    """Endless. After its last frame it runs backwards to `turn_at`, and so on, so that nobody ever jumps."""

    pixels: str
    shape: tuple[int, int, int]
    intrinsics: Intrinsics
    fps: float
    turn_at: int

    def __iter__(self) -> Iterator[Frame]:
        stack = np.asarray(np.memmap(self.pixels, np.uint16, "c", shape=self.shape))
        last = len(stack) - 1
        swing = [*range(self.turn_at, last), *range(last, self.turn_at, -1)]
        for number, index in enumerate(itertools.chain(range(self.turn_at), itertools.cycle(swing))):
            yield Frame(number / self.fps, stack[index], self.intrinsics)


def save_film(path: Path, frames: Iterable[Frame], fps: float, turn_at_s: float = 0) -> Path:
    pixels, count = path.with_suffix(".raw"), 0
    with pixels.open("wb") as stream:
        for frame in frames:
            stream.write(frame.depth_mm.tobytes())
            count += 1
    film = Film(str(pixels), (count, *frame.depth_mm.shape), frame.intrinsics, fps, round(turn_at_s * fps))
    path.write_bytes(msgspec.json.encode(film))
    return path


def load_film(path: Path) -> Film:
    return msgspec.json.decode(path.read_bytes(), type=Film)
