"""A sample as a picture, for checking that it shows the right person."""

from collections.abc import Sequence

import cv2
import numpy as np

from depthid.domain.arrays import Bytes, Depth
from depthid.domain.observation import Patch
from depthid.people.editing import require_sample
from depthid.store.database import Database
from depthid.store.samples import read_patches

VIEWS = 6
TILE_WH_PX = (96, 192)
RELIEF_MM = 300  # either side of the body's middle


def sample_picture(database: Database, sample_id: int) -> bytes:
    """A PNG strip of views from the sample's start to its end."""
    with database.read() as connection:
        require_sample(connection, sample_id)
        return draw_views(read_patches(connection, sample_id))


def draw_views(patches: Sequence[Patch]) -> bytes:
    chosen = np.linspace(0, len(patches) - 1, VIEWS).round().astype(int)
    return cv2.imencode(".png", np.hstack([_tile(patches[index].depth_mm) for index in chosen]))[1].tobytes()


def _tile(depth_mm: Depth) -> Bytes:
    nearness = (np.median(depth_mm[depth_mm > 0]) - depth_mm) / RELIEF_MM
    shaded = np.where(depth_mm > 0, 160 + 95 * nearness.clip(-1, 1), 0).astype(np.uint8)
    size_wh = np.array(shaded.shape[::-1])
    width, height = np.maximum(1, size_wh * 0.94 * (TILE_WH_PX / size_wh).min()).astype(int)
    left, top = (TILE_WH_PX[0] - width) // 2, (TILE_WH_PX[1] - height) // 2
    tile = np.zeros(TILE_WH_PX[::-1], np.uint8)
    tile[top : top + height, left : left + width] = cv2.resize(shaded, (width, height), interpolation=cv2.INTER_AREA)
    return tile
