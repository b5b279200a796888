"""Puts parts together into bodies: chooses one leading part for each, and hands out the rest."""

import math

import numpy as np
from numpy.typing import NDArray

from depthid.domain.arrays import Floats, Mask
from depthid.domain.kernel import kernel
from depthid.vision.bodies.parts import MIN_HEAD_M2, Parts, root_of
from depthid.vision.grid import NOBODY, Labels, Records

Indices = NDArray[np.int16]

# Distances are across the floor, from a crown.
HEADS_APART_M = 0.22  # two heads are never closer
STRANGERS_APART_M = 0.4  # closer than this, one is more likely a shoulder, unless two people are expected
TRUNK_M = 0.3
ELBOW_M = 0.5
STRIDE_M = 0.65
ARM_M = 0.9
BODY_LENGTH_M = 1.9

LIMB_M2 = 0.1  # the most that an arm or a shin shows
TRUNK_M2 = 0.3  # the least that a whole upright body shows
UPRIGHT_M = 1.4  # someone whose head is higher does not sit or bend
TOPPLING_M = 1.15
HIP_M = 0.9
DOWN_M = 0.6  # nothing of someone lying is higher


def group_parts(parts: Parts, likeness: Floats, expected_m: Floats) -> Indices:
    """Turn `parts.labels` into the labels of bodies, and return the leading part of each. Some may be furniture.

    `likeness` is that of each part's crown to a head. `expected_m` is (N, 3): x, y and top of the people being
    followed, who then stay apart even with no head in sight.
    """
    leaders = _choose_leaders(parts.records, likeness, parts.contacts, expected_m)
    _relabel(parts.labels, _hand_out(parts.records, parts.contacts, leaders))
    return leaders


@kernel
def _distance_m(part: np.void, x: float, y: float) -> float:
    return math.sqrt((part["crown_x"] - x) ** 2 + (part["crown_y"] - y) ** 2)


@kernel
def _choose_leaders(parts: Records, likeness: Floats, contacts: Indices, expected_m: Floats) -> Indices:
    """First the heads, then the tops of expected people, then whatever is out of reach of all those."""
    order = _eligible_from_the_top(parts, likeness)
    leaders = np.empty(len(order), np.int16)
    count = 0
    for least in (0.9, 0.5):
        for index in order:
            if likeness[index] > least and _is_clear(parts, leaders[:count], parts[index], STRANGERS_APART_M):
                leaders[count] = index
                count += 1
    is_led = _have_leaders(parts, leaders[:count], expected_m)
    for person in range(len(expected_m)):
        index = NOBODY if is_led[person] else _top_of(parts, likeness, order, leaders[:count], expected_m[person])
        if index != NOBODY:
            leaders[count] = index
            count += 1
    surfaces = np.arange(len(parts)).astype(np.int16)
    for contact in range(len(contacts)):
        surfaces[root_of(surfaces, contacts[contact, 0])] = root_of(surfaces, contacts[contact, 1])
    for index in order:
        if not _is_within_reach(parts, surfaces, leaders[:count], index):
            leaders[count] = index
            count += 1
    return leaders[:count]


@kernel
def _eligible_from_the_top(parts: Records, likeness: Floats) -> Indices:
    order = np.empty(len(parts), np.int16)
    count = 0
    for index in range(len(parts)):
        is_large = parts[index]["area_m2"] >= (MIN_HEAD_M2 if parts[index]["thick"] else LIMB_M2 / 2)
        if is_large and (likeness[index] > 0.9 or not _is_raised_hand(parts, parts[index])):
            place = count
            while place > 0 and parts[order[place - 1]]["crown_z"] < parts[index]["crown_z"]:
                order[place] = order[place - 1]
                place -= 1
            order[place] = index
            count += 1
    return order[:count]


@kernel
def _is_raised_hand(parts: Records, part: np.void) -> bool:
    """Small, and held up beside or before a whole trunk. Were it to lead, it would carry the person's track away."""
    if part["area_m2"] >= LIMB_M2 or part["crown_z"] < HIP_M:
        return False
    for trunk in parts:
        is_near = _distance_m(trunk, part["crown_x"], part["crown_y"]) < ARM_M
        is_before = math.hypot(part["crown_x"], part["crown_y"]) < math.hypot(trunk["crown_x"], trunk["crown_y"]) + 0.1
        if trunk["area_m2"] > TRUNK_M2 and trunk["crown_z"] > part["crown_z"] - 0.6 and is_near and is_before:
            return True
    return False


@kernel
def _is_clear(parts: Records, leaders: Indices, part: np.void, apart_m: float) -> bool:
    for leader in leaders:  # noqa: SIM110 (numba has no generator expressions)
        if _distance_m(parts[leader], part["crown_x"], part["crown_y"]) < apart_m:
            return False
    return True


