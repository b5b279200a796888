"""The rule at simulated sites that it was not fitted on, and across kinds of sensor. It starts from patches."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta

from depthid.bundle.model import Bundle
from depthid.domain.errors import InputError
from depthid.domain.identity import EnrolledPerson, Gallery, State
from depthid.recognition.scoring import Scorer
from depthid_train.deciding.episodes import Resident, embed_sites
from depthid_train.deciding.replaying import follow, replay
from depthid_train.deciding.sites import FIRST_TRIAL_SEED, TRIAL_SITES, VISITS, SimulatedSite
from depthid_train.evaluation.metrics import Estimate, mean_over_people
from depthid_train.evaluation.report import Report
from depthid_train.evaluation.summaries import INTERVAL_NOTE
from depthid_train.job import Job
from depthid_train.recipes.schema import Section
from depthid_train.simulator.sensor import SENSORS

GALLERIES = 6  # drawn at each site
PEOPLE_ACROSS_SENSORS = 20


class SitesRecipe(Section, frozen=True):
    kind: str
    seed: Annotated[int, Meta(ge=0, le=100)]
    people: Annotated[int, Meta(ge=2, le=500)]
    enrolled: Annotated[list[Annotated[int, Meta(ge=1)]], Meta(min_length=1, max_length=10)]
    across_sensors: bool


def run_sites(job: Job) -> Report:
    recipe, bundle = job.recipe(SitesRecipe), Bundle(job.model, threads=job.threads)
    if max(recipe.enrolled) >= recipe.people:
        raise InputError(f"recipe {job.name}: `people` must exceed every `enrolled`, or nobody is left as a stranger")
    first_seed, data = FIRST_TRIAL_SEED + 10_000 * recipe.seed, {}
    for site, people in zip(
        TRIAL_SITES, embed_sites(TRIAL_SITES, first_seed, recipe.people, bundle, job.work), strict=True
    ):
        for enrolled in recipe.enrolled:
            data[f"{site}; {enrolled} enrolled"] = site_rates(people, people, enrolled, bundle)
    if recipe.across_sensors:
        count = min(recipe.people, PEOPLE_ACROSS_SENSORS)
        filmed = {
            sensor: embed_sites(
                [SimulatedSite("adults", sensor, "wall", same_clothes=0)], first_seed + 9000, count, bundle, job.work
            )[0]
            for sensor in SENSORS
        }
        for one, other in itertools.product(filmed, repeat=2):
            data[f"enrolled on {one}, seen by {other}"] = site_rates(filmed[one], filmed[other], count // 2, bundle)
    rows = [
        {"": name, **{key.replace("_", " "): str(rate) for key, rate in found.items()}} for name, found in data.items()
    ]
    conditions = {
        "data": f"simulated, {recipe.people} people a site, {GALLERIES} galleries of each size, seed {recipe.seed}",
        "visits": "1.6 s each; a usual one is as they enrolled, and the others are seated, bent, busy or partly hidden",
        "model": bundle.id,
    }
    return Report("Other sites", conditions, rows, {"rows": data}, [INTERVAL_NOTE])


def site_rates(
    enrolling: Sequence[Resident], visiting: Sequence[Resident], enrolled: int, bundle: Bundle
) -> dict[str, Estimate]:
    """The two sequences are the same people. Strangers are whoever a gallery leaves out."""
    flags: dict[str, list[tuple[str, bool]]] = defaultdict(list)
    people = [
        EnrolledPerson(str(n), np.concatenate([s.templates() for s in each.samples]))
        for n, each in enumerate(enrolling)
    ]
    moments = [[replay(visit, bundle.manifest) for visit in each.visits] for each in visiting]
    order = np.random.default_rng(0).permutation(len(people))
    for turn in range(GALLERIES):
        chosen = np.roll(order, -turn * max(enrolled, len(people) // GALLERIES))[:enrolled]
        scorer = Scorer(Gallery(bundle.id, tuple(people[place] for place in chosen)), bundle.manifest)
        for person, visits in zip(people, moments, strict=True):
            name = person.person_id
            for kind, visit in zip(VISITS, visits, strict=True):
                verdicts = follow(visit, scorer)
                names = {verdict.person_id for verdict in verdicts} - {None}
                if name in scorer.person_ids:
                    flags["named" if kind == VISITS[0] else "named_otherwise"].append(
                        (name, verdicts[-1].person_id == name)
                    )
                    flags["ever_misnamed"].append((name, bool(names - {name})))
                    flags["ever_unknown"].append((name, any(each.state is State.UNKNOWN for each in verdicts)))
                else:
                    flags["strangers_ever_named"].append((name, bool(names)))
    return {
        rate: mean_over_people(np.array([flag for _, flag in pairs]), [name for name, _ in pairs])
        for rate, pairs in sorted(flags.items())
    }
