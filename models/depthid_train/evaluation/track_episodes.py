"""What the trials of short scenes share: who plays each one, and before which sensor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from depthid_train.progress import progress_bar
from depthid_train.recipes.schema import Section, Whole
from depthid_train.simulator.bodies import FIRST_UNSEEN_SEED, BodyModel
from depthid_train.simulator.clothes_dark import GARMENTS, darkened
from depthid_train.simulator.episodes import Script
from depthid_train.simulator.outfits import dress
from depthid_train.simulator.rooms import MOUNTINGS
from depthid_train.simulator.sensor import STEREO, STRUCTURED_LIGHT_HALF, TIME_OF_FLIGHT, Sensor

SENSOR_SHARES = {TIME_OF_FLIGHT: 0.6, STRUCTURED_LIGHT_HALF: 0.3, STEREO: 0.1}
DARK_SHARE = 0.1
CONDITIONS = "simulated; each scene has its own body and room; level, wall and overhead in turn; three kinds of sensor"


class EpisodesRecipe(Section, frozen=True):
    kind: str
    seed: Whole
    fps: Annotated[float, Meta(ge=1, le=60)]


@dataclass(frozen=True, slots=True, eq=False)
class Performance:
    number: int
    kind: str
    mounting: str
    sensor: Sensor
    script: Script


def take(model: BodyModel, kinds: Sequence[str], number: int, seed: int) -> Performance:
    rng, (turn, kind) = np.random.default_rng([seed, len(kinds), number]), divmod(number, len(kinds))
    mounting = list(MOUNTINGS)[turn % len(MOUNTINGS)]
    body = model.body(FIRST_UNSEEN_SEED + 2 * int(rng.integers(100_000)))
    figure = dress(model, body, 0)
    if rng.random() < DARK_SHARE:
        figure = darkened(figure, [GARMENTS[rng.integers(len(GARMENTS))]])
    sensor = list(SENSOR_SHARES)[rng.choice(len(SENSOR_SHARES), p=list(SENSOR_SHARES.values()))]
    return Performance(number, kinds[kind], mounting, sensor, Script(body, figure, MOUNTINGS[mounting], rng))


def takes(model: BodyModel, kinds: Sequence[str], count: int, seed: int, label: str) -> Iterator[Performance]:
    with progress_bar(label, count) as advance:
        for number in range(count):
            yield take(model, kinds, number, seed)
            advance("")
