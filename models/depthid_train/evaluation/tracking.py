"""The tracking trials: simulated scenes, each with a target."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from rich.table import Table

from depthid.bundle.model import Bundle
from depthid_train.evaluation.tracking_scores import last_track_s, score_crowd, share_kept, watch
from depthid_train.progress import progress_bar
from depthid_train.simulator.bodies import BodyModel
from depthid_train.simulator.rooms import MOUNTINGS
from depthid_train.simulator.scenarios import ARRIVES_AT_S, LEAVES_AT_S, MOVABLE, Scenarios
from depthid_train.simulator.scenes import Scene
from depthid_train.simulator.sensor import STRUCTURED_LIGHT

MIN_IDF1 = 0.9
MAX_LINGER_S = 10.0


@dataclass(frozen=True, slots=True)
class Outcome:
    scene: str
    measure: str
    value: float  # the mean of the rooms for IDF1, otherwise the worst
    target: str
    passed: bool
    detail: str = ""


def evaluate_tracking(bundle: Bundle | None, *, quick: bool = False, seed: int = 0) -> list[Outcome]:
    """Each trial in three rooms. `quick` takes one room, shorter scenes and fewer frames of the still ones."""
    trials = Trials(BodyModel(), bundle, range(seed, seed + (1 if quick else 3)))
    planned = list(_plan(trials, *((20, 60, 5) if quick else (40, 600, 30))))
    outcomes = []
    with progress_bar("tracking in simulated rooms", len(planned)) as advance:
        for trial in planned:
            outcomes.append(trial())
            advance(outcomes[-1].scene)
    return outcomes


def tracking_table(outcomes: list[Outcome]) -> Table:
    table = Table("Scene", "Measure", "Result", "Target", "Met", "", title="Tracking, simulated", box=None)
    for row in outcomes:
        table.add_row(row.scene, row.measure, f"{row.value:.3f}", row.target, "yes" if row.passed else "NO", row.detail)
    return table


@dataclass(frozen=True, slots=True)
class Trials:
    model: BodyModel
    bundle: Bundle | None
    seeds: range  # one room each

    def crowd(self, name: str, make: Callable[[Scenarios], Scene], mounting: str = "wall", fps: float = 30) -> Outcome:
        scores = [score_crowd(watch(scene, self.bundle, fps)) for scene in self._scenes(make, mounting)]
        idf1 = sum(score.idf1 for score in scores) / len(scores)
        detail = f"{sum(score.switches for score in scores)} id switches, worst {min(s.idf1 for s in scores):.2f}"
        return Outcome(name, "IDF1", idf1, f">= {MIN_IDF1}", idf1 >= MIN_IDF1, detail)

    def staying(
        self, name: str, make: Callable[[Scenarios], Scene], mounting: str = "wall", fps: float = 30
    ) -> Outcome:
        """One person must keep one track, from before they settle to the end."""
        scenes = self._scenes(make, mounting)
        share = min(share_kept(watch(scene, self.bundle, fps), ARRIVES_AT_S) for scene in scenes)
        return Outcome(name, "share kept", share, "1", share == 1)

    def leaving(
        self, name: str, make: Callable[[Scenarios], Scene], mounting: str = "wall", fps: float = 30
    ) -> Outcome:
        """No track may linger once the person has turned to go. Their own takes some 5 s to leave and end."""
        scenes = self._scenes(make, mounting)
        linger_s = max(last_track_s(watch(scene, self.bundle, fps)) for scene in scenes) - LEAVES_AT_S
        return Outcome(name, "last track, s", linger_s, f"<= {MAX_LINGER_S:g}", linger_s <= MAX_LINGER_S)

    def _scenes(self, make: Callable[[Scenarios], Scene], mounting: str) -> Iterator[Scene]:
        return (make(Scenarios(self.model, mounting, seed)) for seed in self.seeds)


def _plan(trials: Trials, walk_s: float, stay_s: float, still_fps: float) -> Iterator[Callable[[], Outcome]]:
    six = partial(Scenarios.walkers, count=6, seconds=walk_s)
    for mounting in MOUNTINGS:
        yield partial(trials.crowd, f"six walkers, {mounting}", six, mounting)
    yield partial(trials.crowd, "six walkers, 5 frames a second", six, fps=5)
    yield partial(trials.crowd, "six walkers from the first frame", partial(six, from_the_start=True))
    yield partial(trials.crowd, "six walkers, second Kinect", lambda room: replace(six(room), ripple_mm=30))
    yield partial(
        trials.crowd, "six walkers, structured light", lambda room: replace(six(room), sensor=STRUCTURED_LIGHT)
    )

    staying = partial(trials.staying, fps=still_fps)
    yield partial(staying, "seated", lambda room: room.seated(stay_s))
    yield partial(staying, "fallen", lambda room: room.fallen(stay_s))
    briefly_s = min(stay_s, 120)
    yield partial(staying, "fallen, overhead", lambda room: room.fallen(briefly_s), "overhead")
    yield partial(staying, "seated from the first frame", lambda room: room.seated(briefly_s, from_the_start=True))
    yield partial(staying, "standing still", lambda room: room.standing(briefly_s))
    yield partial(staying, "in a wheelchair", lambda room: room.in_wheelchair(briefly_s))
    yield partial(staying, "with a walking frame", lambda room: room.with_frame(briefly_s))

    leaving = partial(trials.leaving, fps=max(still_fps, 15))
    for what in MOVABLE:
        yield partial(leaving, f"moved {what}", partial(Scenarios.moved, what=what))
    yield partial(leaving, "opened door", Scenarios.door_opened)
    yield partial(leaving, "got out of a wheelchair", lambda room: room.in_wheelchair(30, gets_up=True))
