"""The open-set trial: unseen simulated bodies enrol in one outfit and pass in others, among strangers.

Every frame goes through all three stages of the service, with our own masks and again with the exact ones.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from depthid.bundle.model import Bundle
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.domain.observation import Sighting
from depthid.recognition.sample import embed_sample
from depthid.vision.observer import Observer
from depthid_train.evaluation.report import Report
from depthid_train.evaluation.verdicts import Pass, judge, median_time_to_name_s, rates
from depthid_train.job import Job
from depthid_train.progress import progress_bar
from depthid_train.recipes.schema import Section, Whole
from depthid_train.simulator.bodies import FIRST_UNSEEN_SEED, Body, BodyModel
from depthid_train.simulator.outfits import dress, is_bulky
from depthid_train.simulator.passes import PASSES, walk_through
from depthid_train.simulator.rooms import MOUNTINGS
from depthid_train.simulator.scenes import Scene

OWN, EXACT = "own masks", "exact masks"
SMALLER_GALLERIES = (5, 20)
FULL_VIEW_SHARE = 0.98


class StrangersRecipe(Section, frozen=True):
    kind: str
    seed: Whole
    mounting: Literal["level", "wall", "overhead"]
    enrolled: Annotated[int, Meta(ge=2, le=10_000)]
    strangers: Annotated[int, Meta(ge=1, le=100_000)]
    passes: Annotated[int, Meta(ge=1, le=100)]
    fps: Annotated[float, Meta(ge=4, le=60)]


@dataclass(frozen=True, slots=True, eq=False)
class Walk:
    by_masks: dict[str, Pass]
    groups: tuple[str, ...]  # the rows of the table that it counts in; none for an enrolment


def run_strangers(job: Job) -> Report:
    recipe, bundle = job.recipe(StrangersRecipe), Bundle(job.model, threads=job.threads)
    walks = list(film_walks(recipe, bundle))
    rows, data = [], {}
    for name, passes, gallery in comparisons(walks, bundle):
        verdicts = [judge(visit, bundle, gallery) for visit in passes]
        found, seconds = rates(verdicts, gallery), median_time_to_name_s(verdicts, gallery)
        cells = {rate.replace("_", " "): str(estimate) for rate, estimate in found.items()}
        rows.append({"": name, **cells, "median s to name": f"{seconds:.2f}" if math.isfinite(seconds) else "never"})
        data[name] = {**found, "median_time_to_name_s": seconds}
    conditions = {
        "data": f"simulated, {recipe.mounting} mounting, {recipe.fps:g} frames a second, seed {recipe.seed}",
        "people": f"{recipe.enrolled} enrolled with {recipe.passes} passes each, {recipe.strangers} strangers with one",
        "model": f"{bundle.id}",
    }
    notes = ["Percent, with 95% intervals over people. DIR is at 1% of strangers. Groups use our own masks."]
    notes += ["Announced: an operator was told `person.unknown` during the pass or at its end."]
    return Report("Enrolled people and strangers in simulated rooms", conditions, rows, {"rows": data}, notes)


def film_walks(recipe: StrangersRecipe, bundle: Bundle) -> Iterator[Walk]:
    model, mounting, count = BodyModel(), MOUNTINGS[recipe.mounting], recipe.enrolled + recipe.strangers
    with progress_bar("walking", count) as advance:
        for index in range(count):
            # Even seeds only: an odd one is a deliberate twin of its neighbour.
            body = model.body(FIRST_UNSEEN_SEED + 2 * (recipe.seed * count + index))
            rng = np.random.default_rng(body.seed)
            for outfit in range(1 + recipe.passes) if index < recipe.enrolled else [1]:
                path = list(PASSES)[(index + outfit) % len(PASSES)] if outfit else None
                scene = walk_through(body, dress(model, body, outfit), mounting, path, rng)
                yield Walk(_watch(scene, bundle, recipe.fps, str(index)), _groups(body, outfit, path) if path else ())
            advance("")


def comparisons(walks: Sequence[Walk], bundle: Bundle) -> Iterator[tuple[str, list[Pass], Gallery]]:
    """Each row of the table. A group narrows the enrolled people's passes; all strangers always take part."""
    probes = [walk for walk in walks if walk.groups]
    galleries = {
        masks: _enrol([walk.by_masks[masks] for walk in walks if not walk.groups], bundle) for masks in (OWN, EXACT)
    }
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


def _watch(scene: Scene, bundle: Bundle, fps: float, person: str) -> dict[str, Pass]:
    own, exact = Observer(bundle), Observer(bundle)
    sightings: dict[str, list[Sighting]] = {OWN: [], EXACT: []}
    in_full_view_at_s = math.inf
    for frame, truth in scene.film(fps):
        sightings[OWN].append(own.observe(frame, "all"))
        sightings[EXACT].append(exact.observe(replace(frame, body_index=truth.labels), "all"))
        if any(seen.visible_share >= FULL_VIEW_SHARE for seen in truth.people):
            in_full_view_at_s = min(in_full_view_at_s, frame.captured_at_s)
    return {masks: Pass(person, seen, in_full_view_at_s) for masks, seen in sightings.items()}


def _enrol(walks: Sequence[Pass], bundle: Bundle) -> Gallery:
    """Someone of whom no view was usable stays in the gallery, with a template that matches nothing."""
    people = []
    for walk in walks:
        patches = [
            seen.patch for sighting in walk.sightings for seen in sighting.observations if seen.patch and not seen.flaws
        ]
        blank = np.zeros((1, bundle.embedding_size), np.float32)
        people.append(EnrolledPerson(walk.person, embed_sample(bundle, patches).templates() if patches else blank))
    return Gallery(bundle.id, tuple(people))


def _groups(body: Body, outfit: int, path: str) -> tuple[str, ...]:
    height = "under 1.65 m" if body.height_m < 1.65 else "1.65 to 1.78 m" if body.height_m < 1.78 else "over 1.78 m"
    has_bulk = is_bulky(body, 0) or is_bulky(body, outfit)
    return (
        f"walking {path}",
        f"height {height}",
        f"sex {'female' if body.is_female else 'male'}",
        f"clothes {'with' if has_bulk else 'without'} a coat or bag on either day",
    )
