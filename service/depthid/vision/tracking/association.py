"""Pairs tracks with the bodies of a frame: by place and height, and by embeddings when that leaves doubt."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.optimize import linear_sum_assignment

from depthid.domain.arrays import Floats
from depthid.vision.bodies.body import Body
from depthid.vision.tracking.looks import APPEARANCE_COST, unit
from depthid.vision.tracking.track import MAX_COST, Track

DOUBT = 2.0  # a runner-up this close calls for embeddings
RIVALRY = 8.0  # and this close, for comparing looks afterwards
PARTING_M = 0.7

Describe = Callable[[], dict[int, Floats]]  # embeds the flawless bodies, by label
Costs = list[list[float]]  # by track, then by body


def match(tracks: list[Track], bodies: dict[int, Body], now_s: float, describe: Describe) -> dict[Track, int]:
    """The label of each track's body, at the least cost in all. People who were nearly confused become rivals."""
    if not tracks or not bodies:
        return {}
    labels, candidates = list(bodies), list(bodies.values())
    costs = [track.costs(candidates, now_s) for track in tracks]
    columns = _assign(costs)
    is_in_doubt = False
    for track, rival, margin in _close_calls(tracks, costs, columns):
        track.rivals[rival] = rival.rivals[track] = now_s
        is_in_doubt |= margin < DOUBT and track.usually.appearance is not None and rival.usually.appearance is not None
    if is_in_doubt:
        embeddings = describe()
        for column, label in enumerate(labels):
            if label in embeddings:
                _add_appearance(costs, column, tracks, unit(embeddings[label]))
        columns = _assign(costs)
    matches = {tracks[row]: labels[column] for row, column in columns.items()}
    _follow_people_from_things(matches, bodies)
    return matches


def _follow_people_from_things(matches: dict[Track, int], bodies: dict[int, Body]) -> None:
    """Where a body falls apart into a person and their chair, the track goes with the person, even if further."""
    for track, label in matches.items():
        if track.id is not None and bodies[label].person_likeness < 0.5 * track.body.person_likeness:
            spare = [
                each for each, body in bodies.items() if each not in matches.values() and body.person_likeness > 0.8
            ]
            nearest = min(spare, key=lambda each: track.distance_m(bodies[each]), default=None)
            if nearest is not None and track.distance_m(bodies[nearest]) < PARTING_M:
                matches[track] = nearest


def _assign(costs: Costs) -> dict[int, int]:
    rows, columns = linear_sum_assignment(costs)
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return {row: column for row, column in pairs if costs[row][column] < MAX_COST}


def _close_calls(tracks: list[Track], costs: Costs, columns: dict[int, int]) -> Iterator[tuple[Track, Track, float]]:
    """Each person, another who could take their body in exchange for their own, if any, and what more that costs."""
    people = [row for row, track in enumerate(tracks) if track.id is not None]
    for row in columns.keys() & people:
        for other in people:
            if other != row and costs[other][columns[row]] < MAX_COST:
                margin = costs[other][columns[row]] - costs[row][columns[row]]
                if other in columns:
                    margin += costs[row][columns[other]] - costs[other][columns[other]]
                if margin < RIVALRY:
                    yield tracks[row], tracks[other], margin


def _add_appearance(costs: Costs, column: int, tracks: list[Track], embedding: Floats) -> None:
    """One view counts for half of what a settled impression does. Whoever it resembles most pays nothing."""
    known = {row: track.usually.appearance for row, track in enumerate(tracks) if track.usually.appearance is not None}
    similarities = np.array(list(known.values())) @ embedding
    for row, shortfall in zip(known, (similarities.max() - similarities).tolist(), strict=True):
        costs[row][column] = min(costs[row][column] + APPEARANCE_COST / 2 * shortfall, MAX_COST)
