"""Simulated sites that differ in sensor, mounting, population and habit, as runs of patches."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from depthid.domain.observation import Patch
from depthid_train.simulator.activities import in_part, perform
from depthid_train.simulator.bodies import FIRST_UNSEEN_SEED, Body, BodyModel
from depthid_train.simulator.clothes_dark import GARMENTS, darkened
from depthid_train.simulator.outfits import dress
from depthid_train.simulator.populations import POPULATIONS
from depthid_train.simulator.sensor import SENSORS, STRUCTURED_LIGHT_HALF
from depthid_train.simulator.shots import draw_viewpoint
from depthid_train.simulator.skeleton import Figure

FIRST_FITTING_SEED = FIRST_UNSEEN_SEED + 500_000  # no trial reaches these bodies
FIRST_TRIAL_SEED = FIRST_UNSEEN_SEED + 2_000_000
SAMPLE_VIEWS = 5
SAMPLES = 4  # one of each side, where people walk
VISIT_VIEWS = 12
# What is seen of a visit, in turn: the activity and the extent. "usual" is what people do to enrol at that site.
VISITS = (
    ("usual", "whole"),
    ("usual", "whole"),
    ("other", "whole"),
    ("sit", "whole"),
    ("usual", "part"),
)
_OTHER = ("gesture", "gesture", "crouch", "crouch", "carry", "walk", "kneel", "lie")
_PARTS = ("no shins", "no legs", "no legs", "head and shoulders", "one side", "dark")
_SENSORS = {**SENSORS, "coarse structured-light": STRUCTURED_LIGHT_HALF}


@dataclass(frozen=True, slots=True)
class SimulatedSite:
    population: str
    sensor: str
    mounting: str
    facing: bool = False  # people stay on the spot and face the sensor, as in a laboratory; otherwise they walk
    extent: str = "whole"  # the most that the sensor ever sees of them
    same_clothes: float = 0.25  # share of visits in the clothes of the enrolment

    def __str__(self) -> str:
        habit = ["facing it"] * self.facing + [self.extent] * (self.extent != "whole")
        return ", ".join([self.population, self.sensor, self.mounting, *habit])


FITTING_SITES = (
    SimulatedSite("adults", "time-of-flight", "wall"),
    SimulatedSite("young-men", "coarse structured-light", "level", facing=True, same_clothes=0.6),
    SimulatedSite("elderly", "stereo", "wall"),
    SimulatedSite("young-women", "time-of-flight", "wall"),
    SimulatedSite("adults", "time-of-flight", "overhead"),
    SimulatedSite("adults", "coarse structured-light", "level", facing=True, same_clothes=0.6),
    SimulatedSite("young-men", "structured-light", "wall", same_clothes=0.6),
    SimulatedSite("adults", "coarse structured-light", "level", extent="no shins"),
    SimulatedSite("adults", "coarse structured-light", "level", extent="no legs", same_clothes=0.6),
)
# Other people, and no pairing of population, sensor and mounting that the rule was fitted on.
TRIAL_SITES = (
    SimulatedSite("adults", "stereo", "wall"),
    SimulatedSite("young-men", "time-of-flight", "wall"),
    SimulatedSite("young-women", "coarse structured-light", "level", facing=True, same_clothes=1.0),
    SimulatedSite("elderly", "time-of-flight", "overhead"),
    SimulatedSite("elderly", "structured-light", "level", extent="no shins"),
)


@dataclass(frozen=True, slots=True, eq=False)
class Filmed:
    samples: list[list[Patch]]
    visits: list[list[Patch]]  # one for each of `VISITS`


def film_site(site: SimulatedSite, model: BodyModel, seeds: range, rate_hz: float) -> Iterator[Filmed]:
    for seed in seeds:
        body, rng = model.body(seed, POPULATIONS[site.population]), np.random.default_rng([seed, 7])
        camera = _Filming(site, body, rng, rate_hz)
        usual, enrolled = "gesture" if site.facing else "walk", dress(model, body, 0, coat=False, bag=False)
        samples = [camera.run(enrolled, usual, "whole", SAMPLE_VIEWS, 90.0 * side) for side in range(SAMPLES)]
        visits = []
        for outfit, (activity, extent) in enumerate(VISITS, 1):
            figure = enrolled if rng.random() < site.same_clothes else dress(model, body, outfit)
            done = {"usual": usual, "other": str(rng.choice(_OTHER))}.get(activity, activity)
            shown = str(rng.choice(_PARTS)) if extent == "part" else extent
            visits.append(camera.run(figure, done, shown, VISIT_VIEWS, rng.uniform(0, 360)))
        yield Filmed(samples, visits)


@dataclass(frozen=True, slots=True)
class _Filming:
    site: SimulatedSite
    body: Body
    rng: np.random.Generator
    rate_hz: float

    def run(self, figure: Figure, activity: str, extent: str, views: int, turn_deg: float) -> list[Patch]:
        site, rng = self.site, self.rng
        if extent == "dark":
            figure, extent = darkened(figure, [GARMENTS[rng.integers(len(GARMENTS))]]), "whole"
        view = draw_viewpoint(rng, site.mounting, _SENSORS[site.sensor])
        heading_deg = view.facing_sensor_deg + (rng.normal(0, 10) if site.facing else turn_deg)
        times_s = [step / self.rate_hz for step in range(views)]
        run = list(perform(self.body, figure, activity, view, heading_deg, times_s, rng))
        return in_part(run, site.extent if extent == "whole" else extent, rng)
