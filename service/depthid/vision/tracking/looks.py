"""How someone looks, by height and embedding."""

import math

import numpy as np

from depthid.domain.arrays import Floats

HEIGHT_SPREAD_M = 0.02  # of a mean over a few steps
APPEARANCE_COST = 12.0  # for each unit of cosine distance
ENOUGH_HEIGHT_S = 0.25
VIEW_S = 0.15  # what one embedding is worth


class Looks:
    """Running means, each weighted by the seconds that it rests on. They forget in about `memory_s`."""

    def __init__(self, memory_s: float) -> None:
        self._memory_s = memory_s
        self.height_m = self.height_s = self.appearance_s = 0.0
        self.appearance: Floats | None = None

    def fade(self, elapsed_s: float) -> None:
        kept = math.exp(-elapsed_s / self._memory_s)
        self.height_s *= kept
        self.appearance_s *= kept

    def add_height(self, height_m: float, elapsed_s: float) -> None:
        self.height_s += elapsed_s + 1e-6
        self.height_m += (height_m - self.height_m) * (elapsed_s + 1e-6) / self.height_s

    def add_embedding(self, embedding: Floats) -> None:
        self.appearance_s += VIEW_S
        if self.appearance is None:
            self.appearance = unit(embedding)
        else:
            self.appearance = unit(self.appearance + (unit(embedding) - self.appearance) * (VIEW_S / self.appearance_s))

    def preference(self, one: "Looks", other: "Looks") -> float:
        """Roughly the log-odds that these looks are `one`'s rather than `other`'s."""
        odds = 0.0
        if min(one.height_s, other.height_s) > ENOUGH_HEIGHT_S:
            misfits = (height_cost(self.height_m - looks.height_m, HEIGHT_SPREAD_M) for looks in (other, one))
            odds += (next(misfits) - next(misfits)) * min(self.height_s / ENOUGH_HEIGHT_S, 1.0)
        if self.appearance is not None and one.appearance is not None and other.appearance is not None:
            closer = float(self.appearance @ (one.appearance - other.appearance))
            odds += APPEARANCE_COST * closer * min(self.appearance_s / (2 * VIEW_S), 1.0)
        return odds


def height_cost(difference_m: float, spread_m: float) -> float:
    """The tail is heavy, since people stoop, sit and fall."""
    return 1.5 * math.log1p((difference_m / spread_m) ** 2)


def unit(vector: Floats) -> Floats:
    return vector / np.float32(math.sqrt(vector @ vector) + 1e-9)
