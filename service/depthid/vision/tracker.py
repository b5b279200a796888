"""Gives each body the track that it had before, and decides which tracks are people."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import linear_sum_assignment

from depthid.domain.arrays import Floats
from depthid.vision.bodies import Body
from depthid.vision.grid import Grid
from depthid.vision.options import ObserverOptions
from depthid.vision.track import Track, unit

MAX_COST = 13.0
HIDDEN_COST = 2.0  # a track that was in sight a moment ago has the better claim
DOUBT = 2.0  # a runner-up this close calls for embeddings
APPEARANCE_COST = 8.0  # for each unit of cosine distance
HIDDEN_S = 3.0
BLOCKED_S = 600.0  # for someone at rest, while something stands between them and the sensor
BLINK_S = 0.2  # for objects, and for people who walked out of view
MIN_SOLID_M2 = 0.015  # of a body that starts or revives a track
MAX_OBJECTS = 32

Describe = Callable[[], dict[int, Floats]]  # embeds the flawless bodies, by label


class Tracker:
    def __init__(self, options: ObserverOptions, first_track: int) -> None:
        self._options = options
        self._tracks: list[Track] = []
        self._now_s: float | None = None
        self._elapsed_s = 0.0
        self.next_track = first_track
        self.over_limit = 0

    @property
    def people(self) -> list[Track]:
        return [track for track in self._tracks if track.id is not None]

    def clear(self) -> None:
        self._tracks = []

    def predict(self, now_s: float) -> Floats:
        """Move on to a frame's time. Returns (N, 3): x, y and top of the people whose place is fairly certain."""
        self._elapsed_s = 0.0 if self._now_s is None else max(now_s - self._now_s, 0.0)
        self._now_s = now_s
        if self._elapsed_s > HIDDEN_S:
            self._tracks = [track for track in self._tracks if track.resting_s() > 1.0]
        for track in self._tracks:
            if track.label is not None or track.resting_s() < 1.0 or now_s - track.seen_s < 0.5:
                track.motion.predict(self._elapsed_s)
        certain = [track for track in self.people if now_s - track.seen_s < 0.5 or track.resting_s() > 1.0]
        return np.array([(t.motion.x, t.motion.y, t.top_m) for t in certain], np.float32).reshape(-1, 3)

    def update(self, bodies: list[Body], grid: Grid, describe: Describe, all_people: bool) -> None:
        """Take the bodies of the frame that `predict` moved on to. With `all_people`, none of them is furniture."""
        assert self._now_s is not None
        now_s = self._now_s
        free = dict(enumerate(bodies))
        # Things that have lain about for a while compete with people, so that nobody's track jumps onto a chair.
        established = [track for track in self._tracks if track.id is not None or track.resting_s() > 0.7]
        fresh = [track for track in self._tracks if track not in established]
        for tracks in (established, fresh):
            matches = _match(tracks, free, now_s, describe)
            for track in tracks:
                if track in matches:
                    track.follow(free.pop(matches[track]), matches[track], now_s)
                else:
                    track.label = None
        self._tracks = [track for track in self._tracks if track.label is not None or _may_return(track, grid, now_s)]
        room = MAX_OBJECTS + self._options.max_people - len(self._tracks)
        newcomers = sorted(
            (label for label in free if free[label].solid_m2 >= MIN_SOLID_M2), key=lambda n: free[n].depth
        )
        self._tracks += [Track(free[label], label, now_s) for label in newcomers[: max(room, 0)]]
        self._judge(all_people)

    def _judge(self, all_people: bool) -> None:
        in_sight = [track for track in self._tracks if track.label is not None]
        people = []
        for track in in_sight:
            body = track.body
            track.weigh(body.head_likeness > 0.5 and body.top > 0.6, min(self._elapsed_s, 0.25))
            if all_people:
                largest_m2 = max(other.body.area_m2 for other in in_sight)
                is_person = track.id or body.area_m2 >= min(max(largest_m2, 0.08), 0.25) or track.looks_like_a_person()
            elif track.id is None:
                is_person = body.depth <= self._options.max_range_m and track.looks_like_a_person()
            else:
                is_person = not track.is_furniture()
            if is_person:
                people.append(track)
            else:
                track.id = None
        # Those who already have a place keep it against someone barely nearer, or the last place would change hands.
        people.sort(key=lambda track: track.body.depth - 0.3 * (track.id is not None))
        self.over_limit = max(len(people) - self._options.max_people, 0)
        for rank, track in enumerate(people):
            if rank >= self._options.max_people:
                track.id = None
            elif track.id is None:
                track.id = self.next_track
                self.next_track += 1


def _match(tracks: list[Track], bodies: dict[int, Body], now_s: float, describe: Describe) -> dict[Track, int]:
    """The label of each track's body, at the least cost in all."""
    if not tracks or not bodies:
        return {}
    labels = list(bodies)
    costs = np.array([[_cost(track, body, now_s) for body in bodies.values()] for track in tracks])
    pairs = _assign(costs)
    if any(_is_in_doubt(tracks, costs, pairs, row, column) for row, column in pairs):
        embeddings = describe()
        for column, label in enumerate(labels):
            rows = [row for row, track in enumerate(tracks) if track.appearance is not None and label in embeddings]
            if rows:
                distances = 1 - np.array([tracks[row].appearance for row in rows]) @ unit(embeddings[label])
                costs[rows, column] += APPEARANCE_COST * (distances - distances.min())
        pairs = _assign(costs)
    return {tracks[row]: labels[column] for row, column in pairs}


def _cost(track: Track, body: Body, now_s: float) -> float:
    if track.label is not None:
        return min(track.cost(body, now_s), MAX_COST)
    return min(track.cost(body, now_s) + HIDDEN_COST, MAX_COST) if body.solid_m2 >= MIN_SOLID_M2 else MAX_COST


def _assign(costs: np.ndarray) -> list[tuple[int, int]]:
    rows, columns = linear_sum_assignment(np.minimum(costs, MAX_COST))
    return [pair for pair in zip(rows.tolist(), columns.tolist(), strict=True) if costs[pair] < MAX_COST]


def _is_in_doubt(tracks: list[Track], costs: np.ndarray, pairs: list[tuple[int, int]], row: int, column: int) -> bool:
    """Whether another person could take this pair's body for little more, in exchange for their own if they have one."""
    if tracks[row].appearance is None:
        return False
    own = dict(pairs)
    for other, track in enumerate(tracks):
        if other != row and track.appearance is not None and costs[other, column] < MAX_COST:
            exchange = costs[row, own[other]] - costs[other, own[other]] if other in own else 0.0
            if costs[other, column] - costs[row, column] + exchange < DOUBT:
                return True
    return False


def _may_return(track: Track, grid: Grid, now_s: float) -> bool:
    unseen_s = now_s - track.seen_s
    if unseen_s < BLINK_S:
        return True
    if track.id is None:
        return False
    spots = [grid.project((track.motion.x, track.motion.y, track.top_m * share)) for share in (0.9, 0.6)]
    in_view = [spot for spot in spots if spot is not None]
    is_blocked = any(0 < grid.view.depth_m[row, column] < depth - 0.4 for row, column, depth in in_view)
    was_leaving = track.body.cut > (0.2 * track.body.outline if in_view else 0.1)
    if was_leaving and not is_blocked:
        return False
    return unseen_s < (BLOCKED_S if is_blocked and track.resting_s() > 1.0 else HIDDEN_S)
