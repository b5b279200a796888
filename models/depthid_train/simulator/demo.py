"""`python -m depthid_train.simulator.demo FOLDER` rebuilds the recordings that `depthid demo` plays.

The cast is drawn to differ plainly in build, so this is a demonstration and measures nothing.
"""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import cv2
import numpy as np
import typer

from depthid.domain.frame import Frame
from depthid.sources.recordings.native import SUFFIX, RecordingWriter
from depthid_train.simulator import home, poses
from depthid_train.simulator.bodies import FIRST_UNSEEN_SEED, BodyModel
from depthid_train.simulator.home_life import Errand, away, enter, leave, live, sit
from depthid_train.simulator.outfits import dress
from depthid_train.simulator.rooms import MOUNTINGS, furnished_room
from depthid_train.simulator.routes import stroll
from depthid_train.simulator.scenes import Actor, Scene, Truth

_ENROLLED = ("Ada", "Bo", "Cy")
_HEIGHT_RANKS = (0.03, 0.65, 0.97, 0.33)  # among the bodies drawn; the last is the stranger
_MOUNTING = MOUNTINGS["wall"]
_HOME_S, _HOME_FPS, _ENROLMENT_FPS = 64, 8, 7.5
# Across the view and back, and to and from the sensor, so that all four sides are seen.
_ENROLMENT_WALK_M = ((-2.9, 2.6), (0.7, 2.1), (0.9, 3.7), (-0.7, 3.7), (-0.6, 2.0), (0.5, 2.7), (-1.6, 3.0))
_ERRANDS = (
    [away(0.5), *enter(), Errand((2.6, 2.6), 1), *sit(0, 22), *leave()],
    [away(3), *enter(), Errand((3.4, 2.2), 2), Errand((5.6, 2.4), 9), Errand((3.8, 3.0), 5), *leave()],
    [away(6), *enter(False), Errand((-3.0, 2.4), 2), *enter()[2:], Errand((4.6, 3.2), 16), *leave()],
    [away(13), *enter(False), Errand((-3.4, 2.6), 4), *enter()[2:], Errand((2.4, 2.4), 7), *leave()],
)
_RECORDINGS = {"hall": "hall", "lounge": "room", "kitchen": "kitchen"}  # the README's examples play the lounge's
_ZONES_M = {  # two corners on the plan
    "Front door": ((-5.9, 2.5), (-4.9, 3.7)),
    "Armchairs": ((1.0, 3.7), (4.6, 4.9)),
    "Cooker": ((5.0, 1.5), (6.6, 3.3)),
}
_PLAN_MARGIN_M, _PLAN_PX_PER_M = 0.5, 100


def build_demo(folder: Path, seed: int = 0) -> None:
    """Write the home's three recordings and plan, an enrolment of three of its four people, and an index."""
    model, rng = BodyModel(), np.random.default_rng(seed)
    room = furnished_room(_MOUNTING, rng)
    drawn = sorted(map(model.body, FIRST_UNSEEN_SEED + 2 * rng.integers(10**6, size=40)), key=lambda b: b.height_m)
    cast = [drawn[int(rank * len(drawn))] for rank in _HEIGHT_RANKS]
    folder.mkdir(parents=True, exist_ok=True)

    dressed = [(body, dress(model, body, 1, coat=False)) for body in cast]
    day = home.Home(_HOME_S, live(dressed, [iter(errands) for errands in _ERRANDS], _HOME_S, rng), seed)
    sensors = {}
    for name, placement in home.PLACEMENTS.items():
        recording = _record(day.film(name, _HOME_FPS, frozen_noise=True), folder / _RECORDINGS[name])
        sensors[name] = {"recording": recording, "placement": asdict(placement)}
    walk, people = stroll(_ENROLMENT_WALK_M, 1.0), {}
    for name, body in zip(_ENROLLED, cast, strict=False):
        actor = Actor(body, dress(model, body, 0, coat=False), walk, [(0, poses.standing(body, rng))])
        alone = Scene(room, _MOUNTING.floor, float(walk.times_s[-1]), [actor])
        people[name] = [_record(alone.film(_ENROLMENT_FPS, frozen_noise=True), folder / name.lower())]
    zones = {name: [(x0, y0), (x1, y0), (x1, y1), (x0, y1)] for name, ((x0, y0), (x1, y1)) in _ZONES_M.items()}
    index = {"format": 2, "simulated": True, "scene": sensors["lounge"]["recording"], "people": people}
    index |= {"sensors": sensors, "zones": zones, "plan": _draw_plan(folder / "plan.png")}
    (folder / "index.json").write_text(json.dumps(index, indent=2) + "\n")


def _record(film: Iterable[tuple[Frame, Truth]], stem: Path) -> str:
    path = stem.with_suffix(SUFFIX)
    path.unlink(missing_ok=True)
    with RecordingWriter(path, one_key_frame=True) as writer:
        for frame, _ in film:
            writer.write(frame)
    path.chmod(0o644)  # recordings are private by default, but these ship
    return path.name


def _draw_plan(path: Path) -> dict[str, object]:
    corner_m = np.array((home.WEST_M, 0)) - _PLAN_MARGIN_M
    size_m = np.array((home.EAST_M, home.NORTH_M)) + _PLAN_MARGIN_M - corner_m
    picture = np.full((size_m[::-1] * _PLAN_PX_PER_M).round().astype(int), 255, np.uint8)
    for x_m, y_m, _ in home.SEATS:
        centre_px = ((x_m, y_m) - corner_m) * _PLAN_PX_PER_M
        cv2.circle(picture, centre_px.astype(int).tolist(), _PLAN_PX_PER_M // 4, (190,), 3, cv2.LINE_AA)
    walls_px = ((np.array(home.WALLS) - corner_m) * _PLAN_PX_PER_M).astype(np.int32)
    cv2.polylines(picture, list(walls_px), False, (70,), _PLAN_PX_PER_M // 10)
    cv2.imwrite(str(path), picture[::-1])
    return {"picture": path.name, "width_m": float(size_m[0]), "origin_xy_m": corner_m.tolist()}


if __name__ == "__main__":
    typer.run(build_demo)
