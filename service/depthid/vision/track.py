"""One thing being followed, and the evidence on whether it is a person."""

import math

import numpy as np

from depthid.domain.arrays import Floats
from depthid.vision.bodies import Body
from depthid.vision.motion import Motion

MAX_SPEED_M_S = 3.0
STILL_M = 0.2  # moving less than this is resting
BELIEVE_S = 0.12  # a head seen for this long makes a person
PROVEN_S = 0.6  # and for this long, one who may then lie down or hide their head for good
WALKED_M = 0.9  # as does something of a person's size that goes this far
FURNITURE_S = 6.0


class Track:
    def __init__(self, body: Body, label: int, now_s: float) -> None:
        self.id: int | None = None  # given once it is a person
        self.label: int | None = label  # of its body in the latest frame; None while out of sight
        self.body = body  # as last seen
        self.seen_s = now_s
        self.motion = Motion(body.x, body.y)
        self.top_m = body.top
        self.appearance: Floats | None = None  # a running mean of unit embeddings
        self._origin = self._rest = body
        self._moved_s = self._head_seen_s = now_s
        self._head_s = 0.0  # recent time with a head in sight, less some of the time without
        self._is_proven = False
        self._may_have_left = False

    def resting_s(self) -> float:
        return self.seen_s - self._moved_s

    def cost(self, body: Body, now_s: float) -> float:
        """Roughly the negative log-likelihood that a body is this one."""
        unseen_s = now_s - self.seen_s
        if math.hypot(body.x - self.body.x, body.y - self.body.y) > 0.6 + MAX_SPEED_M_S * unseen_s:
            return math.inf
        variance = self.motion.variance_m2 + _variance_m2(body)
        place = ((body.x - self.motion.x) ** 2 + (body.y - self.motion.y) ** 2) / (2 * variance)
        rise_m = body.top - self.top_m
        # A top that is out of sight may be any amount higher. Otherwise the tail is heavy, since people sit and fall.
        is_open = not (body if rise_m < 0 else self.body).is_top_seen
        spread_m = 0.5 if is_open else 0.04 + 0.08 * min(unseen_s, 1.0)
        return place + math.log(variance / 0.01) + 0.7 * is_open + 1.3 * math.log1p((rise_m / spread_m) ** 2)

    def follow(self, body: Body, label: int, now_s: float) -> None:
        has_moved = math.dist((body.x, body.y, body.top), (self._rest.x, self._rest.y, self._rest.top)) > STILL_M
        if (has_moved and body.is_top_seen) or math.hypot(body.x - self._rest.x, body.y - self._rest.y) > 3 * STILL_M:
            self._rest, self._moved_s = body, now_s
            # Whoever stays in plain view stays a person. One who moved while out of it may have left a chair behind.
            self._may_have_left |= self.label is None or max(body.cut, self.body.cut) > 0.1
        if body.is_top_seen or body.top > self.top_m:
            self.top_m += (body.top - self.top_m) * min((now_s - self.seen_s) / 0.1, 1.0)
        self.motion.correct(body.x, body.y, _variance_m2(body))
        self.body, self.label, self.seen_s = body, label, now_s

    def remember(self, embedding: Floats) -> None:
        mixed = unit(embedding) if self.appearance is None else 0.8 * self.appearance + 0.2 * unit(embedding)
        self.appearance = unit(mixed)

    def weigh(self, has_head: bool, elapsed_s: float) -> None:
        self._head_s = min(max(self._head_s + (elapsed_s if has_head else -elapsed_s / 2), 0.0), PROVEN_S)
        self._is_proven |= self._head_s >= PROVEN_S
        if self._head_s >= BELIEVE_S and has_head:
            self._head_seen_s, self._may_have_left = self.seen_s, False

    def looks_like_a_person(self) -> bool:
        body = self.body
        walked = math.hypot(body.x - self._origin.x, body.y - self._origin.y) > WALKED_M and self.resting_s() < 0.5
        has_the_size = 1.15 < body.top < 2.1 and 0.1 < body.solid_m2 < 1.0 and body.length < 0.85
        return self._head_s >= BELIEVE_S or (walked and has_the_size)

    def is_furniture(self) -> bool:
        """Whether something taken for a person has turned out to be a thing that they moved or left."""
        if min(self.resting_s(), self.seen_s - self._head_seen_s) < FURNITURE_S:
            return False
        is_lying = self.body.length > 1.1 and self.top_m < 1.0
        is_standing = self.top_m > 1.25
        if self._is_proven:
            return self._may_have_left and not (is_lying or is_standing)
        return not is_lying and (self.body.is_top_seen or not is_standing)


def unit(vector: Floats) -> Floats:
    return vector / np.float32(math.sqrt(vector @ vector) + 1e-9)


def _variance_m2(body: Body) -> float:
    """Of a body's position: what is out of sight shifts the centre of the rest."""
    return (0.06 + min((body.cut + body.hidden) / body.outline, 0.5) * 0.25) ** 2
