"""Colour crops, and Market-1501 style folders for pre-training on them."""

import re
from collections import defaultdict
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from depthid.bundle.encoding import IMAGE_SHAPES
from depthid.domain.arrays import Bytes
from depthid.domain.errors import InputError
from depthid_train.datasets.clips import Protocol, Reading, Shot, Take
from depthid_train.datasets.files import entries, stamp_of

BODY_COLOUR = "body colour"
HEAD_COLOUR = "head colour"
MARKET_LAYOUT = "bounding_box_train/<id>_c<camera>….jpg"
_MARKET_FILE = re.compile(r"(-?\d+)_c(\d+).*\.(jpe?g|png)", re.IGNORECASE)


def read_colour(path: Path) -> Bytes:
    """(H, W, 3) RGB."""
    image = cv2.imread(str(path), cv2.IMREAD_COLOR)
    if image is None:
        raise InputError(f"{path}: not a readable image")
    return np.asarray(image[..., ::-1], np.uint8)


def encode_colour(crop: Bytes) -> Bytes:
    """(h, w, 3) to (3, 144, 56), the size of the paper's depth images."""
    _, height, width = IMAGE_SHAPES["paper"]
    return np.asarray(cv2.resize(crop, (width, height), interpolation=cv2.INTER_LINEAR).transpose(2, 0, 1), np.uint8)


def market(root: Path) -> Protocol:
    """What one camera saw of one person is a clip, so validation sees each person from another camera."""
    folder = root / "bounding_box_train"
    clips: defaultdict[tuple[str, str], list[Path]] = defaultdict(list)
    for path in entries(folder) if folder.is_dir() else []:
        match = _MARKET_FILE.fullmatch(path.name)
        if match and int(match[1]) > 0:  # -1 and 0000 are junk
            clips[match[1], match[2]].append(path)
    if not clips:
        raise InputError(f"{root}: no images of people; the layout is {MARKET_LAYOUT}")
    takes = [
        Take(f"{person}_c{camera}", person, partial(_read, paths), stamp_of(paths))
        for (person, camera), paths in clips.items()
    ]
    return Protocol(root.resolve().name, "none", "no junk ids", takes)


def _read(paths: list[Path]) -> Reading:
    return Reading([Shot(index, {BODY_COLOUR: encode_colour(read_colour(path))}) for index, path in enumerate(paths)])
