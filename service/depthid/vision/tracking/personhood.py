"""Whether something that is being followed is a person, by what the judge has said of it over time."""

import enum
import math
from typing import NamedTuple

from depthid.domain.observation import Posture
from depthid.vision.bodies.body import Body

# How long it must plainly be a person, to count as one.
BELIEVE_S = 0.12
BELIEVE_BESIDE_S = 0.39  # right beside someone, whose fists or shoulder it may be
BELIEVE_DOWN_S = 0.97  # if it was not seen upright, as bedding and dogs are not; or if someone may be holding it
BELIEVE_PART_S = 2.0  # with no head, and touching someone whose legs or chair it may be
DISBELIEF_S = 0.5  # the most that is held against it
PROOF_S = 0.97  # after this, it has the benefit of the doubt
BESIDE_M, ARMS_LENGTH_M = 0.45, 1.2
# The likeness at which a view counts neither for nor against.
EVEN, EVEN_WALKING, EVEN_DOWN = 0.8, 0.6, 0.97


class Pace(enum.Enum):
    RESTING = enum.auto()
    STIRRING = enum.auto()
    WALKING = enum.auto()


class Support(NamedTuple):
    likeness: float  # the least that keeps a track alive
    patience_s: float  # for which it is still reported without


UNPROVEN, UPRIGHT = Support(0.6, 0.49), Support(0.4, 0.49)
HALF_HIDDEN = Support(0.15, 0.49)  # half a person is less plainly one
SUSPECT = Support(0.9, 0.49)  # for what was never plainly a person and does not walk, such as furniture that was pushed
PLAIN = 0.97  # a likeness that is as good as a head
# Whoever sits or lies cannot have left without getting up, and whoever is down must not be lost.
AT_REST = {Posture.SITTING: Support(0.1, 1.5), Posture.LYING: Support(0.02, 10), Posture.ON_FLOOR: Support(0.02, 10)}


class Personhood:
    def __init__(self, now_s: float) -> None:
        self._evidence_s, self._was_plain, self._is_proven = 0.0, False, False
        self._support = UNPROVEN
        self.supported_s = now_s  # when something shaped like a person was last seen there

    def weigh(self, body: Body, posture: Posture | None, pace: Pace, elapsed_s: float, now_s: float) -> None:
        """What crosses the floor is likelier a person if it is upright, and a dog if it is not."""
        is_walking = pace is Pace.WALKING
        even = (1.0 if is_walking else EVEN_DOWN) if body.is_down else EVEN_WALKING if is_walking else EVEN
        gain = min(max(math.log(_odds(body.person_likeness) / _odds(even)), -1.0), 1.0)
        # The first glimpses of someone who comes in are not held against them.
        least_s = -DISBELIEF_S if pace is Pace.RESTING else min(self._evidence_s, 0.0)
        self._evidence_s = min(max(self._evidence_s + gain * elapsed_s, least_s), BELIEVE_PART_S)
        self._was_plain |= body.person_likeness > (EVEN if body.has_head else PLAIN)
        self._is_proven |= self._was_plain and self._evidence_s >= PROOF_S
        if not self._was_plain:
            self._support = UNPROVEN if is_walking else SUSPECT
        elif self._is_proven and posture is not None and posture in AT_REST:
            self._support = AT_REST[posture]
        else:
            self._support = HALF_HIDDEN if body.is_occluded else UPRIGHT if self._is_proven else UNPROVEN
        if body.person_likeness > self._support.likeness:
            self.supported_s = now_s

    def is_shown(self, body: Body, company_m: float) -> bool:
        """Whether to start counting it as a person. `company_m` is the distance to the nearest who already is one."""
        if not body.has_head and company_m < ARMS_LENGTH_M:
            is_part = body.contact > 0.1 or body.is_down
            needed_s = BELIEVE_PART_S if is_part else BELIEVE_DOWN_S if body.is_top_seen else BELIEVE_BESIDE_S
        else:
            needed_s = BELIEVE_DOWN_S if body.is_down else BELIEVE_BESIDE_S if company_m < BESIDE_M else BELIEVE_S
        return self._evidence_s >= needed_s and body.person_likeness > max(UNPROVEN.likeness, self._support.likeness)

    def overdue_s(self, now_s: float) -> float:
        """How long it has gone without support, beyond what its posture allows."""
        return now_s - self.supported_s - self._support.patience_s


def _odds(probability: float) -> float:
    return (probability + 1e-4) / (1.0001 - probability)
