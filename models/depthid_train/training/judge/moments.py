"""One moment in a room: who is where, and what has been moved."""

from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from depthid.domain.observation import Posture
from depthid_train.simulator import fittings, furniture
from depthid_train.simulator.episodes import turned
from depthid_train.simulator.mesh import Mesh, join
from depthid_train.simulator.rooms import Thing
from depthid_train.simulator.scenes import Person
from depthid_train.simulator.skeleton import HIPS, Figure, Pose
from depthid_train.training.judge.cast import Cast
from depthid_train.training.judge.premises import Berth, Builder, Point, Premises


@dataclass(slots=True, eq=False)
class Moment:
    people: list[Person] = field(default_factory=list)
    postures: list[Posture] = field(default_factory=list)
    things: list[Thing] = field(default_factory=list)  # that the background lacks


class Director:
    def __init__(self, cast: Cast, builder: Builder, rng: Generator) -> None:
        self._cast, self._builder, self._rng = cast, builder, rng

    def stage(self, premises: Premises) -> Moment:
        rng, moment, taken = self._rng, Moment(), list(premises.taken)
        for berth in premises.berths:
            self._use(berth, moment)
        for _ in range(rng.integers(3)):
            if (spot_m := premises.claim(taken, 0.6, rng)) is not None:
                self._add(moment, Posture.ON_FLOOR, spot_m, rng.uniform(0, 360))
        for _ in range(rng.integers(1, 6)):
            if (spot_m := premises.claim(taken, 0.22, rng)) is not None:
                moment.things.append(self._builder.stray().placed(spot_m, rng.uniform(0, 360)))
        for _ in range(rng.choice((0, 1, 1, 2, 2, 3, 5))):
            if (spot_m := premises.claim(taken, 0.22, rng)) is not None:
                self._add_walker(moment, spot_m)
        return moment

    def _add_walker(self, moment: Moment, spot_m: Point) -> None:
        """Some push a frame or furniture, and some have a companion at their elbow."""
        rng, heading_deg, kind = self._rng, self._rng.uniform(0, 360), self._rng.random()
        self._add(moment, Posture.STANDING, spot_m, heading_deg)
        if kind < 0.04:
            moment.things.append(Thing(furniture.walking_frame()).placed(spot_m, heading_deg))
        elif kind < 0.14:
            moment.things.append(self._builder.stray().placed(np.array((0, -0.6)), 0).placed(spot_m, heading_deg))
        elif kind < 0.26:
            beside_m = rng.uniform(0.4, 0.6) * np.array((np.cos(turn := rng.uniform(0, 7)), np.sin(turn)))
            self._add(moment, Posture.STANDING, spot_m + beside_m, heading_deg + rng.normal(0, 60))

    def _use(self, berth: Berth, moment: Moment) -> None:
        rng, kind = self._rng, self._rng.random()
        if berth.kind == "seat":
            spot_m, heading_deg = berth.spot_m + rng.normal(0, 0.04, 2), berth.heading_deg + rng.normal(0, 12)
            if berth.loose_seat:
                moment.things.append(berth.loose_seat.placed(spot_m, heading_deg))
            if kind < 0.55:
                self._add(moment, Posture.SITTING, spot_m, heading_deg + rng.normal(0, 8))
            elif kind < 0.63:  # out of it
                beside_m = turned((0, -rng.uniform(0.7, 1.1)), heading_deg + rng.normal(0, 35))
                self._add(moment, Posture.ON_FLOOR, spot_m + beside_m, heading_deg + rng.normal(0, 50))
        elif kind < 0.55:
            self._put_to_bed(berth, moment)
        elif kind < 0.7:  # on its edge
            figure, pose = self._cast.posed(Posture.SITTING)
            lift_m = max(berth.top_m + 0.09 - float(figure.posed(pose)[1][HIPS, 2].mean()), 0)
            spot_m = _in_room((-0.25 if berth.kind == "bed" else 0, rng.uniform(-0.6, 0.6)), berth)
            self._place(moment, Posture.SITTING, figure, pose, spot_m, berth.heading_deg - 90, lift_m)
        elif kind < 0.9:  # left unmade
            heaps = join([fittings.heap(rng).placed((0, y_m, berth.top_m)) for y_m in rng.uniform(-0.7, 0.7, 2)])
            flat = Mesh(
                heaps.vertices_m - (heaps.vertices_m - berth.top_m) * np.array((0, 0, 0.5), np.float32), heaps.faces
            )
            bedding = fittings.cover(flat, berth.top_m, rng.uniform(-0.3, 0.8), rng) if kind < 0.82 else flat
            moment.things.append(Thing(bedding).placed(berth.spot_m, berth.heading_deg))
        if kind > 0.84:  # out of it
            spot_m = _in_room((rng.choice((-1, 1)) * rng.uniform(0.85, 1.2), rng.normal(0, 0.2)), berth)
            self._place(moment, Posture.ON_FLOOR, *self._cast.posed(Posture.LYING), spot_m, berth.heading_deg, 0)

    def _put_to_bed(self, berth: Berth, moment: Moment) -> None:
        rng, (figure, pose) = self._rng, self._cast.posed(Posture.LYING)
        x_m, y_m = rng.normal((0, 0.1), 0.06)
        is_covered, lift_m = berth.kind == "bed" and rng.random() < 0.5, berth.top_m - rng.uniform(0.02, 0.09)
        turn_deg = rng.normal(0, 4) + 180 * (berth.kind == "couch" and rng.random() < 0.5)
        self._place(
            moment, Posture.LYING, figure, pose, _in_room((x_m, y_m), berth), berth.heading_deg + turn_deg, lift_m
        )
        if is_covered:
            sleeper, under = moment.people[-1], Person.at(figure, pose, x_m, y_m, turn_deg, lift_m)
            cover = fittings.cover(under.mesh, berth.top_m, under.head_m[1] - rng.uniform(0.15, 0.7), rng)
            mesh = join([sleeper.mesh, cover.placed(tuple(berth.spot_m), berth.heading_deg)])
            moment.people[-1] = Person(mesh, sleeper.head_m, sleeper.chest_m, sleeper.position_xy_m)

    def _add(self, moment: Moment, posture: Posture, spot_m: Point, heading_deg: float) -> None:
        # Clothes and flesh give way, and a stray limb must not hold a lying body up.
        lift_m = -self._rng.uniform(0, 0.06) * (posture is Posture.ON_FLOOR)
        self._place(moment, posture, *self._cast.posed(posture), spot_m, heading_deg, lift_m)

    def _place(
        self,
        moment: Moment,
        posture: Posture,
        figure: Figure,
        pose: Pose,
        spot_m: Point,
        turn_deg: float,
        lift_m: float,
    ) -> None:
        moment.people.append(Person.at(figure, pose, spot_m[0], spot_m[1], turn_deg, lift_m))
        moment.postures.append(posture)


def _in_room(offset_m: tuple[float, float], berth: Berth) -> Point:
    return berth.spot_m + turned(offset_m, berth.heading_deg)
