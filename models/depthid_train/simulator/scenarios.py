"""Scenes that put tracking to the test. Nobody in them is a training body."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from depthid.domain.geometry import Floor
from depthid_train.simulator import furniture, poses
from depthid_train.simulator.bodies import FIRST_UNSEEN_SEED, Body, BodyModel
from depthid_train.simulator.mesh import Mesh
from depthid_train.simulator.outfits import dress
from depthid_train.simulator.rooms import MOUNTINGS, Thing, furnished_room, workplace
from depthid_train.simulator.routes import Route, mingle
from depthid_train.simulator.scenes import Actor, Prop, Scene
from depthid_train.simulator.skeleton import ELBOWS, HIPS, SHOULDERS, Figure, Pose

ARRIVES_AT_S = 5.0  # when someone who walks in alone reaches the middle
LEAVES_AT_S = 8.0
_OUTSIDE_M = -3.6  # x of a place that no mounting sees
_RIGHT, _LEFT = 90.0, -90.0  # headings

MOVABLE: dict[str, Callable[[np.random.Generator], Mesh]] = {
    "chair": furniture.chair,
    "parcels": furniture.parcels,
    "coat stand": furniture.coat_stand,
    "wheelchair": furniture.wheelchair,
}


def _seat_height_m(figure: Figure, pose: Pose) -> float:
    return float(figure.posed(pose)[1][HIPS, 2].mean()) - 0.09


class Scenarios:
    """Scenes in one room. Each seed gives other furniture, people and paths."""

    def __init__(self, model: BodyModel, mounting: str = "wall", seed: int = 0) -> None:
        self._model, self._mounting, self._seed = model, MOUNTINGS[mounting], seed
        self._room = furnished_room(self._mounting, np.random.default_rng([seed, 0]))
        self._x_m, self._y_m = self._mounting.spot(0, 0.5)

    def empty(self, seconds: float = 30) -> Scene:
        return Scene(self._room, self._mounting.floor, seconds, seed=self._seed)

    def walkers(self, count: int = 6, seconds: float = 30, *, from_the_start: bool = False) -> Scene:
        """They file in from the left, or are all in view in the first frame, and then mingle."""
        rng, cast = self._rng(), [self._cast(number) for number in range(count)]
        starts_m = [np.array((_OUTSIDE_M - 0.7 * number, self._y_m + rng.normal(0, 0.2))) for number in range(count)]
        if from_the_start:
            starts_m = [self._mounting.spot(cell % 4 / 2 - 0.75, cell // 4 / 3) for cell in rng.permutation(16)[:count]]
        speeds_m_s = [poses.walking_speed_m_s(body) * rng.uniform(0.7, 1.05) for body, _ in cast]
        routes = mingle(self._mounting, starts_m, speeds_m_s, seconds, rng)
        actors = [
            Actor(body, figure, route, [(time_s, poses.standing(body, rng)) for time_s in np.arange(0, seconds, 2)])
            for (body, figure), route in zip(cast, routes, strict=True)
        ]
        return replace(self.empty(seconds), actors=actors)

    def knocked(self, count: int = 2, seconds: float = 30) -> Scene:
        """Walkers, and a sensor that slips by some degrees a third of the way through."""
        floor = self._mounting.floor
        slipped = Floor.from_mounting(floor.sensor_height_m, floor.tilt_deg - 6, 3)
        return replace(self.walkers(count, seconds), knock=(seconds / 3, slipped))

    def standing(self, seconds: float = 600) -> Scene:
        """Someone walks in and stands quite still."""
        body, figure = self._cast()
        actor = Actor(body, figure, Route.through(self._arrival()), [(0, poses.standing(body, self._rng()))])
        return replace(self.empty(ARRIVES_AT_S + seconds), actors=[actor])

    def seated(self, seconds: float = 600, *, from_the_start: bool = False) -> Scene:
        """Someone sits down at a desk, facing the sensor across it, and keeps quite still."""
        rng, (body, figure) = self._rng(), self._cast()
        upright = poses.standing(body, rng)
        sitting = poses.sitting(upright, rng)
        stops = [*self._arrival(), (ARRIVES_AT_S + 0.7, self._x_m, self._y_m, 0)]
        postures = [(ARRIVES_AT_S + 0.5, upright), (ARRIVES_AT_S + 2, sitting)]
        first = -1 if from_the_start else 0
        things = [*workplace(rng), Thing(furniture.chair(rng, _seat_height_m(figure, sitting)))]
        placed = (thing.placed(np.array((self._x_m, self._y_m)), 0) for thing in things)
        return replace(
            self.empty(ARRIVES_AT_S + seconds),
            room=replace(self._room, things=(*self._room.things, *placed)),
            actors=[Actor(body, figure, Route.through(stops[first:]), postures[first:])],
        )

    def fallen(self, seconds: float = 600) -> Scene:
        """Someone walks in, falls, and lies quite still."""
        rng, (body, figure) = self._rng(), self._cast()
        upright = poses.standing(body, rng)
        stops = [*self._arrival(), (ARRIVES_AT_S + 0.9, self._x_m + 0.2, self._y_m, _RIGHT + rng.uniform(-90, 90))]
        postures = [(ARRIVES_AT_S, upright), (ARRIVES_AT_S + 0.9, poses.lying(upright, rng))]
        return replace(self.empty(ARRIVES_AT_S + seconds), actors=[Actor(body, figure, Route.through(stops), postures)])

    def in_wheelchair(self, seconds: float = 600, *, gets_up: bool = False) -> Scene:
        """Someone rolls in and stays; or gets up and walks away, leaving the wheelchair empty."""
        rng, (body, figure) = self._rng(), self._cast()
        upright = poses.standing(body, rng)
        sitting = poses.sitting(upright, rng)
        chair = Prop(Thing(furniture.wheelchair(rng, _seat_height_m(figure, sitting))), Route.through(self._arrival()))
        actor = Actor(body, figure, chair.route, [(0, sitting)], walks_from_s=math.inf)
        if gets_up:
            x_m, y_m, up_s = self._x_m, self._y_m, LEAVES_AT_S - 1.5
            stops = [*self._arrival(), (up_s - 1, x_m, y_m, _RIGHT), (up_s, x_m + 0.45, y_m, _RIGHT)]
            stops += [(up_s + 0.8, x_m + 0.6, y_m - 0.7, 0), *self._departure(x_m + 0.3, y_m - 0.8)]
            actor = Actor(body, figure, Route.through(stops), [(up_s - 1, sitting), (up_s, upright)], up_s)
        return replace(self.empty(ARRIVES_AT_S + seconds), actors=[actor], props=[chair])

    def with_frame(self, seconds: float = 600) -> Scene:
        """Someone comes in behind a walking frame, and stays leaning on it."""
        (body, figure), route = self._cast(), Route.through(self._arrival())
        actor = Actor(body, figure, route, [(0, self._pushing(body))])
        frame = Prop(Thing(furniture.walking_frame()), route)
        return replace(self.empty(ARRIVES_AT_S + seconds), actors=[actor], props=[frame])

    def moved(self, what: str = "chair", seconds: float = 30) -> Scene:
        """Someone pushes one of MOVABLE from the edge of the view to the middle, and leaves."""
        (body, figure), x_m, y_m = self._cast(), self._x_m, self._y_m
        from_m = self._mounting.spot(-0.7, 0.5)[0]
        pushed = [(3, from_m, y_m, _RIGHT), (ARRIVES_AT_S, x_m + 0.65, y_m, _RIGHT)]
        stops = [(1, _OUTSIDE_M, y_m, _RIGHT), (3, from_m - 0.65, y_m, _RIGHT), (ARRIVES_AT_S, x_m, y_m, _RIGHT)]
        stops += [(LEAVES_AT_S - 1, x_m, y_m, _RIGHT), *self._departure(x_m, y_m)]
        upright, pushing = poses.standing(body, self._rng()), self._pushing(body)
        postures = [(2.5, upright), (3, pushing), (LEAVES_AT_S - 2, pushing), (LEAVES_AT_S - 1, upright)]
        return replace(
            self.empty(LEAVES_AT_S + seconds),
            actors=[Actor(body, figure, Route.through(stops), postures)],
            props=[Prop(Thing(MOVABLE[what](self._rng())), Route.through(pushed))],
        )

    def door_opened(self, seconds: float = 30) -> Scene:
        """Someone walks up to a door, swings it open and leaves it so."""
        (body, figure), x_m, y_m = self._cast(), self._x_m, self._y_m
        swing = [(ARRIVES_AT_S, x_m + 1.2, y_m + 0.4, 180), (LEAVES_AT_S - 1, x_m + 1.2, y_m + 0.4, 260)]
        stops = [*self._arrival(), (LEAVES_AT_S - 1, x_m, y_m, _RIGHT), *self._departure(x_m, y_m)]
        return replace(
            self.empty(LEAVES_AT_S + seconds),
            actors=[Actor(body, figure, Route.through(stops), [(0, poses.standing(body, self._rng()))])],
            props=[Prop(Thing(furniture.door()), Route.through(swing))],
        )

    def _rng(self) -> np.random.Generator:
        return np.random.default_rng([self._seed, 1])

    def _cast(self, number: int = 0) -> tuple[Body, Figure]:
        body = self._model.body(FIRST_UNSEEN_SEED + 100 * self._seed + 2 * number)
        return body, dress(self._model, body, 0)

    def _pushing(self, body: Body) -> Pose:
        pose = poses.standing(body, self._rng())
        pose[SHOULDERS, 0], pose[ELBOWS, 0] = 25, 30
        return pose

    def _arrival(self) -> list[tuple[float, float, float, float]]:
        return [(1, _OUTSIDE_M, self._y_m, _RIGHT), (ARRIVES_AT_S, self._x_m, self._y_m, _RIGHT)]

    def _departure(self, x_m: float, y_m: float) -> list[tuple[float, float, float, float]]:
        return [(LEAVES_AT_S, x_m, y_m, _LEFT), (LEAVES_AT_S + 3.5, _OUTSIDE_M, y_m, _LEFT)]
