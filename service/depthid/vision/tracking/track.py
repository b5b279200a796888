"""One thing being followed: where it is, and how it looks."""

import math

from depthid.domain.arrays import Floats
from depthid.vision.bodies.measuring import Body
from depthid.vision.tracking.looks import Looks, height_cost
from depthid.vision.tracking.motion import Motion
from depthid.vision.tracking.personhood import Personhood, could_be_lying

MAX_COST = 13.0  # no match
HIDDEN_COST = 2.0  # a track that was in sight a moment ago has the better claim
MIN_SOLID_M2 = 0.015  # of a body that starts or revives a track
MAX_SPEED_M_S = 3.0
MAX_EVIDENCE_S = 0.25  # one frame after a long gap is still only one frame
STILL_M = 0.2  # moving less than this is resting


class Track:
    def __init__(self, body: Body, label: int, now_s: float, elapsed_s: float) -> None:
        self.id: int | None = None  # given once it is a person
        self.label: int | None = label  # of its body in the latest frame; None while out of sight
        self.body = body  # as last seen
        self.seen_s = now_s
        self.motion = Motion(body.x, body.y)
        self.top_m = body.top
        self.usually, self.lately = Looks(memory_s=20.0), Looks(memory_s=0.4)
        self.rivals: dict[Track, float] = {}  # people that this one may have been taken for, and when
        self.is_suspect = False  # looks more like a rival, so its usual looks must not learn from it
        self._is_top_known = body.has_head
        self.personhood = Personhood(body, now_s)
        self.personhood.weigh(body, min(elapsed_s, MAX_EVIDENCE_S), now_s)
        self._rest, self._moved_s = body, now_s

    def resting_s(self) -> float:
        return self.seen_s - self._moved_s

    def distance_m(self, body: Body) -> float:
        return math.hypot(body.x - self.body.x, body.y - self.body.y)

    def costs(self, bodies: list[Body], now_s: float) -> list[float]:
        """For each body, roughly the negative log-likelihood that it is this one, up to MAX_COST."""
        unseen_s, x, y, own_variance = now_s - self.seen_s, self.motion.x, self.motion.y, self.motion.variance_m2
        is_hidden, reach_m = self.label is None, 0.6 + MAX_SPEED_M_S * unseen_s
        costs = [MAX_COST] * len(bodies)
        for index, body in enumerate(bodies):
            if self.distance_m(body) <= reach_m and self._could_become(body):
                variance = own_variance + _variance_m2(body) + self._toppling_m2(body)
                place = ((body.x - x) ** 2 + (body.y - y) ** 2) / (2 * variance) + math.log(variance / 0.01)
                costs[index] = min(place + self._height_cost(body, unseen_s) + HIDDEN_COST * is_hidden, MAX_COST)
        return costs

    def _could_become(self, body: Body) -> bool:
        """Only a fall takes so much height at once. Any other low thing in plain view is a scrap of the room."""
        is_whole = body.cut + body.hidden < 0.1 * body.outline
        if body.top < self.body.top - 0.7 and is_whole and not could_be_lying(body):
            return False
        return self.label is not None or body.solid_m2 >= MIN_SOLID_M2

    def _toppling_m2(self, body: Body) -> float:
        """Someone who falls moves across the floor by a good share of the height that they lose."""
        drop_m = self.top_m - body.top
        is_falling = drop_m > 0.35 and self.label is not None and body.is_top_seen and body.length > 0.9
        return (0.4 * drop_m) ** 2 if is_falling else 0.0

    def _height_cost(self, body: Body, unseen_s: float) -> float:
        rise_m = body.top - self.top_m
        if body.has_head and self._is_top_known:
            return height_cost(rise_m, 0.03 + 0.02 * min(unseen_s / 0.25, 1.0))
        # Where there is no head, the real top may be any amount higher.
        is_open = not body.has_head if rise_m < 0 else not self._is_top_known
        return 1.0 + height_cost(rise_m, 0.6 if is_open else 0.08)

    def follow(self, body: Body, label: int, now_s: float) -> None:
        has_moved = math.dist((body.x, body.y, body.top), (self._rest.x, self._rest.y, self._rest.top)) > STILL_M
        if (has_moved and body.is_top_seen) or math.hypot(body.x - self._rest.x, body.y - self._rest.y) > 3 * STILL_M:
            self._rest, self._moved_s = body, now_s
            # Whoever stays in plain view stays a person. One who moved while out of it may have left a chair behind.
            self.personhood.may_have_left |= self.label is None or max(body.cut, self.body.cut) > 0.1
        elapsed_s = min(now_s - self.seen_s, MAX_EVIDENCE_S)
        self._follow_top(body, elapsed_s)
        self.personhood.weigh(body, elapsed_s, now_s)
        self.motion.correct(body.x, body.y, _variance_m2(body))
        self.body, self.label, self.seen_s = body, label, now_s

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
