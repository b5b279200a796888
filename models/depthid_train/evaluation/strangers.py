"""The open-set trial: unseen simulated bodies enrol in one outfit and pass in others, among strangers.

Every frame goes through all three stages, with our own masks and, if asked, again with the exact ones.
"""

import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from depthid.bundle.model import Bundle
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid_train.evaluation.footage import embedded, templates_of
from depthid_train.evaluation.report import Report
from depthid_train.evaluation.studio import Studio
from depthid_train.evaluation.verdicts import Pass, judge, median_time_to_name_s, rates
from depthid_train.job import Job
from depthid_train.progress import progress_bar
from depthid_train.recipes.schema import Section, Whole
from depthid_train.simulator.bodies import Body
from depthid_train.simulator.outfits import is_bulky
from depthid_train.simulator.passes import PASSES

OWN, EXACT = "own masks", "exact masks"
SMALLER_GALLERIES = (5, 20)
STAYS = {"seated": "chair", "legs hidden": "behind a desk"}


class StrangersRecipe(Section, frozen=True):
    kind: str
    seed: Whole
    mounting: Literal["level", "wall", "overhead"]
    enrolled: Annotated[int, Meta(ge=2, le=10_000)]
    strangers: Annotated[int, Meta(ge=1, le=100_000)]
    passes: Annotated[int, Meta(ge=1, le=100)]
    fps: Annotated[float, Meta(ge=4, le=60)]
    seen: Literal["walking", "seated", "legs hidden"] = "walking"
    exact_masks: bool = True


@dataclass(frozen=True, slots=True, eq=False)
class Walk:
    by_masks: dict[str, Pass]
    groups: tuple[str, ...]  # the rows of the table that it counts in


def run_strangers(job: Job) -> Report:
    recipe, bundle = job.recipe(StrangersRecipe), Bundle(job.model, threads=job.threads)
    galleries, walks = film_walks(recipe, bundle, job.work)
    rows, data, judged = [], {}, functools.cache(lambda visit, gallery: judge(visit, bundle, gallery))
    for name, passes, gallery in comparisons(walks, galleries):
        verdicts = [judged(visit, gallery) for visit in passes]
        found, seconds = rates(verdicts, gallery), median_time_to_name_s(verdicts, gallery)
        cells = {rate.replace("_", " "): str(estimate or "too few strangers") for rate, estimate in found.items()}
        rows.append({"": name, **cells, "median s to name": f"{seconds:.2f}" if math.isfinite(seconds) else "never"})
        data[name] = {**found, "median_time_to_name_s": seconds}
    conditions = {
        "data": f"simulated, {recipe.seen}, {recipe.mounting} mounting, {recipe.fps:g} fps, seed {recipe.seed}",
        "people": f"{recipe.enrolled} enrolled with {recipe.passes} passes each, {recipe.strangers} strangers with one",
        "model": f"{bundle.id}",
    }
    notes = ["Percent, with 95% intervals over people. DIR is at 1% of strangers. Groups use our own masks."]
    notes += ["Announced: an operator was told `person.unknown` during the pass or just after it."]
    return Report("Enrolled people and strangers in simulated rooms", conditions, rows, {"rows": data}, notes)


def film_walks(recipe: StrangersRecipe, bundle: Bundle, work: Path) -> tuple[dict[str, Gallery], list[Walk]]:
    """The gallery for each kind of mask, and every pass."""
    studio = Studio(work, recipe.seed, recipe.mounting, recipe.fps, bundle.manifest.rate_hz)
    enrolled: dict[str, list[EnrolledPerson]] = {OWN: []}
    if recipe.exact_masks and recipe.seen not in STAYS:
        enrolled[EXACT] = []
    walks, count = [], recipe.enrolled + recipe.strangers
    with progress_bar("walking", count) as advance:
        for index in range(count):
            for masks, people in enrolled.items() if index < recipe.enrolled else ():
                sightings, _ = studio.walk(index, 0, None, exact_masks=masks == EXACT)
                people.append(EnrolledPerson(str(index), templates_of(sightings, bundle)))
            for outfit in range(1, 1 + (recipe.passes if index < recipe.enrolled else 1)):
                path, by_masks = list(PASSES)[(index + outfit) % len(PASSES)], {}
                for masks in enrolled:
                    if recipe.seen in STAYS:  # the walk in is followed, but is no evidence
                        sightings, from_s = studio.stay(index, outfit, STAYS[recipe.seen])
                        by_masks[masks] = Pass(str(index), embedded(sightings, bundle, from_s), from_s)
                    else:
                        sightings, from_s = studio.walk(index, outfit, path, exact_masks=masks == EXACT)
                        by_masks[masks] = Pass(str(index), embedded(sightings, bundle), from_s)
                is_grouped = index < recipe.enrolled and recipe.seen not in STAYS
                walks.append(Walk(by_masks, _groups(studio.body(index), outfit, path) if is_grouped else ()))
            advance("")
    return {masks: Gallery(bundle.id, tuple(people)) for masks, people in enrolled.items()}, walks


def comparisons(probes: Sequence[Walk], galleries: Mapping[str, Gallery]) -> Iterator[tuple[str, list[Pass], Gallery]]:
    """Each row of the table. A group narrows the enrolled people's passes; all strangers always take part."""
    for masks, gallery in galleries.items():
        yield masks, [walk.by_masks[masks] for walk in probes], gallery
    gallery = galleries[OWN]
    for size in (size for size in SMALLER_GALLERIES if size < len(gallery.people)):
        yield f"{size} enrolled", [w.by_masks[OWN] for w in probes], replace(gallery, people=gallery.people[:size])
    enrolled = {person.person_id for person in gallery.people}
    known = [walk for walk in probes if walk.by_masks[OWN].person in enrolled]
    strangers = [walk.by_masks[OWN] for walk in probes if walk not in known]
    for group in sorted({group for walk in known for group in walk.groups}):
        yield group, [walk.by_masks[OWN] for walk in known if group in walk.groups] + strangers, gallery


def _groups(body: Body, outfit: int, path: str) -> tuple[str, ...]:
    height = "under 1.65 m" if body.height_m < 1.65 else "1.65 to 1.78 m" if body.height_m < 1.78 else "over 1.78 m"
    has_bulk = is_bulky(body, 0) or is_bulky(body, outfit)
    return (
        f"walking {path}",
        f"height {height}",
        f"sex {'female' if body.is_female else 'male'}",
        f"clothes {'with' if has_bulk else 'without'} a coat or bag on either day",
    )
