"""Tells people from things, and their posture, with a small network that was trained on simulated rooms."""

import functools
import math
from importlib import resources

from onnxruntime import InferenceSession

from depthid.bundle.runtime import open_session
from depthid.domain.observation import Posture
from depthid.vision.bodies.body import Body
from depthid.vision.bodies.portraits import Setting, portray
from depthid.vision.grid import Grid, Labels

GRAPH = resources.files("depthid") / "assets" / "judge.onnx"
KINDS = (None, *Posture)  # the order of the network's answers; None is a thing
MIN_JUDGED_M2 = 0.012  # solid; anything smaller is a scrap
MAX_JUDGED = 32  # bounds the work on noise; the largest are kept
VERDICT_S = 0.19
_SAME_PLACE_M, _SAME_TOP_M, _SAME_AREA = 0.22, 0.06, 0.25


class BodyJudge:
    """Judges frame after frame. A verdict stands for a moment, as long as its body hardly changes."""

    def __init__(self) -> None:
        self._judged: list[tuple[Body, float]] = []

    def judge(self, grid: Grid, labels: Labels, bodies: list[Body], setting: Setting, now_s: float) -> list[Body]:
        """The same bodies, with their `postures`."""
        self._judged = [(body, at_s) for body, at_s in self._judged if 0 < now_s - at_s < VERDICT_S]
        judged, unjudged = list(bodies), []
        for label, body in enumerate(bodies):
            if body.solid_m2 < MIN_JUDGED_M2:
                continue
            if known := next((other for other, _ in self._judged if _are_alike(body, other)), None):
                judged[label] = body._replace(postures=known.postures)
            else:
                unjudged.append(label)
        if chosen := sorted(unjudged, key=lambda label: -bodies[label].solid_m2)[:MAX_JUDGED]:
            answers = _network().run(None, {"portrait": portray(grid, labels, bodies, chosen, setting)})[0]
            for label, answer in zip(chosen, answers.tolist(), strict=True):
                judged[label] = bodies[label]._replace(postures=tuple(answer[1:]))
                self._judged.append((judged[label], now_s))
        return judged


def _are_alike(body: Body, other: Body) -> bool:
    return (
        abs(body.top - other.top) < _SAME_TOP_M
        and math.hypot(body.x - other.x, body.y - other.y) < _SAME_PLACE_M
        and abs(body.area_m2 - other.area_m2) < _SAME_AREA * other.area_m2
    )


@functools.cache
def _network() -> InferenceSession:
    return open_session(GRAPH.read_bytes())
