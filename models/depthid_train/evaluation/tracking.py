"""The tracking trials: simulated scenes, each with a target."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

from msgspec import Meta

from depthid.bundle.model import Bundle
from depthid.domain.errors import InputError
from depthid_train.evaluation.report import Report
from depthid_train.evaluation.tracking_scores import Step, last_track_s, score_crowd, share_kept, watch
from depthid_train.job import Job
from depthid_train.progress import progress_bar
from depthid_train.recipes.schema import Count, Section, Whole
from depthid_train.simulator.bodies import BodyModel
from depthid_train.simulator.rooms import MOUNTINGS
from depthid_train.simulator.scenarios import ARRIVES_AT_S, LEAVES_AT_S, MOVABLE, Scenarios
from depthid_train.simulator.scenes import Scene
from depthid_train.simulator.sensor import STRUCTURED_LIGHT

MIN_IDF1, MIN_PLAIN_IDF1 = 0.9, 0.93  # with a handicap such as few frames, and without
MAX_LINGER_S = 10.0


class TrackingRecipe(Section, frozen=True):
    kind: str
    seed: Whole
    rooms: Count
    walk_s: Annotated[float, Meta(ge=5, le=3600)]
    walk_fps: Annotated[float, Meta(ge=1, le=60)]
    stay_s: Annotated[float, Meta(ge=1, le=86400)]
    still_fps: Annotated[float, Meta(ge=1, le=60)]
    only: str


@dataclass(frozen=True, slots=True)
class Outcome:
    measure: str
    value: float
    target: str
    is_met: bool
    by_room: list[float]
    id_switches: int | None = None
    idf1_either_way: float | None = None


@dataclass(frozen=True, slots=True)
class Trial:
    name: str
    judge: Callable[[Sequence[Iterator[Step]]], Outcome]
    stage: Callable[[Scenarios], Scene]
    mounting: str = "wall"
    fps: float = 30

    def run(self, model: BodyModel, bundle: Bundle, seeds: Sequence[int]) -> Outcome:
        scenes = (self.stage(Scenarios(model, self.mounting, seed)) for seed in seeds)
        return self.judge([watch(scene, bundle, self.fps) for scene in scenes])


def run_tracking(job: Job) -> Report:
    recipe = job.recipe(TrackingRecipe)
    trials = [trial for trial in plan(recipe) if recipe.only in trial.name]
    if not trials:
        raise InputError(f"recipe {job.name}: no trial has {recipe.only!r} in its name")
    model, bundle, outcomes = BodyModel(), Bundle(job.model, threads=job.threads), {}
    with progress_bar("tracking", len(trials)) as advance:
        for trial in trials:
            outcomes[trial.name] = trial.run(model, bundle, range(recipe.seed, recipe.seed + recipe.rooms))
            advance(trial.name)
    conditions = {
        "data": f"simulated, {recipe.rooms} room(s) a trial from seed {recipe.seed}",
        "crowds": f"{recipe.walk_s:g} s at {recipe.walk_fps:g} frames a second",
        "seated and fallen": f"{recipe.stay_s:g} s at {recipe.still_fps:g} frames a second",
    }
    rows = [_row(name, outcome) for name, outcome in outcomes.items()]
    return Report("Tracking in simulated rooms", conditions, rows, {"trials": outcomes})


def plan(recipe: TrackingRecipe) -> Iterator[Trial]:
    walk_s, stay_s, crowd = recipe.walk_s, recipe.stay_s, partial(Trial, fps=recipe.walk_fps)
    six = partial(Scenarios.walkers, count=6, seconds=walk_s)
    for mounting in MOUNTINGS:
        yield crowd(f"six walkers, {mounting}", partial(_crowd, least=MIN_PLAIN_IDF1), six, mounting)
    yield crowd("six walkers, 5 frames a second", _crowd, six, fps=5)
    yield crowd("six walkers from the first frame", _crowd, partial(six, from_the_start=True))
    yield crowd("six walkers, second Kinect", _crowd, lambda room: replace(six(room), ripple_mm=30))
    yield crowd("six walkers, structured light", _crowd, lambda room: replace(six(room), sensor=STRUCTURED_LIGHT))
    yield crowd("two walkers, knocked sensor", _crowd, lambda room: room.knocked(2, walk_s))

    alone, briefly_s = partial(Trial, fps=recipe.still_fps), min(stay_s, 120)
    yield alone("seated", _staying, lambda room: room.seated(stay_s))
    yield alone("fallen", _staying, lambda room: room.fallen(stay_s))
    yield alone("fallen, overhead", _staying, lambda room: room.fallen(briefly_s), "overhead")
    yield alone("seated from the first frame", _staying, lambda room: room.seated(briefly_s, from_the_start=True))
    yield alone("standing still", _staying, lambda room: room.standing(briefly_s))
    yield alone("in a wheelchair", _staying, lambda room: room.in_wheelchair(briefly_s))
    yield alone("with a walking frame", _staying, lambda room: room.with_frame(briefly_s))

    for what in MOVABLE:
        yield alone(f"moved {what}", _leaving, partial(Scenarios.moved, what=what))
    yield alone("opened door", _leaving, Scenarios.door_opened)
    yield alone("got out of a wheelchair", _leaving, lambda room: room.in_wheelchair(30, gets_up=True))


def _crowd(rooms: Sequence[Iterator[Step]], least: float = MIN_IDF1) -> Outcome:
    scores = [score_crowd(steps) for steps in rooms]
    idf1s = [score.idf1 for score in scores]
    mean = sum(idf1s) / len(idf1s)
    switches, either_way = sum(s.switches for s in scores), sum(s.idf1_either_way for s in scores) / len(scores)
    return Outcome("mean IDF1", mean, f">= {least}", mean >= least, idf1s, switches, either_way)


def _staying(rooms: Sequence[Iterator[Step]]) -> Outcome:
    """One person must keep one track, from before they settle to the end."""
    shares = [share_kept(steps, ARRIVES_AT_S) for steps in rooms]
    return Outcome("least share kept", min(shares), "1", min(shares) == 1, shares)


def _leaving(rooms: Sequence[Iterator[Step]]) -> Outcome:
    """No track may linger once the person has turned to go. Their own takes some seconds to leave and end."""
    lingers_s = [last_track_s(steps) - LEAVES_AT_S for steps in rooms]
    return Outcome("last track, s", max(lingers_s), f"<= {MAX_LINGER_S:g}", max(lingers_s) <= MAX_LINGER_S, lingers_s)


def _row(name: str, outcome: Outcome) -> dict[str, str]:
    return {
        "Trial": name,
        "Measure": outcome.measure,
        "Result": f"{outcome.value:.4g}",
        "Target": outcome.target,
        "Met": "yes" if outcome.is_met else "NO",
        "By room": " ".join(f"{value:.3g}" for value in outcome.by_room),
        "Id switches": "" if outcome.id_switches is None else str(outcome.id_switches),
        "IDF1 either way": "" if outcome.idf1_either_way is None else f"{outcome.idf1_either_way:.3g}",
    }
