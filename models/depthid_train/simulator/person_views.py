"""Views of part of a person, which still say who it is."""

from dataclasses import replace

import numpy as np

from depthid.domain.observation import Patch


def top_of(patch: Patch, share: float, slope: float = 0.0) -> Patch:
    """What a desk or the frame's edge leaves: about 0.25 is head and shoulders, 0.55 no legs and 0.75 no shins."""
    height, width = patch.depth_mm.shape
    edge = share * height + slope * (np.arange(width) - width / 2)
    return cropped(replace(patch, depth_mm=patch.depth_mm * (np.arange(height)[:, None] < edge)))


def side_of(patch: Patch, share: float, *, is_left: bool) -> Patch:
    """What a door frame or the frame's side leaves."""
    is_kept = np.linspace(0, 1, patch.depth_mm.shape[1]) < share
    return cropped(replace(patch, depth_mm=patch.depth_mm * (is_kept if is_left else is_kept[::-1])))


def cropped(patch: Patch) -> Patch:
    rows, columns = np.flatnonzero(patch.depth_mm.any(axis=1)), np.flatnonzero(patch.depth_mm.any(axis=0))
    if not rows.size:
        return patch
    origin_xy_px = (patch.origin_xy_px[0] + int(columns[0]), patch.origin_xy_px[1] + int(rows[0]))
    depth_mm = patch.depth_mm[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy()
    return replace(patch, depth_mm=depth_mm, origin_xy_px=origin_xy_px)
