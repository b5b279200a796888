"""`python -m depthid_train.simulator.demo FOLDER` rebuilds the recordings that `depthid demo` plays.

The cast is drawn to differ plainly in build, so this is a demonstration and measures nothing.
"""

import json
from pathlib import Path

import numpy as np
import typer

from depthid.sources.recordings.native import SUFFIX, RecordingWriter
from depthid_train.simulator import poses
from depthid_train.simulator.bodies import FIRST_UNSEEN_SEED, Body, BodyModel
from depthid_train.simulator.outfits import dress
from depthid_train.simulator.rooms import MOUNTINGS, furnished_room
from depthid_train.simulator.routes import Route, mingle, stroll
from depthid_train.simulator.scenes import Actor, Scene

_ENROLLED = ("Ada", "Bo", "Cy")
_HEIGHT_RANKS = (0.03, 0.65, 0.97, 0.33)  # among the bodies drawn; the last is the stranger
_MOUNTING = MOUNTINGS["wall"]
_ROOM_S, _ROOM_FPS, _ENROLMENT_FPS = 24, 15, 7.5
_STARTS_M = ((-3.2, 2.6), (-4.6, 3.4), (-5.9, 2.4), (-7.0, 3.1))
# Across the view and back, and to and from the sensor, so that all four sides are seen.
_ENROLMENT_WALK_M = ((-2.9, 2.6), (0.7, 2.1), (0.9, 3.7), (-0.7, 3.7), (-0.6, 2.0), (0.5, 2.7), (-1.6, 3.0))


def build_demo(folder: Path, seed: int = 0) -> None:
    """Write the demo's room, an enrolment recording of three of its four people in other clothes, and an index."""
    model, rng = BodyModel(), np.random.default_rng(seed)
    room = furnished_room(_MOUNTING, rng)
    drawn = sorted(map(model.body, FIRST_UNSEEN_SEED + 2 * rng.integers(10**6, size=40)), key=lambda b: b.height_m)
    cast = [drawn[int(rank * len(drawn))] for rank in _HEIGHT_RANKS]

    def act(body: Body, outfit: int, route: Route) -> Actor:
        return Actor(body, dress(model, body, outfit), route, [(0, poses.standing(body, rng))])

    folder.mkdir(parents=True, exist_ok=True)
    routes = mingle(_MOUNTING, _STARTS_M, [0.95] * len(cast), _ROOM_S, rng, leave_at_s=_ROOM_S - 6)
    actors = [act(body, 1, route) for body, route in zip(cast, routes, strict=True)]
    scene = _record(Scene(room, _MOUNTING.floor, _ROOM_S, actors), _ROOM_FPS, folder / "room")
    walk, people = stroll(_ENROLMENT_WALK_M, 1.0), {}
    for name, body in zip(_ENROLLED, cast, strict=False):
        alone = Scene(room, _MOUNTING.floor, float(walk.times_s[-1]), [act(body, 0, walk)])
        people[name] = [_record(alone, _ENROLMENT_FPS, folder / name.lower())]
    index = {"format": 1, "simulated": True, "scene": scene, "people": people}
    (folder / "index.json").write_text(json.dumps(index, indent=2) + "\n")


def _record(scene: Scene, fps: float, stem: Path) -> str:
    path = stem.with_suffix(SUFFIX)
    path.unlink(missing_ok=True)
    with RecordingWriter(path) as writer:
        for frame, _ in scene.film(fps, frozen_noise=True):
            writer.write(frame)
    path.chmod(0o644)  # recordings are private by default, but these ship
    return path.name


if __name__ == "__main__":
    typer.run(build_demo)
