"""Tells people from things, and their posture, with a small network that was trained on simulated rooms."""

import functools
import math
from dataclasses import dataclass
from importlib import resources

from onnxruntime import InferenceSession

from depthid.bundle.runtime import open_session
from depthid.domain.observation import Posture
from depthid.vision.bodies.body import Body
from depthid.vision.bodies.heads import SURE_VERDICT_S, VERDICT_S
from depthid.vision.bodies.portraits import Setting, portray
from depthid.vision.grid import Grid, Labels

GRAPH = resources.files("depthid") / "assets" / "judge.onnx"
KINDS = (None, *Posture)  # the order of the network's answers; None is a thing
MIN_JUDGED_M2 = 0.012  # solid; anything smaller is a scrap
MAX_JUDGED = 32  # bounds the work on noise; the largest are kept
SURE = 0.97
# The judge learnt with many false heads, so as not to lean on them, and undervalues one that is beyond doubt.
PLAIN_HEAD, PLAIN_HEAD_ODDS = 0.99, 5.0
SITTING_HEIGHT_M = 1.0  # no head is higher over what its owner sits on
_SAME_PLACE_M, _SAME_TOP_M, _SAME_AREA = 0.15, 0.08, 0.3


@dataclass(slots=True)
class _Verdict:
    body: Body  # as it was judged
    place_m: tuple[float, float]  # where it was last seen
    until_s: float

    def fits(self, body: Body) -> bool:
        return (
            abs(body.top - self.body.top) < _SAME_TOP_M
            and abs(body.area_m2 - self.body.area_m2) < _SAME_AREA * self.body.area_m2
        )


class BodyJudge:
    """Judges frame after frame. A verdict stands for a moment, as long as its body keeps its shape."""

    def __init__(self) -> None:
        self._verdicts: list[_Verdict] = []

    def judge(self, grid: Grid, labels: Labels, bodies: list[Body], setting: Setting, now_s: float) -> list[Body]:
        """The same bodies, with their `postures` and `person_likeness`."""
        self._verdicts = [verdict for verdict in self._verdicts if 0 < verdict.until_s - now_s < SURE_VERDICT_S]
        judged, unjudged = list(bodies), []
        for label, body in enumerate(bodies):
            if body.solid_m2 < MIN_JUDGED_M2:
                continue
            place_m = body.x, body.y
            for verdict in self._verdicts:
                if math.dist(place_m, verdict.place_m) < _SAME_PLACE_M and verdict.fits(body):
                    judged[label], verdict.place_m = body.judged(verdict.body.postures), place_m
                    break
            else:
                unjudged.append(label)
        if chosen := sorted(unjudged, key=lambda label: -bodies[label].solid_m2)[:MAX_JUDGED]:
            answers = _network().run(None, {"portrait": portray(grid, labels, bodies, chosen, setting)})[0]
            for label, answer in zip(chosen, answers.tolist(), strict=True):
                judged[label] = body = bodies[label].judged(_postures(answer, bodies[label]))
                beat_s = SURE_VERDICT_S if body.standing > SURE else VERDICT_S
                self._verdicts.append(_Verdict(body, (body.x, body.y), (now_s // beat_s + 1) * beat_s))
        return judged


def _postures(answer: list[float], body: Body) -> tuple[float, ...]:
    thing, *postures = answer
    if body.has_head and body.top > SITTING_HEIGHT_M:
        # From above, kneeling looks like sitting on the floor.
        postures[0], postures[-1] = postures[0] + postures[-1], 0.0
    is_vouched_for = body.head_likeness > PLAIN_HEAD and postures[0] == max(postures)
    total = sum(postures) + (thing / PLAIN_HEAD_ODDS if is_vouched_for else thing)
    return tuple(posture / total for posture in postures)


@functools.cache
def _network() -> InferenceSession:
    return open_session(GRAPH.read_bytes())
