"""One thing being followed: where it is, and how it looks."""

import math

from depthid.domain.arrays import Floats
from depthid.domain.observation import Posture
from depthid.vision.bodies.body import MIN_SOLID_M2, Body
from depthid.vision.bodies.grouping import UPRIGHT_M
from depthid.vision.tracking.bearing import Bearing
from depthid.vision.tracking.looks import Looks, height_cost
from depthid.vision.tracking.motion import Motion
from depthid.vision.tracking.personhood import Pace, Personhood

MAX_COST = 13.0  # no match
HIDDEN_COST = 2.0  # a track that was in sight a moment ago has the better claim
MAX_SPEED_M_S = 3.0
MAX_EVIDENCE_S = 0.25  # one frame after a long gap is still only one frame
STILL_M = 0.2  # moving less than this is resting
WALKED_M = 0.5
THING_COST = 4.0  # for a person to become a thing, or a thing a person
LEAP_M = 0.5  # further than this at once, a track does not pass to a thing


class Track:
    def __init__(self, body: Body, label: int, now_s: float, elapsed_s: float) -> None:
        self.id: int | None = None  # given once it is a person
        self.label: int | None = label  # of its body in the latest frame; None while out of sight
        self.body = body  # as last seen
        self.began_s = self.seen_s = now_s
        self.motion = Motion(body.x, body.y)
        self.top_m = body.top
        self.usually, self.lately = Looks(memory_s=20.0), Looks(memory_s=0.4)
        self.rivals: dict[Track, float] = {}  # people that this one may have been taken for, and when
        self.is_suspect = False  # looks more like a rival, so its usual looks must not learn from it
        self._is_top_known = body.has_head
        self._origin = self._rest = body
        self._moved_s = now_s
        self.is_walking_out = False  # of the picture, between two frames that are far apart
        self.personhood, self.bearing = Personhood(now_s), Bearing()
        self.is_supported = True  # or else what it is on does not look like a person, and it counts as out of sight
        self._weigh(elapsed_s)

    @property
    def is_down(self) -> bool:
        return self.bearing.posture in (Posture.LYING, Posture.ON_FLOOR)

    def strayed_m(self) -> float:
        return self.distance_m(self._origin)

    def resting_s(self) -> float:
        return self.seen_s - self._moved_s

    def distance_m(self, body: Body) -> float:
        return math.hypot(body.x - self.body.x, body.y - self.body.y)

    def costs(self, bodies: list[Body], now_s: float) -> list[float]:
        """For each body, roughly the negative log-likelihood that it is this one, up to MAX_COST."""
        unseen_s, x, y, own_variance = now_s - self.seen_s, self.motion.x, self.motion.y, self.motion.variance_m2
        is_hidden, reach_m = self.label is None, 0.6 + MAX_SPEED_M_S * unseen_s
        costs, last_x, last_y = [MAX_COST] * len(bodies), self.body.x, self.body.y
        for index, body in enumerate(bodies):
            if math.hypot(body.x - last_x, body.y - last_y) <= reach_m and self._could_become(body):
                variance = own_variance + _variance_m2(body) + self._toppling_m2(body)
                place = ((body.x - x) ** 2 + (body.y - y) ** 2) / (2 * variance) + math.log(variance / 0.01)
                kind = THING_COST * (1 - body.person_likeness if self.id is not None else body.person_likeness)
                costs[index] = min(place + kind + self._height_cost(body, unseen_s) + HIDDEN_COST * is_hidden, MAX_COST)
                if costs[index] == MAX_COST and not is_hidden and unseen_s < MAX_EVIDENCE_S and self._fills(body):
                    costs[index] -= 0.1
        return costs

    def _fills(self, body: Body) -> bool:
        """The place of someone who bends can leap between their head and their back, while their outline stays."""
        was = self.body
        shifts = (abs(new - old) for new, old in zip(body[:4], was[:4], strict=True))
        size = max(was.last_row - was.first_row, was.last_column - was.first_column)
        is_alike = min(body.person_likeness, was.person_likeness) > 0.8 and abs(body.depth - was.depth) < 0.2
        return is_alike and max(shifts) < 0.1 * size

    def _could_become(self, body: Body) -> bool:
        if self.is_walking_out:
            # Whoever is a stride back along the way that they came is the next in the file.
            onwards = (body.x - self.body.x) * self.motion.vx + (body.y - self.body.y) * self.motion.vy
            if onwards < -LEAP_M * self.motion.speed_m_s:
                return False
        # Only a fall takes so much height at once, and one that was not seen to begin must be plain.
        is_drop = self.id is not None and body.top < self.top_m - 0.7 and body.is_top_seen and body.top < 1
        if is_drop and (self.label is None or self.body.is_cut) and body.person_likeness < 0.97:
            return False
        if self.id is not None and body.person_likeness < 0.2:
            # Someone who is down, or goes down behind furniture, may show too little to be told from a thing.
            is_near = self.distance_m(body) < LEAP_M and abs(body.top - self.body.top) < 0.7
            return is_near and (self.label is not None or (self.is_down and body.solid_m2 >= MIN_SOLID_M2))
        return self.label is not None or body.solid_m2 >= MIN_SOLID_M2

    def _toppling_m2(self, body: Body) -> float:
        """Someone who falls moves across the floor by a good share of the height that they lose."""
        drop_m = self.top_m - body.top
        is_falling = drop_m > 0.35 and body.is_down and body.person_likeness > 0.3
        return (0.4 * drop_m) ** 2 if is_falling else 0.0

    def _height_cost(self, body: Body, unseen_s: float) -> float:
        rise_m = body.top - self.top_m
        if body.has_head and self._is_top_known:
            stays_up = body.standing > 0.5 and self.body.standing > 0.5 and min(body.top, self.top_m) > UPRIGHT_M
            return min(height_cost(rise_m, 0.03 + 0.02 * min(unseen_s / 0.25, 1.0)), MAX_COST if stays_up else 5.0)
        # Where there is no head, the real top may be any amount higher.
        is_open = not body.has_head if rise_m < 0 else not self._is_top_known
        return 1.0 + height_cost(rise_m, 0.6 if is_open else 0.08)

    def follow(self, body: Body, label: int, now_s: float) -> None:
        has_moved = math.dist((body.x, body.y, body.top), (self._rest.x, self._rest.y, self._rest.top)) > STILL_M
        if (has_moved and body.is_top_seen) or math.hypot(body.x - self._rest.x, body.y - self._rest.y) > 3 * STILL_M:
            self._rest, self._moved_s = body, now_s
        elapsed_s = now_s - self.seen_s
        self._follow_top(body, min(elapsed_s, MAX_EVIDENCE_S))
        self.motion.correct(body.x, body.y, _variance_m2(body))
        self.body, self.label, self.seen_s = body, label, now_s
        self._weigh(elapsed_s)

    def _weigh(self, elapsed_s: float) -> None:
        self.bearing.weigh(self.body, elapsed_s)
        resting_s = self.resting_s()
        is_walking = resting_s < 0.5 and self.strayed_m() > WALKED_M
        pace = Pace.WALKING if is_walking else Pace.RESTING if resting_s > 1.0 else Pace.STIRRING
        self.personhood.weigh(self.body, self.bearing.posture, pace, min(elapsed_s, MAX_EVIDENCE_S), self.seen_s)

    def _follow_top(self, body: Body, elapsed_s: float) -> None:
        if body.has_head and body.is_top_seen:
            self.top_m += (body.top - self.top_m) * (min(elapsed_s / 0.15, 1.0) if self._is_top_known else 1.0)
            self._is_top_known = True
            self.lately.add_height(body.top, elapsed_s)
            if not self.is_suspect:
                self.usually.fade(elapsed_s)
                self.usually.add_height(body.top, elapsed_s)
        elif not self._is_top_known or (body.is_top_seen and body.hidden + body.cut < 0.1 * body.outline):
            self.top_m += (body.top - self.top_m) * min(elapsed_s / 0.3, 1.0)

    def remember(self, embedding: Floats) -> None:
        self.lately.add_embedding(embedding)
        if not self.is_suspect:
            self.usually.add_embedding(embedding)


def _variance_m2(body: Body) -> float:
    """Of a body's position: what is out of sight shifts the centre of the rest."""
    return (0.06 + min((body.cut + body.hidden) / body.outline, 0.5) * 0.25) ** 2