@kernel
def _have_leaders(parts: Records, leaders: Indices, expected_m: Floats) -> Mask:
    """Each leader accounts for one expected person who could reach it, as by bending over. Nearest go first."""
    is_led, is_taken = np.zeros(len(expected_m), np.bool_), np.zeros(len(leaders), np.bool_)
    for _ in leaders:
        nearest, within_m = (NOBODY, NOBODY), STRIDE_M
        for body, leader in enumerate(leaders):
            for person in range(len(expected_m)):
                distance = _distance_m(parts[leader], expected_m[person, 0], expected_m[person, 1])
                distance += abs(parts[leader]["crown_z"] - expected_m[person, 2]) / 2
                if distance < within_m and not (is_led[person] or is_taken[body]):
                    nearest, within_m = (person, body), distance
        if nearest[0] == NOBODY:
            break
        is_led[nearest[0]] = is_taken[nearest[1]] = True
    return is_led


@kernel
def _top_of(parts: Records, likeness: Floats, order: Indices, leaders: Indices, person_m: Floats) -> int:
    """The part that should lead an expected person, or NOBODY if nothing fits."""
    x, y, top = person_m[0], person_m[1], person_m[2]
    # The highest point of someone lying may be anywhere along them.
    radius = 0.35 if top > DOWN_M else ARM_M
    for index in order:
        part = parts[index]
        if _distance_m(part, x, y) < radius and abs(part["crown_z"] - top) < 0.45:
            if top <= DOWN_M and not _is_clear(parts, leaders, part, 1e-3):
                break
            if _is_clear(parts, leaders, part, HEADS_APART_M if likeness[index] > 0.5 else STRANGERS_APART_M):
                return int(index)
    return NOBODY


@kernel
def _reach_m(leader: np.void, part: np.void, is_joined: bool) -> float:
    """How far from a leading part another may lie, and still be of the same body."""
    top, is_limb = leader["crown_z"], part["area_m2"] < LIMB_M2
    if part["crown_z"] > max(top + 0.1, 1.85) and part["area_m2"] > 0.3:
        return 0.0  # a door or a cupboard, not a raised arm
    if top > UPRIGHT_M and part["crown_z"] > HIP_M and part["thick"] and not is_limb:
        return ELBOW_M
    # The lower the top, the further the body can stretch along the floor. One that is down hides its own links.
    if is_joined or max(top, part["crown_z"]) < DOWN_M or (top < TOPPLING_M and not is_limb):
        return math.sqrt(max(BODY_LENGTH_M**2 - top * top, ARM_M**2))
    # A loose piece in front may be a hand that hides its own arm. One behind is a glimpse of something else.
    if is_limb and part["x"] ** 2 + part["y"] ** 2 < leader["crown_x"] ** 2 + leader["crown_y"] ** 2:
        return ARM_M
    return STRIDE_M if part["crown_z"] < HIP_M else ELBOW_M


@kernel
def _is_within_reach(parts: Records, surfaces: Indices, leaders: Indices, index: int) -> bool:
    part = parts[index]
    for leader in leaders:
        reach_m = _reach_m(parts[leader], part, root_of(surfaces, leader) == root_of(surfaces, index))
        if leader == index or _distance_m(parts[leader], part["x"], part["y"]) < reach_m:
            return True
    return False


@kernel
def _nearest(parts: Records, leaders: Indices, part: np.void, within_m: float) -> int:
    nearest = NOBODY
    for body in range(len(leaders)):
        leader = parts[leaders[body]]
        distance = _distance_m(leader, part["x"], part["y"])
        if distance < min(within_m, _reach_m(leader, part, False)) and part["crown_z"] < leader["crown_z"] + 0.7:
            nearest, within_m = body, distance
    return nearest


@kernel
def _hand_out(parts: Records, contacts: Indices, leaders: Indices) -> Indices:
    """The body of each part: the one it lies under, else the one it hangs from, else the nearest."""
    bodies = np.empty(len(parts), np.int16)
    for index in range(len(parts)):
        bodies[index] = _nearest(parts, leaders, parts[index], TRUNK_M)
    for body in range(len(leaders)):
        bodies[leaders[body]] = body
    groups = np.arange(len(parts)).astype(np.int16)
    for contact in range(len(contacts)):
        one, other = root_of(groups, contacts[contact, 0]), root_of(groups, contacts[contact, 1])
        if bodies[one] == NOBODY:
            groups[one] = other
        elif bodies[other] == NOBODY:
            groups[other] = one
    for index in range(len(parts)):
        if groups[index] == index and bodies[index] == NOBODY:
            bodies[index] = _nearest(parts, leaders, parts[index], BODY_LENGTH_M)
    for index in range(len(parts)):
        bodies[index] = bodies[root_of(groups, index)]
    return bodies


@kernel
def _relabel(labels: Labels, bodies: Indices) -> None:
    for row in range(labels.shape[0]):
        for column in range(labels.shape[1]):
            if labels[row, column] != NOBODY:
                labels[row, column] = bodies[labels[row, column]]
