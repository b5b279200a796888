"""Puts parts together into bodies: chooses one leading part for each, and hands out the rest."""

import math

import numpy as np
from numpy.typing import NDArray

from depthid.domain.arrays import Floats, Mask
from depthid.vision.grid import NOBODY, Labels, Records, View
from depthid.vision.kernel import kernel
from depthid.vision.parts import TRUNK_M, find_parts, judge_crowns, root_of

MIN_LEADER_M2 = 0.012
HEADS_APART_M = 0.28  # two heads are never closer, across the floor
STRANGERS_APART_M = 0.43  # and closer than this, one is more likely a shoulder, unless two people are expected
LIMB_M = 0.65  # a loose piece may belong to a head this far away
HAND_M = 0.9  # or, if it is small, this far
BODY_LENGTH_M = 1.9


def find_bodies(view: View, mask: Mask, expected_m: Floats) -> tuple[Labels, int]:
    """Label the bodies in a mask from 0, and count them. A body may yet turn out to be furniture.

    `expected_m` is (N, 3): x, y and top of the people being followed, who then stay apart even with no head in sight.
    """
    labels, parts, contacts = find_parts(view, mask)
    leaders = _choose_leaders(parts, judge_crowns(view, mask, labels, parts)[:, 3] > 0.5, contacts, expected_m)
    _relabel(labels, _hand_out(parts, contacts, leaders))
    return labels, len(leaders)


@kernel
def _distance_m(part: np.void, x: float, y: float) -> float:
    return math.sqrt((part["crown_x"] - x) ** 2 + (part["crown_y"] - y) ** 2)


@kernel
def _loose_reach_m(part: np.void) -> float:
    return HAND_M if part["area_m2"] < 0.1 else LIMB_M


@kernel
def _choose_leaders(
    parts: Records, is_head: Mask, contacts: NDArray[np.int16], expected_m: Floats
) -> NDArray[np.int16]:
    """First the heads, then the tops of expected people, then whatever is out of reach of all those."""
    order = _eligible_from_the_top(parts)
    leaders = np.empty(len(order), np.int16)
    count = 0
    for index in order:
        if is_head[index] and _is_clear(parts, leaders[:count], parts[index], STRANGERS_APART_M):
            leaders[count] = index
            count += 1
    is_led = _have_leaders(parts, leaders[:count], expected_m)
    for person in range(len(expected_m)):
        index = NOBODY if is_led[person] else _top_of(parts, is_head, order, leaders[:count], expected_m[person])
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
def _eligible_from_the_top(parts: Records) -> NDArray[np.int16]:
    order = np.empty(len(parts), np.int16)
    count = 0
    for index in range(len(parts)):
        if parts[index]["thick"] and parts[index]["area_m2"] >= MIN_LEADER_M2:
            place = count
            while place > 0 and parts[order[place - 1]]["crown_z"] < parts[index]["crown_z"]:
                order[place] = order[place - 1]
                place -= 1
            order[place] = index
            count += 1
    return order[:count]


@kernel
def _is_clear(parts: Records, leaders: NDArray[np.int16], part: np.void, apart_m: float) -> bool:
    for leader in leaders:  # noqa: SIM110 (numba has no generator expressions)
        if _distance_m(parts[leader], part["crown_x"], part["crown_y"]) < apart_m:
            return False
    return True


@kernel
def _have_leaders(parts: Records, leaders: NDArray[np.int16], expected_m: Floats) -> Mask:
    """Each leader accounts for the nearest expected person who could reach it, as by bending over."""
    is_led = np.zeros(len(expected_m), np.bool_)
    for leader in leaders:
        nearest, within_m = NOBODY, LIMB_M
        for person in range(len(expected_m)):
            distance = _distance_m(parts[leader], expected_m[person, 0], expected_m[person, 1])
            distance += abs(parts[leader]["crown_z"] - expected_m[person, 2]) / 2
            if distance < within_m:
                nearest, within_m = person, distance
        if nearest != NOBODY:
            is_led[nearest] = True
    return is_led


@kernel
def _top_of(
    parts: Records, is_head: Mask, order: NDArray[np.int16], leaders: NDArray[np.int16], person_m: Floats
) -> int:
    """The part that should lead an expected person, or NOBODY if nothing fits."""
    x, y, top = person_m[0], person_m[1], person_m[2]
    # The highest point of someone lying may be anywhere along them.
    radius = 0.35 if top > 0.9 else 0.9
    for index in order:
        part = parts[index]
        if _distance_m(part, x, y) < radius and -0.45 < part["crown_z"] - top < 0.15:
            for leader in leaders:
                if leader == index:
                    return NOBODY
            if _is_clear(parts, leaders, part, HEADS_APART_M if is_head[index] else STRANGERS_APART_M):
                return int(index)
    return NOBODY


@kernel
def _is_within_reach(parts: Records, surfaces: NDArray[np.int16], leaders: NDArray[np.int16], index: int) -> bool:
    part = parts[index]
    for leader in leaders:
        top = parts[leader]["crown_z"]
        reach = _loose_reach_m(part)
        if root_of(surfaces, leader) == root_of(surfaces, index):
            # The lower the top, the further the body can stretch along the floor.
            reach = math.sqrt(max(BODY_LENGTH_M**2 - top * top, max(reach, 0.75) ** 2))
        towers = (
            part["crown_z"] > max(top + 0.1, 1.85) and part["area_m2"] > 0.3
        )  # a door or a cupboard, not a raised arm
        if leader == index or (_distance_m(parts[leader], part["x"], part["y"]) < reach and not towers):
            return True
    return False


@kernel
def _nearest(parts: Records, leaders: NDArray[np.int16], part: np.void, within_m: float) -> int:
    nearest = NOBODY
    for body in range(len(leaders)):
        leader = parts[leaders[body]]
        distance = _distance_m(leader, part["x"], part["y"])
        if distance < within_m and part["crown_z"] < leader["crown_z"] + 0.7:
            nearest, within_m = body, distance
    return nearest


@kernel
def _hand_out(parts: Records, contacts: NDArray[np.int16], leaders: NDArray[np.int16]) -> NDArray[np.int16]:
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
            bodies[index] = _nearest(parts, leaders, parts[index], _loose_reach_m(parts[index]))
    for index in range(len(parts)):
        bodies[index] = bodies[root_of(groups, index)]
    return bodies


@kernel
def _relabel(labels: Labels, bodies: NDArray[np.int16]) -> None:
    for row in range(labels.shape[0]):
        for column in range(labels.shape[1]):
            if labels[row, column] != NOBODY:
                labels[row, column] = bodies[labels[row, column]]
