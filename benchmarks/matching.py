"""`OPENBLAS_NUM_THREADS=1 python -m benchmarks.matching [--quick]`: how the Identifier's cost grows with the gallery.

Six tracks, each with an embedding in every frame or in none. Every figure is CPU time.
"""

import itertools
import time
import timeit
from collections.abc import Callable

import numpy as np
import typer

from depthid.bundle.model import Bundle
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.domain.observation import Observation, Sighting
from depthid.recognition.identifier import Identifier
from depthid.recognition.looks import make_templates

TRACKS = 6
SAMPLES = 3  # for each person
VIEWS = 16  # in each sample


def main(quick: bool = False) -> None:
    bundle = Bundle(provider="cpu")
    rng = np.random.default_rng(0)

    def person(number: int) -> EnrolledPerson:
        windows = rng.standard_normal((SAMPLES, VIEWS, bundle.manifest.window, bundle.embedding_size), np.float32)
        return EnrolledPerson(str(number), np.concatenate([make_templates(*bundle.attend(each)) for each in windows]))

    people = tuple(map(person, range(1000)))
    embeddings = rng.standard_normal((TRACKS, bundle.embedding_size), np.float32)
    calls = 50 if quick else 1000
    rows = {size: _measure(bundle, Gallery(bundle.id, people[:size]), embeddings, calls) for size in (10, 100, 1000)}
    print("people  ms a frame  against 10  ms without embeddings  ms to swap the gallery")
    for size, (busy_ms, idle_ms, swap_ms) in rows.items():
        print(f"{size:6}{busy_ms:12.3f}{busy_ms / rows[10][0]:11.1f}x{idle_ms:23.3f}{swap_ms:24.3f}")


def _measure(bundle: Bundle, gallery: Gallery, embeddings: np.ndarray, calls: int) -> tuple[float, float, float]:
    identifier, clock_s = Identifier(bundle, gallery), itertools.count(0, 1 / bundle.manifest.rate_hz)

    def frame_with(rows: list[np.ndarray] | list[None]) -> Callable[[], object]:
        seen = tuple(Observation(track, (0, 0, 1, 1), (0, 0), (0, 3), 1.7, (), row) for track, row in enumerate(rows))
        return lambda: identifier.update(Sighting(next(clock_s), seen))

    def cpu_ms(step: Callable[[], object]) -> float:
        return 1000 * min(timeit.repeat(step, timer=time.process_time, repeat=3, number=calls)) / calls

    busy, idle = frame_with(list(embeddings)), frame_with([None] * TRACKS)
    return cpu_ms(busy), cpu_ms(idle), cpu_ms(lambda: identifier.set_gallery(gallery))


if __name__ == "__main__":
    typer.run(main)
