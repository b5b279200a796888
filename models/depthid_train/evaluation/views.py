"""What each kind of view is worth to a bundle: simulated people enrol walking, and are probed in one way at a time."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from depthid.bundle.encoding import encode
from depthid.bundle.manifest import Encoding
from depthid.bundle.model import Bundle
from depthid.domain.arrays import Bytes, Floats
from depthid.domain.observation import Patch
from depthid_train.evaluation.metrics import Predictions, detection_rate, top_k
from depthid_train.evaluation.report import Report
from depthid_train.job import Job, fingerprint
from depthid_train.progress import progress_bar
from depthid_train.recipes.schema import Count, Positive, Section, Several, Whole
from depthid_train.simulator.activities import in_part, perform
from depthid_train.simulator.bodies import FIRST_UNSEEN_SEED, Body, BodyModel
from depthid_train.simulator.clothes_dark import Garment, darkened
from depthid_train.simulator.outfits import dress
from depthid_train.simulator.populations import POPULATIONS
from depthid_train.simulator.sensor import STEREO, TIME_OF_FLIGHT, Sensor
from depthid_train.simulator.shots import draw_viewpoint, spoil

FALSE_ALARM_RATE = 0.05  # a hundred people cannot support a lower one
ENROLLED_HEADINGS_DEG = (0, 90, 180, 270)


class ViewsRecipe(Section, frozen=True):
    kind: str
    people: Several
    frames: Count  # of a run
    rate_hz: Positive
    population: Literal["adults", "young-men", "young-women", "elderly"]
    seed: Whole


@dataclass(frozen=True, slots=True)
class Probe:
    activity: str = "walk"
    mounting: str = "wall"
    extent: str = "whole"
    sensor: Sensor = TIME_OF_FLIGHT
    heading_deg: float | None = None  # from facing the sensor; None is any
    coat: bool = False
    dark: tuple[Garment, ...] = ()
    is_spoiled: bool = False


PROBES = {
    "Walking": Probe(),
    "In a coat": Probe(coat=True),
    "Carrying": Probe("carry"),
    "In a dark jacket": Probe(dark=("jacket",)),
    "By a stereo sensor": Probe(sensor=STEREO),
    "From overhead": Probe(mounting="overhead"),
    "No legs": Probe(extent="no legs"),
    "Head and shoulders": Probe(extent="head and shoulders"),
    "Crouching": Probe("crouch"),
    "Seated, facing the sensor": Probe("sit", heading_deg=0),
    "Seated, any heading": Probe("sit"),
    "Lying": Probe("lie"),
    "Headless, merged or broken": Probe(is_spoiled=True),
}


def run_views(job: Job) -> Report:
    recipe, bundle = job.recipe(ViewsRecipe), Bundle(job.model, threads=job.threads)
    encoding = bundle.manifest.encoding
    images = _filmed(recipe, encoding, job.work / f"views-{fingerprint(recipe, encoding)}.npy")
    sums, attention = (np.array(part) for part in zip(*(_pooled(bundle, runs) for runs in images), strict=True))
    enrolled = len(ENROLLED_HEADINGS_DEG)
    templates, names = _unit(sums[:, :enrolled].sum(axis=1)), [str(person) for person in range(recipe.people)]
    rows, figures = [], {}
    for index, view in enumerate(PROBES, enrolled):
        found = Predictions(names, names, names, (_unit(sums[:, index]) @ templates.T).astype(np.float64))
        top1, rate = top_k([found], 1), detection_rate(found, FALSE_ALARM_RATE)
        own, gate = float(np.median(found.own_scores())), float(np.median(attention[:, index]))
        figures[view] = {"top1": top1, "dir": rate, "own_score": own, "gate": gate}
        rows.append({"View": view, "Top-1": str(top1), "DIR": str(rate), "Own": f"{own:.2f}", "Gate": f"{gate:.3f}"})
    conditions = {
        "data": f"SIMULATED crops; {recipe.people} {recipe.population}, other clothes, runs of {recipe.frames} frames",
        "model": bundle.id,
    }
    note = (
        f"DIR is at {FALSE_ALARM_RATE:.0%} of false alarms, with a threshold for each view. Own and Gate are medians."
    )
    return Report("Kinds of view", conditions, rows, {"views": figures}, [note])


def _filmed(recipe: ViewsRecipe, encoding: Encoding, path: Path) -> Bytes:
    """(people, runs, frames, C, H, W): the runs that enrol, then one for each of `PROBES`."""
    if not path.exists():
        model, people = BodyModel(), []
        with progress_bar("simulating", recipe.people) as advance:
            for person in range(recipe.people):
                seed = FIRST_UNSEEN_SEED + 2 * (recipe.seed * 10_000 + person)  # odd seeds are look-alikes
                body, rng = model.body(seed, POPULATIONS[recipe.population]), np.random.default_rng(seed)
                days = [(0, Probe(heading_deg=turn)) for turn in ENROLLED_HEADINGS_DEG]
                days += enumerate(PROBES.values(), 1)
                people.append([encode(_run(model, body, *day, recipe, rng), encoding) for day in days])
                advance("")
        np.save(path.with_suffix(".partial.npy"), np.array(people))
        path.with_suffix(".partial.npy").replace(path)
    images: Bytes = np.load(path)
    return images


def _run(
    model: BodyModel, body: Body, outfit: int, probe: Probe, recipe: ViewsRecipe, rng: np.random.Generator
) -> list[Patch]:
    figure = dress(model, body, outfit, coat=probe.coat, bag=False)
    figure = darkened(figure, probe.dark) if probe.dark else figure
    view = draw_viewpoint(rng, probe.mounting, probe.sensor)
    heading_deg = view.facing_sensor_deg + (rng.uniform(0, 360) if probe.heading_deg is None else probe.heading_deg)
    times_s = [frame / recipe.rate_hz for frame in range(recipe.frames)]
    run = in_part(list(perform(body, figure, probe.activity, view, heading_deg, times_s, rng)), probe.extent, rng)
    return [spoil(patch, rng) for patch in run] if probe.is_spoiled else run


def _pooled(bundle: Bundle, runs: Bytes) -> tuple[Floats, Floats]:
    """Each run's sum of states, as the gate weighs them, and its mean gate."""
    seen = [bundle.attend_run(bundle.embed(run)) for run in runs]
    return np.array([gates @ states for states, gates in seen]), np.array([gates.mean() for _, gates in seen])


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-30))
