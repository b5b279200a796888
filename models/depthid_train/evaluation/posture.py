"""Whether postures are right, falls raise an alert, and what only looks like a fall does not."""

from dataclasses import dataclass

from depthid.bundle.model import Bundle
from depthid.domain.identity import Gallery
from depthid.domain.rule import Rule, When
from depthid.pipeline.stages import Pipeline
from depthid.site.alerts.watch import Watch
from depthid.vision.observer import Observer
from depthid_train.evaluation.report import Report
from depthid_train.evaluation.track_episodes import CONDITIONS, EpisodesRecipe, Performance, takes
from depthid_train.evaluation.tracking_scores import is_in_plain_view
from depthid_train.job import Job
from depthid_train.recipes.schema import Count
from depthid_train.simulator.bodies import BodyModel
from depthid_train.simulator.episodes import FALLS, LOOK_ALIKES, episode
from depthid_train.simulator.rooms import MOUNTINGS

RULE_S = 2.0  # on the floor for this long raises the alert
IN_TIME_S = 5.0  # after that
LOOK_ALIKE_S = 5.0  # for which each is held
GRACE_S = 1.0  # after a change of posture, before frames are judged


class PostureRecipe(EpisodesRecipe, frozen=True):
    falls: Count
    look_alikes: Count


@dataclass(frozen=True, slots=True)
class Watched:
    number: int
    kind: str
    mounting: str
    frames: int  # with a posture held: while they walk, those in plain view, and afterwards all
    right: int  # of those; a frame with no track is wrong
    tracks: int
    has_alert: bool
    is_alert_early: bool  # before they were down


def run_posture(job: Job) -> Report:
    recipe, model, bundle = job.recipe(PostureRecipe), BodyModel(), Bundle(job.model, threads=job.threads)
    falls, alikes = (
        [watch_episode(take, bundle, recipe.fps) for take in takes(model, kinds, count, recipe.seed, label)]
        for kinds, count, label in ((FALLS, recipe.falls, "falls"), (LOOK_ALIKES, recipe.look_alikes, "look-alikes"))
    )
    groups = {kind: [each for each in falls + alikes if each.kind == kind] for kind in (*FALLS, *LOOK_ALIKES)}
    for name, results in ("falls", falls), ("look-alikes", alikes):
        groups |= {
            f"{name}, {mounting}": [each for each in results if each.mounting == mounting] for mounting in MOUNTINGS
        }
        groups[f"all {name}"] = results
    conditions = {
        "data": CONDITIONS,
        "frames a second": f"{recipe.fps:g}",
        "alerts": f"on the floor for {RULE_S:g} s; a fall is watched for {IN_TIME_S:g} s more",
    }
    rows = [_row(name, results) for name, results in (groups | {"all": falls + alikes}).items() if results]
    return Report("Posture and falls", conditions, rows, {"falls": falls, "look_alikes": alikes})


def watch_episode(take: Performance, bundle: Bundle, fps: float) -> Watched:
    staged = episode(take.script, take.kind, RULE_S + IN_TIME_S if take.kind in FALLS else LOOK_ALIKE_S, take.sensor)
    observer, pipeline = Observer(None), Pipeline(bundle, Gallery(bundle.id, ()))
    watch, alerts_s, tracks, marks = Watch([Rule(1, When.ON_FLOOR, for_s=RULE_S)]), [], set[int](), []
    for frame, truth in staged.scene.film(fps):
        sighting, now_s = observer.observe(frame), frame.captured_at_s
        alerts_s += [now_s for _ in watch.step(now_s, pipeline.follow(sighting).events, pipeline.site.subjects())]
        tracks.update(seen.track for seen in sighting.observations)
        held = [posture for from_s, until_s, posture in staged.stretches if from_s + GRACE_S <= now_s <= until_s]
        if held and (now_s > staged.settled_s or any(map(is_in_plain_view, truth.people))):
            marks.append([seen.posture for seen in sighting.observations] == held)
    is_early = any(at_s < staged.settled_s for at_s in alerts_s)
    return Watched(take.number, take.kind, take.mounting, len(marks), sum(marks), len(tracks), bool(alerts_s), is_early)


def _row(name: str, results: list[Watched]) -> dict[str, str]:
    frames = sum(each.frames for each in results)
    return {
        "Scenes": name,
        "Count": str(len(results)),
        "Posture right": f"{sum(each.right for each in results) / max(frames, 1):.1%} of {frames}",
        "One track throughout": str(sum(each.tracks == 1 for each in results)),
        "Alerts": str(sum(each.has_alert for each in results)),
        "Of them, before landing": str(sum(each.is_alert_early for each in results if each.kind in FALLS)),
    }
