"""Starts and ends tracks, and decides which of them are people."""

import math

import numpy as np

from depthid.domain.arrays import Floats
from depthid.vision.bodies.measuring import Body
from depthid.vision.grid import Grid
from depthid.vision.options import ObserverOptions
from depthid.vision.tracking.association import Describe, match
from depthid.vision.tracking.mix_ups import mend_mix_ups
from depthid.vision.tracking.personhood import BESIDE_M, PUSHED_M
from depthid.vision.tracking.track import MIN_SOLID_M2, Track

GAP_S = 3.0  # without a frame; by then anyone may have taken anyone's place
HIDDEN_S = 3.0
BLOCKED_S = 600.0  # for someone at rest, while something stands between them and the sensor
BLINK_S = 0.2  # for objects, and for people who walked out of view
MEND_EVERY_S = 0.099
MAX_OBJECTS = 32


class Tracker:
    def __init__(self, options: ObserverOptions, first_track: int) -> None:
        self._options = options
        self._tracks: list[Track] = []
        self._now_s: float | None = None
        self._elapsed_s = 0.0
        self._mended_s = -math.inf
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
        if self._elapsed_s > GAP_S:
            self.clear()
        for track in self._tracks:
            track.lately.fade(self._elapsed_s)
            if track.label is not None or track.resting_s() < 1.0 or now_s - track.seen_s < 0.5:
                track.motion.predict(self._elapsed_s)
        certain = [track for track in self.people if now_s - track.seen_s < 0.5 or track.resting_s() > 1.0]
        return np.array([(t.motion.x, t.motion.y, t.body.top) for t in certain], np.float32).reshape(-1, 3)

    def update(self, bodies: list[Body], grid: Grid, describe: Describe, all_people: bool) -> None:
        """Take the bodies of the frame that `predict` moved on to. With `all_people`, none of them is furniture."""
        assert self._now_s is not None
        now_s = self._now_s
        free = dict(enumerate(bodies))
        # Things that have lain about for a while compete with people, so that nobody's track jumps onto a chair.
        established = [track for track in self._tracks if track.id is not None or track.resting_s() > 0.7]
        fresh = [track for track in self._tracks if track not in established]
        for tracks in (established, fresh):
            matches = match(tracks, free, now_s, describe)
            for track in tracks:
                if track in matches:
                    track.follow(free.pop(matches[track]), matches[track], now_s)
                else:
                    track.label = None
        self._tracks = [track for track in self._tracks if track.label is not None or _may_return(track, grid, now_s)]
        room = MAX_OBJECTS + self._options.max_people - len(self._tracks)
        newcomers = [label for label, body in free.items() if body.solid_m2 >= MIN_SOLID_M2]
        newcomers.sort(key=lambda label: free[label].depth)
        self._tracks += [Track(free[label], label, now_s, self._elapsed_s) for label in newcomers[: max(room, 0)]]
        self._judge(all_people)
        if now_s >= self._mended_s + MEND_EVERY_S:
            self._mended_s = now_s
            mend_mix_ups(self.people, now_s)

    def _judge(self, all_people: bool) -> None:
        in_sight = [track for track in self._tracks if track.label is not None]
        people = [track for track in in_sight if self._is_person(track, in_sight, all_people)]
        for track in in_sight:
            if track not in people:
                track.id = None
        # Those who already have a place keep it against someone barely nearer, or the last place would change hands.
        people.sort(key=lambda track: track.body.depth - 0.3 * (track.id is not None))
        self.over_limit = max(len(people) - self._options.max_people, 0)
        for rank, track in enumerate(people):
            if rank >= self._options.max_people:
                track.id = None
            elif track.id is None:
                self._admit(track)

    def _admit(self, track: Track) -> None:
        # Where one person becomes two, either may be a thing.
        for other in self.people:
            other.personhood.may_have_left |= other.distance_m(track.personhood.origin) < PUSHED_M
            track.personhood.may_be_pushed |= other.distance_m(track.body) < PUSHED_M
        track.id = self.next_track
        self.next_track += 1

    def _is_person(self, track: Track, in_sight: list[Track], all_people: bool) -> bool:
        body = track.body
        if track.id is not None:
            return all_people or not track.personhood.is_refuted(body, track.resting_s(), track.seen_s)
        company_m = min((other.distance_m(body) for other in in_sight if other.id is not None), default=math.inf)
        is_shown = track.personhood.is_shown(body, track.resting_s(), company_m)
        if not all_people:
            return is_shown and body.depth <= self._options.max_range_m
        # Even a given mask has scraps in it.
        largest_m2 = max(other.body.area_m2 for other in in_sight)
        return is_shown or (company_m > BESIDE_M and body.area_m2 >= min(max(largest_m2, 0.08), 0.25))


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
