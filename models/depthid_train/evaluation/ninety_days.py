"""Months of changing clothes and weight, with learning from sightings off and on. It starts from patches."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta

from depthid.bundle.manifest import Manifest
from depthid.bundle.model import Bundle
from depthid.domain.identity import EnrolledPerson, Gallery
from depthid.recognition.lessons import CONFIDENT, MAX_LEARNT, choose_lesson
from depthid.recognition.sample import EmbeddedSample, embed_sample
from depthid.recognition.scoring import Scorer
from depthid.store.samples import pack_patches, unpack_patches
from depthid_train.deciding.replaying import follow, replay
from depthid_train.evaluation.report import Report
from depthid_train.job import Job, fingerprint
from depthid_train.progress import progress_bar
from depthid_train.recipes.schema import Section
from depthid_train.simulator.activities import perform
from depthid_train.simulator.bodies import FIRST_UNSEEN_SEED, Body, BodyModel, with_weight_change
from depthid_train.simulator.outfits import dress
from depthid_train.simulator.sensor import TIME_OF_FLIGHT
from depthid_train.simulator.shots import draw_viewpoint
from depthid_train.simulator.skeleton import Figure

FIRST_SEED = 5 * FIRST_UNSEEN_SEED
VIEWS = 12  # of a visit, and of each side at enrolment
SIDES = 4
WARDROBE, COATS = 6, 2  # outfits of each resident without a coat, and with one

Visit = tuple[str | None, EmbeddedSample]  # None is a stranger


class NinetyDaysRecipe(Section, frozen=True):
    kind: str
    seed: Annotated[int, Meta(ge=0, le=100)]
    days: Annotated[int, Meta(ge=1, le=365)]
    residents: Annotated[int, Meta(ge=1, le=50)]
    strangers_a_day: Annotated[int, Meta(ge=0, le=10)]
    weight_change_kg: Annotated[float, Meta(ge=0, le=30)]


def run_ninety_days(job: Job) -> Report:
    recipe, bundle = job.recipe(NinetyDaysRecipe), Bundle(job.model, threads=job.threads)
    path = job.work / f"days-{fingerprint(recipe, bundle.manifest.rate_hz)}.msgpack"
    if not path.exists():
        path.with_suffix(".part").write_bytes(msgspec.msgpack.encode(list(_film(recipe, bundle.manifest.rate_hz))))
        path.with_suffix(".part").replace(path)
    enrolment, *days = (
        [(person, embed_sample(bundle, unpack_patches(run))) for person, run in day]
        for day in msgspec.msgpack.decode(path.read_bytes())
    )
    templates = defaultdict(list)
    for person, sample in enrolment:
        templates[person].append(sample.templates())
    gallery = Gallery(bundle.id, tuple(EnrolledPerson(name, np.concatenate(own)) for name, own in templates.items()))
    data = {name: live_through(days, gallery, bundle.manifest, learns=name == "on") for name in ("off", "on")}
    rows = [
        {
            "Week": str(week),
            "Visits": str(off["visits"]),
            "Named, off": str(off["named"]),
            "Named, on": str(on["named"]),
        }
        for week, (off, on) in enumerate(zip(data["off"], data["on"], strict=True), 1)
    ]
    totals = {name: sum(weeks, Counter[str]()) for name, weeks in data.items()}
    notes = [
        f"Learning {name}: {total['named']} of {total['visits']} visits named, {total['misnamed']} misnamed,"
        f" {total['strangers_named']} of {total['strangers']} strangers named; {total['learnt']} samples learnt,"
        f" {total['learnt_wrongly']} of someone else."
        for name, total in totals.items()
    ]
    conditions = {
        "data": f"simulated, wall mounting, {recipe.residents} residents with one visit of {VIEWS} views a day",
        "change": f"up to {recipe.weight_change_kg:g} kg gained or lost, and coats on ever more days",
        "model": bundle.id,
    }
    return Report(f"{recipe.days} days", conditions, rows, {"weeks": data}, notes)


def live_through(
    days: Sequence[Sequence[Visit]], gallery: Gallery, manifest: Manifest, *, learns: bool
) -> list[Counter[str]]:
    """What happened in each week."""
    weeks: dict[int, Counter[str]] = defaultdict(Counter)
    for day, visits in enumerate(days):
        week = weeks[day // 7]
        for truth, visit in visits:
            verdicts = follow(replay(visit, manifest), Scorer(gallery, manifest))
            name, is_wrong = verdicts[-1].person_id, any(each.person_id not in (None, truth) for each in verdicts)
            if truth is None:
                week.update(strangers=1, strangers_named=int(is_wrong))
            else:
                week.update(visits=1, named=int(name == truth), misnamed=int(is_wrong))
            is_watched = learns and (verdicts[-1].confidence or 0) >= CONFIDENT
            if name and is_watched and choose_lesson([visit], name, gallery, manifest) is not None:
                gallery = replace(gallery, people=tuple(_taught(each, name, visit) for each in gallery.people))
                week.update(learnt=1, learnt_wrongly=int(name != truth))
    return list(weeks.values())


def _taught(person: EnrolledPerson, name: str, lesson: EmbeddedSample) -> EnrolledPerson:
    if person.person_id != name:
        return person
    earlier = [] if person.learnt is None else [person.learnt]
    return replace(person, learnt=np.concatenate([*earlier, lesson.templates()])[-MAX_LEARNT:])


def _film(recipe: NinetyDaysRecipe, rate_hz: float) -> Iterator[list[tuple[str | None, bytes]]]:
    """The enrolment, and then each day."""
    model, rng = BodyModel(), np.random.default_rng(recipe.seed)
    seeds = iter(range(FIRST_SEED + 10_000 * recipe.seed, 2 * FIRST_SEED, 2))
    residents = [model.body(next(seeds)) for _ in range(recipe.residents)]
    changes_kg = recipe.weight_change_kg * rng.uniform(0.5, 1, len(residents)) * rng.choice((-1, 1), len(residents))
    walk = functools.partial(_walk, rng=rng, rate_hz=rate_hz)
    yield [
        (str(number), walk(body, dress(model, body, 0, coat=False, bag=False), 360 * side / SIDES))
        for number, body in enumerate(residents)
        for side in range(SIDES)
    ]
    with progress_bar("days", recipe.days) as advance:
        for season in np.linspace(0, 1, recipe.days):
            today: list[tuple[str | None, Body]] = [
                (str(number), with_weight_change(body, season * change_kg))
                for number, (body, change_kg) in enumerate(zip(residents, changes_kg, strict=True))
            ]
            today += [(None, model.body(next(seeds))) for _ in range(recipe.strangers_a_day)]
            visits = []
            for name, body in today:
                has_coat = bool(rng.random() < season)
                outfit = int(WARDROBE + rng.integers(COATS) if has_coat else rng.integers(WARDROBE))
                visits.append((name, walk(body, dress(model, body, outfit, coat=has_coat), rng.uniform(0, 360))))
            yield visits
            advance("")


def _walk(body: Body, figure: Figure, heading_deg: float, rng: np.random.Generator, rate_hz: float) -> bytes:
    view, times_s = draw_viewpoint(rng, "wall", TIME_OF_FLIGHT), [step / rate_hz for step in range(VIEWS)]
    return pack_patches(list(perform(body, figure, "walk", view, heading_deg, times_s, rng)))
