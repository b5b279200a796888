"""The evidence on whether something that is being followed is a person."""

import math

from depthid.vision.bodies.grouping import UPRIGHT_M
from depthid.vision.bodies.measuring import Body

BELIEVE_S = 0.12  # a plain head seen for this long makes a person
BELIEVE_BESIDE_S = 0.4  # longer right beside someone, whose fists or shoulder it may be
PROVEN_S = 0.6  # and this long, with some movement, one who may then lie down or hide their head for good
STIRRED_M = 0.12
DOUBT_S = 30.0  # a head that never stirs must be beyond doubt by then, since some lamps look like one
BEYOND_DOUBT = 0.9
WALKED_M = 0.9  # something of a person's size that goes this far on its own needs no head
FURNITURE_S = 6.0  # at rest and with no head
AT_THE_EDGE_S = 1.0  # the same for something low, where the person could walk out of view
BESIDE_M = 0.45
PUSHED_M = 1.0  # something this close to a person may be moved by them


class Personhood:
    def __init__(self, body: Body, now_s: float) -> None:
        self.origin = body
        self.may_have_left = False  # the person may have slipped away, leaving the track on a chair
        self.may_be_pushed = False  # it first passed for a person beside another
        self._head_s = 0.0  # recent time with a head in sight, less some of the time without
        self._head_seen_s = now_s
        self._mean_likeness = 1.0
        self._first_head_m: tuple[float, float, float] | None = None
        self._is_proven = False

    def weigh(self, body: Body, elapsed_s: float, now_s: float) -> None:
        gain = 1.0 if body.head_likeness > 0.9 else 0.4 if body.has_head else -0.5
        self._head_s = min(max(self._head_s + gain * elapsed_s, 0.0), PROVEN_S)
        if body.has_head and self._head_s >= BELIEVE_S:
            self._head_seen_s, self.may_have_left = now_s, False
        if body.is_top_seen:
            self._mean_likeness += (body.head_likeness - self._mean_likeness) * elapsed_s / (DOUBT_S / 3)
        if body.has_head:
            head_m = (body.head_x, body.head_y, body.top)
            self._first_head_m = self._first_head_m or head_m
            has_stirred = math.dist(head_m, self._first_head_m) > STIRRED_M
            self._is_proven |= has_stirred and self._head_s >= PROVEN_S

    def is_shown(self, body: Body, resting_s: float, company_m: float) -> bool:
        """Whether to start counting it as a person. `company_m` is the distance to the nearest who already is one."""
        if body.solid_m2 < (0.1 if body.is_cut else 0.03):
            return False
        walked = math.hypot(body.x - self.origin.x, body.y - self.origin.y) > WALKED_M and resting_s < 0.5
        has_the_size = 1.15 < body.top < 2.1 and 0.1 < body.solid_m2 < 1.0 and body.length < 0.85
        needed_s = BELIEVE_BESIDE_S if company_m < BESIDE_M else BELIEVE_S
        return self._head_s >= needed_s or (walked and has_the_size and company_m > PUSHED_M)

    def is_refuted(self, body: Body, resting_s: float, now_s: float) -> bool:
        """Whether something taken for a person has turned out to be a thing."""
        if could_be_lying(body) or (body.top > 1.0 and not body.is_top_seen):
            return False
        patience_s = AT_THE_EDGE_S if self.may_have_left and body.cut > 0.1 and body.top < 1.0 else FURNITURE_S
        is_headless = min(resting_s, now_s - self._head_seen_s) >= patience_s
        if self._is_proven:
            return is_headless and (self.may_have_left or (self.may_be_pushed and body.top > UPRIGHT_M))
        return is_headless or (resting_s > DOUBT_S and self._mean_likeness < BEYOND_DOUBT)


def could_be_lying(body: Body) -> bool:
    """Long and low, on the floor or a bed. Anything flatter or longer is a rug, or floor that the sensor warps."""
    return 0.17 < body.top < 1.0 and (0.8 if body.top < 0.5 else 1.1) < body.length < 2.3 and body.area_m2 > 0.1
