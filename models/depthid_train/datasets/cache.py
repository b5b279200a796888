"""Encoded images on disk. Each recording is read once, and training maps the images instead of loading them."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np

from depthid.domain.arrays import Bytes
from depthid_train.datasets.clips import Take
from depthid_train.progress import progress_bar

INDEX_FILE = "index.json"


class CachedTake(msgspec.Struct):
    times_s: list[float]
    spoiled: list[bool]
    digests: list[int]


class Index(msgspec.Struct):
    shapes: dict[str, tuple[int, ...]]  # of one image, by modality
    takes: list[CachedTake]


def fill_cache(takes: Sequence[Take], folder: Path) -> Index:
    """The index is written last, so a cache that has one is whole."""
    if (folder / INDEX_FILE).exists():
        return msgspec.json.decode((folder / INDEX_FILE).read_bytes(), type=Index)
    folder.mkdir(parents=True, exist_ok=True)
    index = Index({}, [])
    files: dict[str, BinaryIO] = {}
    with ExitStack() as stack, progress_bar("Reading", len(takes)) as advance:
        for take in takes:
            reading = take.read()
            for modality, image in (item for shot in reading.shots for item in shot.images.items()):
                if modality not in files:
                    files[modality] = stack.enter_context((folder / f"{modality}.u8").open("wb"))
                    index.shapes[modality] = image.shape
                files[modality].write(image.tobytes())
            times_s = [float(shot.captured_at_s) for shot in reading.shots]
            index.takes.append(CachedTake(times_s, [shot.spoiled for shot in reading.shots], list(reading.digests)))
            advance("")
    partial = folder / f"{INDEX_FILE}.partial"
    partial.write_bytes(msgspec.json.encode(index))
    partial.replace(folder / INDEX_FILE)
    return index


def map_images(folder: Path, index: Index, modality: str) -> Bytes:
    return np.memmap(folder / f"{modality}.u8", np.uint8, "r").reshape(-1, *index.shapes[modality])
