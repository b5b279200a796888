"""Whether a track outlasts the person, in rooms with doors, curtains, pets and moved furniture."""

from dataclasses import dataclass

from depthid.vision.observer import Observer
from depthid_train.evaluation.report import Report
from depthid_train.evaluation.track_episodes import CONDITIONS, EpisodesRecipe, Performance, takes
from depthid_train.job import Job
from depthid_train.recipes.schema import Count
from depthid_train.simulator.bodies import BodyModel
from depthid_train.simulator.departures import DEPARTURES, departure

MAX_LINGER_S = 3.0
AFTER_S = 4.0  # on top of the walk from the edge of the view to the scene's own


class DeparturesRecipe(EpisodesRecipe, frozen=True):
    departures: Count


@dataclass(frozen=True, slots=True)
class Departure:
    number: int
    kind: str
    mounting: str
    tracks: int
    lingered_s: float  # from the last frame with any of the person in it, to the last with a track, seen or hidden


def run_departures(job: Job) -> Report:
    recipe = job.recipe(DeparturesRecipe)
    staged = takes(BodyModel(), DEPARTURES, recipe.departures, recipe.seed, "departures")
    results = [watch_departure(take, recipe.fps) for take in staged]
    rows = [_row(kind, [each for each in results if each.kind == kind]) for kind in DEPARTURES]
    conditions = {"data": CONDITIONS, "frames a second": f"{recipe.fps:g}"}
    return Report("Tracks after a departure", conditions, [*rows, _row("all", results)], {"departures": results})


def watch_departure(take: Performance, fps: float) -> Departure:
    observer, tracks, in_view_s, tracked_s = Observer(None), set[int](), 0.0, 0.0
    for frame, truth in departure(take.script, take.kind, AFTER_S, take.sensor).film(fps):
        sighting = observer.observe(frame)
        tracks.update(seen.track for seen in sighting.observations)
        in_view_s = frame.captured_at_s if truth.people else in_view_s
        tracked_s = frame.captured_at_s if sighting.observations or sighting.hidden else tracked_s
    return Departure(take.number, take.kind, take.mounting, len(tracks), max(tracked_s - in_view_s, 0.0))


def _row(kind: str, results: list[Departure]) -> dict[str, str]:
    return {
        "Leaves": kind,
        "Scenes": str(len(results)),
        f"A track stays over {MAX_LINGER_S:g} s": str(sum(each.lingered_s > MAX_LINGER_S for each in results)),
        "No track at all": str(sum(each.tracks == 0 for each in results)),
        "More than one track": str(sum(each.tracks > 1 for each in results)),
    }
