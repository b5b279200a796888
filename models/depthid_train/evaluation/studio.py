"""Unseen simulated people, filmed one at a time in furnished rooms."""

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from depthid.domain.frame import Frame
from depthid_train.evaluation.footage import Footage, kept, observe
from depthid_train.job import fingerprint
from depthid_train.simulator.bodies import FIRST_UNSEEN_SEED, Body, BodyModel
from depthid_train.simulator.episodes import Episode, Script, episode
from depthid_train.simulator.outfits import dress
from depthid_train.simulator.passes import walk_through
from depthid_train.simulator.rooms import MOUNTINGS

FULL_VIEW_SHARE = 0.98
SETTLING_S = 3.0  # of a stay, filmed at the full rate
MOST_PEOPLE = 110_000


class Studio:
    """People are numbered from 0. Outfit 0 is the one that they enrol in."""

    def __init__(self, work: Path, seed: int, mounting: str, fps: float, rate_hz: float) -> None:
        self._work, self._seed, self._mounting, self._fps, self._rate_hz = work, seed, mounting, fps, rate_hz
        self.body = functools.lru_cache(1)(self._body)

    def walk(self, person: int, outfit: int, path: str | None, *, exact_masks: bool = False) -> Footage:
        """One of `PASSES`, or the enrolment walk. It is marked at the simulator's first full view of the body."""

        def film() -> Footage:
            body, mounting = self.body(person), MOUNTINGS[self._mounting]
            rng, in_full_view_s = np.random.default_rng([body.seed, outfit]), [math.inf]
            scene = walk_through(body, dress(self._model, body, outfit), mounting, path, rng)

            def frames() -> Iterator[Frame]:
                for frame, truth in scene.film(self._fps):
                    if any(seen.visible_share >= FULL_VIEW_SHARE for seen in truth.people):
                        in_full_view_s.append(frame.captured_at_s)
                    yield replace(frame, body_index=truth.labels) if exact_masks else frame

            return observe(frames(), self._rate_hz), min(in_full_view_s)

        return kept(self._path(person, outfit, path, exact_masks), film)

    def stay(self, person: int, outfit: int, kind: str, seconds: float = SETTLING_S, slow_fps: float = 1.0) -> Footage:
        """They walk in and settle, which is the mark. After `SETTLING_S` more, it is filmed at `slow_fps`."""

        def film() -> Footage:
            body = self.body(person)
            rng = np.random.default_rng([body.seed, outfit])
            script = Script(body, dress(self._model, body, outfit), MOUNTINGS[self._mounting], rng)
            stay = episode(script, kind, seconds)
            return observe(self._slowing(stay, slow_fps), self._rate_hz), stay.settled_s

        return kept(self._path(person, outfit, kind, seconds, slow_fps), film)

    def _slowing(self, stay: Episode, slow_fps: float) -> Iterator[Frame]:
        slows_s = stay.settled_s + SETTLING_S
        yield from (frame for frame, _ in replace(stay.scene, seconds=slows_s).film(self._fps))
        if stay.scene.seconds > slows_s + 1 / slow_fps:
            slow = (frame for frame, _ in stay.scene.film(slow_fps))
            yield from itertools.dropwhile(lambda frame: frame.captured_at_s <= slows_s, slow)

    @functools.cached_property
    def _model(self) -> BodyModel:
        return BodyModel()

    def _body(self, person: int) -> Body:
        # Even seeds only: an odd one is a deliberate twin of its neighbour.
        first = FIRST_UNSEEN_SEED if self._seed == 0 else 10 * FIRST_UNSEEN_SEED + 2 * self._seed * MOST_PEOPLE
        return self._model.body(first + 2 * person)

    def _path(self, *what: object) -> Path:
        return self._work / f"footage-{fingerprint(self._seed, self._mounting, self._fps, self._rate_hz, what)}.msgpack"
