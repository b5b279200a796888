"""Cuts a mask into parts, one for each summit, by flooding its surfaces from the top down.

People who touch still have a head each, whatever the mounting, so parts almost never span two people. One person may
be several parts; `grouping` puts those together.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from depthid.domain.arrays import Floats, Mask
from depthid.domain.kernel import kernel
from depthid.vision.bodies.shape import is_thick, locate_head
from depthid.vision.grid import NOBODY, Labels, Records, View, point_at

MAX_SUMMITS = 4096  # bounds the work on noise; the highest are kept
MAX_PARTS = 255
MIN_PART_M2 = 0.004
SAME_SUMMIT_M = 0.2  # summits that are joined and nearer than this, across the floor, are one
MIN_HEAD_M2 = 0.012
HEAD_TOP_M = (0.6, 2.25)  # from someone who sits on the floor
LEVEL_M = 0.01
LEVELS = 1024  # from 5 m below the floor to 5 m above, since the floor may be a guess

# The crown is the highest cell that is too thick to be an arm, or else the summit.
PART = np.dtype(
    [(name, np.float64) for name in ("area_m2", "x", "y", "crown_x", "crown_y", "crown_z")]
    + [("crown", np.int64, 2), ("thick", np.bool_)],
    align=True,
)

Cells = NDArray[np.uint16]  # (N, 2) rows and columns


class Parts(NamedTuple):
    labels: Labels
    records: Records  # of PART
    contacts: NDArray[np.int16]  # (N, 2) pairs of parts that touch, the highest contact first


def find_parts(view: View, mask: Mask) -> Parts:
    cells = _highest_first(view, mask)
    labels, summits = _flood(view, mask, cells, np.empty(MAX_SUMMITS, PART))
    return Parts(labels, summits, _contacts(view, cells, labels, len(summits)))


@kernel
def locate_heads(view: View, mask: Mask, parts: Records) -> Floats:
    """(N, 3): x, y and top of the head that each part would have. The top is 0 if it could have none."""
    heads = np.zeros((len(parts), 3), np.float32)
    for index, part in enumerate(parts):
        if part["thick"] and part["area_m2"] >= MIN_HEAD_M2 and HEAD_TOP_M[0] < part["crown_z"] < HEAD_TOP_M[1]:
            head = locate_head(view, mask, part["crown"][0], part["crown"][1])
            heads[index, 0], heads[index, 1], heads[index, 2] = head[:3]
    return heads


@kernel
def _step_m(cell_rad: float, depth_m: float) -> float:
    """The most by which neighbouring cells of one surface differ; it may slope steeply away."""
    return 0.05 + 2.5 * cell_rad * depth_m


@kernel
def root_of(parents: NDArray[np.int16], member: int) -> int:
    while parents[member] != member:
        parents[member] = parents[parents[member]]
        member = parents[member]
    return member


@kernel
def _highest_first(view: View, mask: Mask) -> Cells:
    """By counting sort. Lone cells, such as flying pixels, are left out."""
    found = np.empty((mask.size, 3), np.uint16)
    starts = np.zeros(LEVELS + 1, np.uint32)
    count = 0
    for row in range(1, mask.shape[0] - 1):
        for column in range(mask.shape[1]):
            if mask[row, column] and (mask[row - 1, column] or mask[row + 1, column]):
                level = min(max(int(LEVELS // 2 - point_at(view, row, column)[2] / LEVEL_M), 0), LEVELS - 1)
                found[count, 0], found[count, 1], found[count, 2] = row, column, level
                starts[level + 1] += 1
                count += 1
    for level in range(LEVELS):
        starts[level + 1] += starts[level]
    cells = np.empty((count, 2), np.uint16)
    for index in range(count):
        place = starts[found[index, 2]]
        cells[place, 0], cells[place, 1] = found[index, 0], found[index, 1]
        starts[found[index, 2]] += 1
    return cells


@kernel
def _flood(view: View, mask: Mask, cells: Cells, summits: Records) -> tuple[Labels, Records]:
    labels = np.full(mask.shape, NOBODY, np.int16)
    flat_labels, depths_m, width = labels.ravel(), view.depth_m.ravel(), mask.shape[1]
    parents = np.empty(MAX_SUMMITS, np.int16)
    count = 0
    for index in range(len(cells)):
        row, column = int(np.int64(cells[index, 0])), int(np.int64(cells[index, 1]))
        depth, step_m = view.depth_m[row, column], _step_m(view.cell_rad, view.depth_m[row, column])
        x, y, z = point_at(view, row, column)
        owner = NOBODY
        for down in range(-1, 2):
            for right in range(-1, 2):
                near = np.uint32((row + down) * width + column + right)
                other = flat_labels[near]
                if (other != NOBODY) & (other != owner) & (abs(depth - depths_m[near]) < step_m):
                    other = flat_labels[near] = root_of(parents, other)
                    if owner == NOBODY:
                        owner = other
                    elif owner != other:
                        owner = _meet(summits, parents, owner, other, x, y)
        fresh = owner == NOBODY
        if fresh:
            if count == MAX_SUMMITS:
                continue
            owner = parents[count] = count
            count += 1
        labels[row, column] = owner
        summit = summits[owner]
        if fresh:
            summit["area_m2"], summit["x"], summit["y"], summit["thick"] = 0, 0, 0, False
        area = (depth * view.cell_rad) ** 2
        summit["area_m2"] += area
        summit["x"] += area * x
        summit["y"] += area * y
        if not summit["thick"]:
            summit["thick"] = is_thick(view, mask, row, column)
            if fresh or summit["thick"]:
                summit["crown_x"], summit["crown_y"], summit["crown_z"] = x, y, z
                summit["crown"][0], summit["crown"][1] = row, column
    return labels, _compact(cells, labels, summits[:count], parents)


@kernel
def _meet(summits: Records, parents: NDArray[np.int16], one: int, other: int, x: float, y: float) -> int:
    """Two floods meet at a point. Merge them if they are one summit, and return the one that gets the point."""
    a, b = summits[one], summits[other]
    apart = (a["crown_x"] - b["crown_x"]) ** 2 + (a["crown_y"] - b["crown_y"]) ** 2 > SAME_SUMMIT_M**2
    if apart and min(a["area_m2"], b["area_m2"]) >= MIN_PART_M2:
        nearer = (a["crown_x"] - x) ** 2 + (a["crown_y"] - y) ** 2 < (b["crown_x"] - x) ** 2 + (b["crown_y"] - y) ** 2
        return one if nearer else other
    if b["crown_z"] > a["crown_z"] if a["thick"] == b["thick"] else b["thick"]:
        one, other, a, b = other, one, b, a
    parents[other] = one
    a["area_m2"] += b["area_m2"]
    a["x"] += b["x"]
    a["y"] += b["y"]
    return one


@kernel
def _compact(cells: Cells, labels: Labels, summits: Records, parents: NDArray[np.int16]) -> Records:
    """Number the surviving summits from 0, and turn their sums into centroids."""
    numbers = np.full(len(summits), NOBODY, np.int16)
    count = 0
    for index in range(len(summits)):
        if parents[index] == index and summits[index]["area_m2"] >= MIN_PART_M2 and count < MAX_PARTS:
            summits[count] = summits[index]
            part = summits[count]
            part["x"] /= part["area_m2"]
            part["y"] /= part["area_m2"]
            numbers[index] = count
            count += 1
    for index in range(len(summits)):
        numbers[index] = numbers[root_of(parents, np.int16(index).item())]
    for index in range(len(cells)):
        row, column = cells[index, 0], cells[index, 1]
        if labels[row, column] != NOBODY:
            labels[row, column] = numbers[labels[row, column]]
    return summits[:count]


@kernel
def _contacts(view: View, cells: Cells, labels: Labels, parts: int) -> NDArray[np.int16]:
    met = np.zeros((parts, parts), np.bool_)
    contacts = np.empty((parts * parts // 2, 2), np.int16)
    flat_labels, depths_m, width = labels.ravel(), view.depth_m.ravel(), labels.shape[1]
    count = 0
    for index in range(len(cells)):
        cell = np.uint32(cells[index, 0] * width + cells[index, 1])
        one = flat_labels[cell]
        for offset in (-width, width, -1, 1):
            near = np.uint32(cell + offset)
            other = flat_labels[near]
            is_new = (one != other) & (min(one, other) != NOBODY) and not met[one, other]
            if is_new and abs(depths_m[cell] - depths_m[near]) < _step_m(view.cell_rad, depths_m[cell]):
                met[one, other] = met[other, one] = True
                contacts[count, 0], contacts[count, 1] = one, other
                count += 1
    return contacts[:count]
