"""Short scenes of one person who walks in and sits, lies down, stoops or falls. Nobody in them is a training body."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from depthid.domain.observation import Posture
from depthid_train.simulator import fittings, furniture, person_falls, poses
from depthid_train.simulator.bodies import Body
from depthid_train.simulator.mesh import Mesh
from depthid_train.simulator.rooms import Mounting, Room, Thing, furnished_room, workplace
from depthid_train.simulator.routes import Route
from depthid_train.simulator.scenes import Actor, Prop, Scene
from depthid_train.simulator.sensor import TIME_OF_FLIGHT, Sensor
from depthid_train.simulator.skeleton import HIPS, Figure, Pose

Point = NDArray[np.float64]

FALLS = (*person_falls.FALLS, "from a chair", "from a bed", "behind furniture")
LOOK_ALIKES = ("tying a shoe", "picking up", "squatting", "kneeling", "wheelchair", "sofa", "on a couch", "in bed")
OTHERS = ("at a desk", "behind a desk")
OUTSIDE_M = -4.6  # x of a place that no sensor sees
SPEED_M_S = 1.2


@dataclass(frozen=True, slots=True, eq=False)
class Episode:
    scene: Scene
    stretches: list[tuple[float, float, Posture]]  # from, until, and the posture that is held meanwhile

    @property
    def settled_s(self) -> float:
        return self.stretches[-1][0]


@dataclass(slots=True, eq=False)
class Script:
    """What one person does, written move by move. They start out of view, on the left."""

    body: Body
    figure: Figure
    mounting: Mounting
    rng: np.random.Generator
    now_s: float = 0.0
    rides: bool = False
    things: list[Thing] = field(default_factory=list)
    props: list[Prop] = field(default_factory=list)
    stretches: list[tuple[float, float, Posture]] = field(default_factory=list)
    keys: list[tuple[float, Point, float, Pose, float]] = field(
        default_factory=list
    )  # time, place, heading, pose, lift
    upright: Pose = field(init=False)

    def __post_init__(self) -> None:
        self.upright = poses.standing(self.body, self.rng)
        self.keys.append((0.0, np.array((OUTSIDE_M, self.mounting.spot(0, 0.5)[1])), 90.0, self.upright, 0.0))

    @property
    def place_m(self) -> Point:
        return self.keys[-1][1]

    @property
    def heading_deg(self) -> float:
        return self.keys[-1][2]

    def move(
        self,
        seconds: float,
        place_m: Point | None = None,
        heading_deg: float | None = None,
        pose: Pose | None = None,
        lift_m: float | None = None,
    ) -> None:
        """Whatever is not given stays as it is."""
        _, was_m, was_deg, held, lifted_m = self.keys[-1]
        self.now_s += seconds
        turn_deg = 0 if heading_deg is None else (heading_deg - was_deg + 180) % 360 - 180
        place_m, pose = was_m if place_m is None else place_m, held if pose is None else pose
        self.keys.append((self.now_s, place_m, was_deg + turn_deg, pose, lifted_m if lift_m is None else lift_m))

    def walk(self, to_m: Point) -> None:
        step_m, from_s = to_m - self.place_m, self.now_s
        self.move(0.3, heading_deg=math.degrees(math.atan2(step_m[0], -step_m[1])))
        self.move(math.hypot(*step_m) / SPEED_M_S + 0.01, to_m)
        self.stretches.append((from_s, self.now_s, Posture.SITTING if self.rides else Posture.STANDING))

    def hold(self, seconds: float, posture: Posture) -> None:
        self.stretches.append((self.now_s, self.now_s + seconds, posture))
        self.move(seconds)

    def sit(self, spot_m: Point, heading_deg: float, top_m: float | None = None) -> float:
        """Walk up, turn and sit down. Returns the height of the seat that suits."""
        pose = poses.sitting(self.upright, self.rng)
        seat_m = float(self.figure.posed(pose)[1][HIPS, 2].mean()) - 0.09
        self.walk(spot_m + turned((0, -0.45), heading_deg))
        self.move(0.6, heading_deg=heading_deg)
        self.move(1.0, spot_m, pose=pose, lift_m=max((top_m or 0) - seat_m, 0))
        return seat_m

    def put(self, mesh: Mesh, spot_m: Point, heading_deg: float) -> None:
        self.things.append(Thing(mesh).placed(spot_m, heading_deg))

    def route(self) -> Route:
        return Route.through([(time_s, *place_m, heading_deg) for time_s, place_m, heading_deg, _, _ in self.keys])

    def scene(self, sensor: Sensor) -> Scene:
        postures, lifts_m = [(key[0], key[3]) for key in self.keys], [(key[0], key[4]) for key in self.keys]
        walks = [stretch for stretch in self.stretches if not self.rides and stretch[2] is Posture.STANDING]
        actor = Actor(self.body, self.figure, self.route(), postures, lifts_m=lifts_m, walks_s=[w[:2] for w in walks])
        room = furnished_room(self.mounting, self.rng)
        room = Room((max(room.corner_m[0], 5.2), *room.corner_m[1:]), (*room.things, *self.things))
        seed = int(self.rng.integers(2**31))
        return Scene(room, self.mounting.floor, self.now_s, [actor], self.props, sensor, seed=seed)


def turned(offset_m: tuple[float, float], heading_deg: float) -> Point:
    sine, cosine = math.sin(math.radians(heading_deg)), math.cos(math.radians(heading_deg))
    return np.asarray(np.array([(cosine, -sine), (sine, cosine)]) @ offset_m)


def episode(script: Script, kind: str, seconds: float, sensor: Sensor = TIME_OF_FLIGHT) -> Episode:
    """One of FALLS, LOOK_ALIKES or OTHERS, whose last posture is held for that long."""
    spot_m = script.mounting.spot(script.rng.uniform(-0.4, 0.4), script.rng.uniform(0.3, 0.7))
    if kind in FALLS:
        _fall(script, kind, spot_m)
    script.hold(seconds, Posture.ON_FLOOR if kind in FALLS else settle(script, kind, spot_m))
    return Episode(script.scene(sensor), script.stretches)


def settle(script: Script, kind: str, spot_m: Point) -> Posture:
    rng, heading_deg = script.rng, script.rng.uniform(-130, 10)  # a seat faces the way in, more or less
    if kind in person_falls.LOOK_ALIKES:
        script.walk(spot_m)
        script.move(1.2, heading_deg=rng.uniform(0, 360), pose=person_falls.LOOK_ALIKES[kind](script.upright, rng))
    elif kind == "behind a desk":
        script.walk(spot_m)
        script.move(0.6, heading_deg=0)
        script.things += [thing.placed(spot_m, 0) for thing in workplace(rng)]
    elif kind in ("in bed", "on a couch"):
        top_m = rng.uniform(0.45, 0.7) if kind == "in bed" else rng.uniform(0.38, 0.48)
        along_deg = rng.uniform(-40, 80)
        script.put(fittings.bed(rng, top_m) if kind == "in bed" else fittings.couch(rng, top_m), spot_m, along_deg)
        script.sit(spot_m + turned((-0.2, 0), along_deg), along_deg - 90, top_m)
        script.move(
            1.6, spot_m + turned((0, 0.08), along_deg), along_deg, poses.lying(script.upright, rng), top_m - 0.05
        )
        return Posture.LYING
    elif kind == "wheelchair":
        pose, script.rides = poses.sitting(script.upright, rng), True
        script.keys[0] = (*script.keys[0][:3], pose, 0.0)
        script.walk(spot_m)
        script.move(1.0, heading_deg=rng.uniform(0, 360))
        seat_m = float(script.figure.posed(pose)[1][HIPS, 2].mean()) - 0.09
        script.props.append(Prop(Thing(furniture.wheelchair(rng, seat_m)), script.route()))
        return Posture.SITTING
    else:
        seat_m = script.sit(spot_m, heading_deg := 0 if kind == "at a desk" else heading_deg)
        script.put((furniture.sofa if kind == "sofa" else furniture.chair)(rng, seat_m), spot_m, heading_deg)
        script.things += [thing.placed(spot_m, 0) for thing in workplace(rng) if kind == "at a desk"]
        return Posture.SITTING
    return Posture.STANDING


def _fall(script: Script, kind: str, spot_m: Point) -> None:
    rng = script.rng
    if kind == "from a bed":
        script.hold(1.5, settle(script, "in bed", spot_m + np.array((0.5, 0))))
        script.move(0.5, script.place_m + turned((-0.55, 0), script.heading_deg))
        script.move(
            0.5, script.place_m + turned((-0.4, 0), script.heading_deg), None, poses.lying(script.upright, rng), 0
        )
        return
    if kind == "from a chair":
        script.hold(1.5, settle(script, "chair", spot_m + np.array((0.4, 0))))
        fall = person_falls.fall(script.upright, str(rng.choice(("forwards", "sideways"))), rng, script.keys[-1][3])
        travel_m = (fall.travel_xy_m[0], min(fall.travel_xy_m[1] - 0.5, -0.75))
    else:
        script.walk(spot_m)
        script.move(0.5, heading_deg=rng.uniform(0, 360))
        way = kind if kind in person_falls.FALLS else str(rng.choice(person_falls.FALLS[:3]))
        fall = person_falls.fall(script.upright, way, rng)
        travel_m = fall.travel_xy_m
    from_m, step_m, from_s = script.place_m, turned(travel_m, script.heading_deg), script.now_s
    for time_s, pose in fall.postures[1:]:
        script.move(from_s + time_s - script.now_s, from_m + step_m * time_s / fall.postures[-1][0], pose=pose)
    if kind == "behind furniture":
        piece = (furniture.chair, furniture.desk, fittings.table, fittings.trolley)[rng.integers(4)](rng)
        nearer_m = min(from_m[1], script.place_m[1]) - 0.8
        script.put(piece, np.array((script.place_m[0] + rng.uniform(-0.5, 0.5), nearer_m)), 0)
