"""A small simulated set in TUM-GAID's layout, to run the unseen-clothes experiment without the real one.

Its colour is flat paint by height. It shows that the experiment runs, and says nothing about real colour.
"""

from pathlib import Path

import cv2
import numpy as np

from depthid.domain.arrays import Bytes, Depth
from depthid.domain.observation import Patch
from depthid_train.datasets.simulated_walks import Walkers
from depthid_train.datasets.tum_gaid import FIRST_SESSION, SIMULATED_MARK
from depthid_train.progress import progress_bar
from depthid_train.recipes.schema import Simulation
from depthid_train.simulator.sensor import STRUCTURED_LIGHT_HALF

FPS = 5.0
_BANDS = (0.045, 0.15, 0.52, 0.95)  # shares of the height, from the top, where hair, skin, top and trousers end


def write_simulated_tum_gaid(root: Path, simulation: Simulation) -> None:
    """The first third of the people are the training ids. Depth is segmented, at `FPS` frames a second."""
    if (root / SIMULATED_MARK).exists():
        return
    walkers, people = Walkers(simulation), list(range(1, simulation.people + 1))
    with progress_bar("Simulating", len(people)) as advance:
        for person in people:
            for sequence in range(1, 13):
                _write_walk(root, walkers, simulation.seed, person, sequence)
            advance("")
    for name, listed in (("train", people[: len(people) // 3]), ("test", people[len(people) // 3 :])):
        (root / f"{name}_ids.txt").write_text("".join(f"{person}\n" for person in listed))
    (root / SIMULATED_MARK).write_text("Simulated by depthid. This is not TUM-GAID.\n")


def _write_walk(root: Path, walkers: Walkers, seed: int, person: int, sequence: int) -> None:
    outfit = int(sequence not in FIRST_SESSION)
    hair_and_skin = np.random.default_rng((seed, person)).uniform(0.25, 1, (2, 1)) * ((70, 110, 150), (150, 180, 235))
    clothes = np.random.default_rng((seed, person, 0, 1 + outfit)).uniform(20, 235, (3, 3))
    rng = np.random.default_rng((seed, person, sequence))
    palette_bgr = np.vstack([hair_and_skin, clothes]) * rng.uniform(0.8, 1.1) * rng.uniform(0.95, 1.05, 3)
    for number, patch in enumerate(walkers.walk(person, outfit, FPS, rng, STRUCTURED_LIGHT_HALF)):
        depth_mm = _full_frame(patch, STRUCTURED_LIGHT_HALF.size_wh_px)
        for modality, suffix, image in (("depth", "png", depth_mm), ("image", "jpg", _paint(depth_mm, palette_bgr))):
            path = root / modality / f"p{person:03}" / f"n{sequence:02}" / f"{number:03}.{suffix}"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


def _full_frame(patch: Patch, size_wh_px: tuple[int, int]) -> Depth:
    (x, y), (height, width) = patch.origin_xy_px, patch.depth_mm.shape
    depth_mm = np.zeros(size_wh_px[::-1], np.uint16)
    depth_mm[y : y + height, x : x + width] = patch.depth_mm
    return depth_mm


def _paint(depth_mm: Depth, palette_bgr: np.ndarray) -> Bytes:
    rows, columns = np.nonzero(depth_mm)
    band = np.searchsorted(_BANDS, (rows - rows.min()) / np.ptp(rows))
    shade = np.clip(1 - (depth_mm[rows, columns] - np.median(depth_mm[rows, columns])) / 600, 0.6, 1.2)
    image = np.full((*depth_mm.shape, 3), 128, np.uint8)
    image[rows, columns] = np.clip(palette_bgr[band] * shade[:, None], 0, 255)
    return image
