"""Whether someone who was named on the way in keeps the name while they sit, lie or stand half hidden."""

from collections import defaultdict
from typing import Annotated

import numpy as np
from msgspec import Meta

from depthid.bundle.model import Bundle
from depthid.domain.events import EventType
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.pipeline.stages import Pipeline
from depthid_train.evaluation.footage import embedded, templates_of
from depthid_train.evaluation.metrics import mean_over_people
from depthid_train.evaluation.report import Report
from depthid_train.evaluation.studio import Studio
from depthid_train.evaluation.summaries import INTERVAL_NOTE
from depthid_train.evaluation.verdicts import Pass
from depthid_train.job import Job
from depthid_train.progress import progress_bar
from depthid_train.recipes.schema import Section, Whole

STAYS = ("at a desk", "sofa", "behind a desk", "in bed", "on a couch")
LOSSES = (EventType.PERSON_UNKNOWN, EventType.PERSON_LEFT)


class KeepingRecipe(Section, frozen=True):
    kind: str
    seed: Whole
    enrolled: Annotated[int, Meta(ge=1, le=10_000)]
    seconds: Annotated[float, Meta(ge=5, le=86_400)]
    fps: Annotated[float, Meta(ge=4, le=60)]
    settled_fps: Annotated[float, Meta(ge=0.4, le=60)]


def run_keeping(job: Job) -> Report:
    recipe, bundle = job.recipe(KeepingRecipe), Bundle(job.model, threads=job.threads)
    studio = Studio(job.work, recipe.seed, "wall", recipe.fps, bundle.manifest.rate_hz)
    numbers = range(recipe.enrolled)
    people = (EnrolledPerson(str(n), templates_of(studio.walk(n, 0, None)[0], bundle)) for n in numbers)
    gallery = Gallery(bundle.id, tuple(people))
    outcomes: dict[str, dict[str, bool | None]] = defaultdict(dict)
    with progress_bar("staying", recipe.enrolled) as advance:
        for number in numbers:
            stay = STAYS[number % len(STAYS)]
            sightings, settled_s = studio.stay(number, 1, stay, recipe.seconds, recipe.settled_fps)
            has_kept = keeps_name(Pass(str(number), embedded(sightings, bundle), settled_s), bundle, gallery)
            outcomes[stay][str(number)] = outcomes["all"][str(number)] = has_kept
            advance("")
    rows, data = [], {}
    for stay in (*(stay for stay in STAYS if stay in outcomes), "all"):
        named = {person: has_kept for person, has_kept in outcomes[stay].items() if has_kept is not None}
        counts = {"people": len(outcomes[stay]), "named": len(named), "kept": sum(named.values())}
        share = mean_over_people(np.array(list(named.values())), list(named)) if named else None
        rows.append({"": stay, **{key: str(count) for key, count in counts.items()}, "share": str(share or "")})
        data[stay] = {**counts, "share": share}
    conditions = {
        "data": f"simulated, wall mounting, other clothes, {recipe.seconds:g} s each, seed {recipe.seed}",
        "frames a second": f"{recipe.fps:g} until they have settled, then {recipe.settled_fps:g}",
        "model": bundle.id,
    }
    return Report("Keeping a name", conditions, rows, {"rows": data}, [INTERVAL_NOTE])


def keeps_name(visit: Pass, bundle: Bundle, gallery: Gallery) -> bool | None:
    """None unless they were named before they settled. To keep it is to have it at the end, with no event against."""
    pipeline, was_named, names = Pipeline(bundle, gallery), False, set[str | None]()
    for sighting in visit.sightings:
        step = pipeline.follow(sighting)
        names = {identity.person_id for identity in step.identities}
        if was_named and (names - {None, visit.person} or any(event.type in LOSSES for event in step.events)):
            return False
        was_named |= visit.person in names and sighting.captured_at_s <= visit.in_full_view_at_s
    return visit.person in names if was_named else None
