"""Starts and ends tracks, and decides which of them are people."""

import math

import numpy as np

from depthid.domain.arrays import Floats
from depthid.domain.observation import Posture
from depthid.vision.bodies.body import MIN_SOLID_M2, Body
from depthid.vision.grid import Grid
from depthid.vision.options import ObserverOptions
from depthid.vision.tracking.association import Describe, match
from depthid.vision.tracking.mix_ups import mend_mix_ups
from depthid.vision.tracking.personhood import ARMS_LENGTH_M, BESIDE_M, UNPROVEN
from depthid.vision.tracking.track import Track

GAP_S = 3.0  # without a frame; by then anyone may have taken anyone's place
HIDDEN_S = 2.47
SLIVER_S = 0.35
DOUBTED_S = 1.97  # on a thing, after it has stopped being reported
BLOCKED_S = 600.0  # for someone at rest, while something stands between them and the sensor
BLINK_S = 0.21  # for objects, and for people who walked out of view
LINGERING_M_S = 0.4  # someone who drifts out of view so slowly may be back in a moment
SLOW_FRAME_S = 0.45  # time enough for one person to leave and the next to take their place
MEND_EVERY_S = 0.099
MAX_OBJECTS = 32
FALL_S, FALL_M = 0.6, 1.5  # between where someone was lost and where they turn up lying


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

    @property
    def in_sight(self) -> list[Track]:
        return [track for track in self._tracks if track.label is not None]

    @property
    def is_idle(self) -> bool:
        return not self._tracks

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
        if not bodies and not self._tracks:
            self.over_limit = 0
            return
        now_s = self._now_s
        free = dict(enumerate(bodies))
        for track in self._tracks:
            track.is_walking_out = self._elapsed_s > SLOW_FRAME_S and _is_walking_out(track, grid)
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
        people = self.people
        self._tracks = [t for t in self._tracks if t.label is not None or self._may_return(t, grid, people, now_s)]
        room = MAX_OBJECTS + self._options.max_people - len(self._tracks)
        newcomers = [label for label, body in free.items() if body.solid_m2 >= MIN_SOLID_M2]
        newcomers.sort(key=lambda label: free[label].depth)
        self._tracks += [Track(free[label], label, now_s, self._elapsed_s) for label in newcomers[: max(room, 0)]]
        self._find_the_fallen(people)
        self._judge(all_people)
        if now_s >= self._mended_s + MEND_EVERY_S:
            self._mended_s = now_s
            mend_mix_ups(self.people, now_s)

    def _find_the_fallen(self, people: list[Track]) -> None:
        """A fall can outrun a track. Someone who turns up lying where another just vanished gets their track."""
        for lost in people:
            if lost.label is not None or lost not in self._tracks:
                continue
            for track in self.in_sight:
                is_down = track.id is None and track.is_down and track.resting_s() > 0.4
                is_there = abs(track.began_s - lost.seen_s) < FALL_S and lost.distance_m(track.body) < FALL_M
                if is_down and is_there and track.body.person_likeness > UNPROVEN.likeness and track.label is not None:
                    self._tracks.remove(track)
                    lost.follow(track.body, track.label, track.seen_s)
                    lost.motion, lost.bearing, lost.top_m = track.motion, track.bearing, track.top_m
                    break

    def _judge(self, all_people: bool) -> None:
        in_sight = self.in_sight
        for track in in_sight:
            if all_people:
                track.personhood.supported_s = track.seen_s
            overdue_s = track.personhood.overdue_s(track.seen_s)
            track.is_supported = overdue_s <= 0
            track.id = track.id if overdue_s < DOUBTED_S else None
        people = [track for track in in_sight if track.id is not None]
        # The likeliest go first, since the rest may be parts of them.
        others = [track for track in in_sight if track.id is None]
        for track in sorted(others, key=lambda track: -track.body.person_likeness * track.body.area_m2):
            if self._is_newcomer(track, people, all_people):
                people.append(track)
        # Those who already have a place keep it against someone barely nearer, or the last place would change hands.
        people.sort(key=lambda track: track.body.depth - 0.3 * (track.id is not None))
        self.over_limit = max(len(people) - self._options.max_people, 0)
        for rank, track in enumerate(people):
            if rank >= self._options.max_people:
                track.id = None
            elif track.id is None:
                track.id = self.next_track
                self.next_track += 1

    def _is_newcomer(self, track: Track, people: list[Track], all_people: bool) -> bool:
        body = track.body
        company_m = min((other.distance_m(body) for other in people), default=math.inf)
        is_shown = track.personhood.is_shown(body, company_m)
        if not all_people:
            return is_shown and body.depth <= self._options.max_range_m
        # Even a given mask has scraps in it.
        largest_m2 = max(other.body.area_m2 for other in self.in_sight)
        is_apart = company_m > (BESIDE_M if body.has_head else ARMS_LENGTH_M)
        return is_shown or (is_apart and body.area_m2 >= min(max(largest_m2, 0.08), 0.25))

    def _may_return(self, track: Track, grid: Grid, people: list[Track], now_s: float) -> bool:
        if now_s - track.seen_s < BLINK_S:
            return True
        if track.id is None:
            return False
        spots = [grid.project((track.motion.x, track.motion.y, track.top_m * share)) for share in (0.9, 0.6)]
        in_view = [spot for spot in spots if spot is not None]
        blocked = [(row, column) for row, column, depth in in_view if 0 < grid.view.depth_m[row, column] < depth - 0.4]
        body = track.body
        was_leaving = body.cut > 0.2 * body.outline if in_view else body.cut > 0.1 or body.hidden < 0.1 * body.outline
        if was_leaving and track.motion.speed_m_s > LINGERING_M_S and not blocked and not track.is_down:
            return False
        # Someone who stood, and is now behind anything but a person, has most likely shut a door.
        is_behind_someone = any(
            other.body.spans(*cell) for other in people if other.label is not None for cell in blocked
        )
        is_waiting = is_behind_someone or (blocked and track.bearing.posture is not Posture.STANDING)
        if is_waiting and track.resting_s() > 1.0 and track.is_supported:
            return now_s - track.seen_s < BLOCKED_S
        # Someone who passes behind a thing shows for a moment, on either side, too little to look like a person.
        known_s = track.personhood.supported_s + SLIVER_S * body.is_occluded
        absent_s = now_s - (track.seen_s if track.is_down else known_s)
        # Whoever is behind someone now can show no sooner than the next frame.
        return absent_s < HIDDEN_S + self._elapsed_s * is_behind_someone


def _is_walking_out(track: Track, grid: Grid) -> bool:
    motion = track.motion
    return motion.speed_m_s > LINGERING_M_S and grid.project((motion.x, motion.y, 0.75 * track.top_m)) is None
