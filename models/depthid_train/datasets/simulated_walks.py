"""Simulated walks past one sensor. Each is in new clothes, and each has spoiled frames."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from depthid.bundle.encoding import encode
from depthid.domain.arrays import Mask
from depthid.domain.geometry import Floor
from depthid.domain.observation import Patch
from depthid_train.datasets.clips import DEPTH, Protocol, Reading, Shot, Take
from depthid_train.recipes.schema import Data, Simulation
from depthid_train.simulator.activities import perform
from depthid_train.simulator.bodies import FIRST_UNSEEN_SEED, Body, BodyModel
from depthid_train.simulator.outfits import dress
from depthid_train.simulator.sensor import TIME_OF_FLIGHT, Sensor
from depthid_train.simulator.shots import Viewpoint, spoil

MOUNTING = Floor.from_mounting(sensor_height_m=1.2, tilt_deg=5)
SPOILED_SHARES = (0.3, 0.7)  # of a walk, in one unbroken run, as when someone passes behind something


class Walkers:
    """Bodies that no shipped model has trained on. Nothing is built until the first walk is asked for."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._model = cache(BodyModel)
        self.body = cache(self._body)

    def _body(self, person: int) -> Body:
        # Neighbouring seeds are look-alikes, so take every other one.
        return self._model().body(FIRST_UNSEEN_SEED + 2 * (self._simulation.seed * 10_000 + person))

    def walk(
        self, person: int, outfit: int, rate_hz: float, rng: np.random.Generator, sensor: Sensor = TIME_OF_FLIGHT
    ) -> Iterator[Patch]:
        """Roughly towards the sensor."""
        body = self.body(person)
        view = Viewpoint(sensor, MOUNTING, (rng.normal(0, 0.2), rng.uniform(2.8, 3.2)))
        times_s = [step / rate_hz for step in range(self._simulation.frames)]
        heading_deg = view.facing_sensor_deg + rng.normal(0, 15)
        return perform(body, dress(self._model(), body, outfit), "walk", view, heading_deg, times_s, rng)


def simulated_walks(data: Data) -> Protocol:
    """Every walk has an outfit of its own."""
    simulation, walkers = data.simulation, Walkers(data.simulation)

    def read(person: int, number: int) -> Reading:
        rng = np.random.default_rng((simulation.seed, person, number))
        walk = zip(walkers.walk(person, number, data.rate_hz, rng), _spoiled_run(simulation.frames, rng), strict=True)
        patches = [(spoil(patch, rng) if is_spoiled else patch, bool(is_spoiled)) for patch, is_spoiled in walk]
        return Reading([Shot(p.captured_at_s, {DEPTH: encode([p], data.encoding)[0]}, bad) for p, bad in patches])

    def split(first: int, walks: int) -> list[Take]:
        return [
            Take(f"walker{person:02}/walk{number:02}", f"walker{person:02}", partial(read, person, number))
            for person in range(simulation.people)
            for number in range(first, first + walks)
        ]

    walks = simulation.walks
    return Protocol(
        title="SIMULATED walks, each in new clothes",
        masks="the simulator's",
        frame_filter=f"{data.rate_hz:g} frames a second; 30 to 70% of each walk is hidden, merged or broken up",
        train=split(0, walks),
        test=split(walks, walks // 2 + 1),
        validation=split(2 * walks + 1, walks // 4 + 1),
    )


def _spoiled_run(frames: int, rng: np.random.Generator) -> Mask:
    length = round(frames * rng.uniform(*SPOILED_SHARES))
    return np.roll(np.arange(frames) < length, rng.integers(frames - length + 1))
