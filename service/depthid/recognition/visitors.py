"""Anonymous ids for people who are not enrolled, so that someone who returns, or moves on to another sensor, is one."""

import secrets
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Container
from dataclasses import dataclass, field

import numpy as np

from depthid.bundle.manifest import Manifest
from depthid.domain.arrays import Floats
from depthid.domain.identity import EnrolledPerson, Gallery, Likelihoods
from depthid.recognition.decision import decide
from depthid.recognition.evidence import Probe
from depthid.recognition.looks import make_templates
from depthid.recognition.scoring import Scorer

LOOK_VIEWS = 10  # states in one look at a visitor; a track that matches nobody in this many gets a new id
MAX_LOOKS = 16  # the latest that are kept of each visitor
MAX_VISITORS = 500  # past this, whoever was seen longest ago is forgotten early


@dataclass(slots=True, eq=False)
class VisitorClaim:
    """One track's part in this."""

    visitor: str | None = None
    views: deque[tuple[Floats, float]] = field(default_factory=lambda: deque(maxlen=LOOK_VIEWS))
    has_news: bool = False

    def see(self, state: Floats, attention: float) -> None:
        self.views.append((state, attention))
        self.has_news = True


@dataclass(slots=True, eq=False)
class _Visitor:
    seen_at_s: float
    looks: deque[Floats] = field(default_factory=lambda: deque(maxlen=MAX_LOOKS))


class Visitors:
    """Templates of recent strangers. They live in memory only, until `lifetime_s` after each was last in view.

    It has a clock of its own, because the sensors that share it have clocks that disagree.
    """

    def __init__(
        self, manifest: Manifest, lifetime_s: float = 600.0, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._manifest = manifest
        self._lifetime_s = lifetime_s
        self._clock = clock
        self._visitors: OrderedDict[str, _Visitor] = OrderedDict()  # seen longest ago first

    def __len__(self) -> int:
        return len(self._visitors)

    def expire(self) -> None:
        """Every `Identifier.update` does this. Call it too while no frames arrive."""
        limit_s = self._clock() - self._lifetime_s
        while self._visitors and (len(self) > MAX_VISITORS or next(iter(self._visitors.values())).seen_at_s < limit_s):
            self._visitors.popitem(last=False)

    def follow(self, claim: VisitorClaim, probe: Probe, taken: Container[str | None], threshold: float | None) -> None:
        """Give an unknown track in view its id, never one of those `taken`, and learn what it looks like."""
        if claim.visitor not in self._visitors or claim.visitor in taken:
            claim.visitor = None
        if claim.visitor is None and claim.has_news:
            claim.visitor = self._recognise(probe, taken, threshold)
        claim.has_news = False
        has_look = len(claim.views) == LOOK_VIEWS
        if claim.visitor is None:
            if not has_look:
                return
            claim.visitor = f"v-{secrets.token_hex(4)}"
            self._visitors[claim.visitor] = _Visitor(self._clock())
        visitor = self._visitors[claim.visitor]
        visitor.seen_at_s = self._clock()
        self._visitors.move_to_end(claim.visitor)
        if has_look:
            states, attention = zip(*claim.views, strict=True)
            visitor.looks.append(make_templates(np.array(states), np.array(attention, np.float32)))
            claim.views.clear()

    def dismiss(self, claim: VisitorClaim) -> None:
        """Forget a visitor who has turned out to be enrolled, so that no copy of their template outlives erasure."""
        if claim.visitor is not None:
            self._visitors.pop(claim.visitor, None)
            claim.visitor = None

    def _recognise(self, probe: Probe, taken: Container[str | None], threshold: float | None) -> str | None:
        people = tuple(
            EnrolledPerson(visitor_id, np.concatenate(visitor.looks))
            for visitor_id, visitor in self._visitors.items()
            if visitor_id not in taken
        )
        scorer = Scorer(Gallery(self._manifest.bundle_id, people, threshold), self._manifest)
        return decide([Likelihoods(scorer.compare([probe])[0].matches(), len(people), shortfall=None)]).person_id
