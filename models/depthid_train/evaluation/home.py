"""The home trial: is each person counted once, named, and given the right visit?"""

import statistics
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from itertools import chain
from typing import Annotated

from msgspec import Meta

from depthid.bundle.model import Bundle
from depthid_train.evaluation.home_alignment import WALK_S, AlignmentTrial, try_alignment
from depthid_train.evaluation.home_days import RESIDENTS, VISITORS, Day, film_day, kept
from depthid_train.evaluation.home_scores import DayScorer, Tally
from depthid_train.evaluation.report import Report
from depthid_train.job import Job
from depthid_train.progress import progress_bar
from depthid_train.recipes.schema import Count, Section, Whole
from depthid_train.simulator.bodies import BodyModel

SLOW_FPS = 1.0  # at which sensors are aligned too, as old recordings and small computers have it


class HomeRecipe(Section, frozen=True):
    kind: str
    seed: Whole
    homes: Count
    minutes: Annotated[float, Meta(ge=0.5, le=240)]
    fps: Annotated[float, Meta(ge=1, le=30)]
    walks: Whole


def run_home(job: Job) -> Report:
    recipe, bundle, model = job.recipe(HomeRecipe), Bundle(job.model, threads=job.threads), cache(BodyModel)

    def film(seed: int) -> Day:
        return film_day(model(), bundle, seed, 60 * recipe.minutes, recipe.fps)

    tallies, walks = {}, {fps: list[AlignmentTrial]() for fps in (recipe.fps, SLOW_FPS)}
    with progress_bar("homes", recipe.homes) as advance:
        for seed in range(recipe.seed, recipe.seed + recipe.homes):
            day = kept(job.work, (bundle.id, seed, recipe.minutes, recipe.fps), partial(film, seed))
            tallies[f"Seed {seed}"] = DayScorer(day, bundle).run()
            for fps, tried in walks.items():
                tried += [try_alignment(model(), 100 * seed + walk, fps) for walk in range(recipe.walks)]
            advance(f"seed {seed}")
    errors_s = [error_s for tally in tallies.values() for error_s in tally.length_errors_s]
    total = Tally(sum((tally.counts for tally in tallies.values()), Counter[str]()), errors_s)
    figures = {name: _figures(tally) for name, tally in ({"All": total} | tallies).items()}
    rows = [
        {"Measure": measure} | {name: each[measure] for name, each in figures.items()} for measure in figures["All"]
    ]
    conditions = {
        "data": f"simulated, {recipe.homes} home(s) of {RESIDENTS} residents and {VISITORS} visitors",
        "length": f"{recipe.minutes:g} minutes each, from three sensors at {recipe.fps:g} frames a second",
        "bundle": bundle.id,
    }
    data = {"counts": total.counts, "length_errors_s": errors_s, "alignments": [*chain(*walks.values())]}
    notes = [_alignment_note(tried, fps) for fps, tried in walks.items() if tried]
    return Report("One site in a simulated home", conditions, rows, data, notes)


def _figures(tally: Tally) -> dict[str, str]:
    counts, errors_s = tally.counts, tally.length_errors_s

    def share(part: str, whole: str) -> str:
        return f"{counts[part] / counts[whole]:.2%}" if counts[whole] else "-"

    all_seen = counts["resident_in_view"] + counts["stranger_in_view"] + counts["reported"]
    return {
        "Count right": share("count_right", "moments"),
        "Count right, with no wait for leaving": share("count_right_at_once", "moments"),
        "IDF1 across the site": f"{2 * counts['rightly_identified'] / all_seen:.3f}" if all_seen else "-",
        "Residents named": share("resident_named", "resident_in_view"),
        "Residents misnamed": share("resident_misnamed", "resident_in_view"),
        "Strangers named": share("stranger_misnamed", "stranger_in_view"),
        "Strangers' visits announced once": f"{counts['announced_once']} of {counts['strangers_visits']}",
        "Never announced; more than once": f"{counts['not_announced']}; {counts['announced_again']}",
        "False person.unknown": str(counts["false_alerts"]),
        "Visits stored; real": f"{counts['visits_stored']}; {counts['visits']}",
        "Median error of a visit's length": f"{statistics.median(errors_s):.1f} s" if errors_s else "-",
    }


def _alignment_note(walks: Sequence[AlignmentTrial], fps: float) -> str:
    found = [(walk.off_m, walk.off_deg) for walk in walks if walk.off_m is not None and walk.off_deg is not None]
    note = f"At {fps:g} fps, aligned from {len(found)} of {len(walks)} walks of {WALK_S:g} s."
    if found:
        off_m, off_deg = zip(*found, strict=True)
        note += f" Off by {statistics.median(off_m):.3f} m at the median, and by {max(off_m):.3f} m"
        note += f" and {max(off_deg):.1f} degrees at most."
    return f"{note} Refused {sum(walk.refused_apart for walk in walks)} of {len(walks)} pairs that share no floor."
