"""A small home before three sensors, filmed with exact truth.

    y  +-------------------+-------------------------+
    5  |                   |      chair     chair    |
       front door       doorway                      < kitchen
       |                   |                         |
    0  +------- hall ------+------ lounge -----------+
      -6                   0                         8  x

The lounge's and the kitchen's sensors overlap. Between the hall's and the lounge's, there is a step that neither sees.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np

from depthid.domain.frame import Frame
from depthid.domain.geometry import Floor
from depthid.domain.plan import Placement, Point
from depthid_train.simulator import furniture
from depthid_train.simulator.frame_noise import FrameNoise
from depthid_train.simulator.mesh import Mesh, box, join
from depthid_train.simulator.render import Camera
from depthid_train.simulator.rooms import Room, Thing, draw_dullness
from depthid_train.simulator.scenes import Actor, Person, Truth, draw_people
from depthid_train.simulator.sensor import TIME_OF_FLIGHT

PLACEMENTS = {"hall": Placement(-3.3, 0.15, 0), "lounge": Placement(2.7, 0.15, 4), "kitchen": Placement(7.85, 2.6, 88)}
FLOORS = {
    "hall": Floor.from_mounting(2.4, 28, -2),
    "lounge": Floor.from_mounting(2.3, 27, 1),
    "kitchen": Floor.from_mounting(2.2, 25, 0),
}
WEST_M, EAST_M, NORTH_M, CEILING_M = -6.0, 8.0, 5.0, 2.7
DOOR_Y_M, DOOR_WIDTH_M = 3.1, 1.2  # of the front door, and of the doorway at x = 0
_BESIDE_DOOR_M = ((0.0, DOOR_Y_M - DOOR_WIDTH_M / 2), (DOOR_Y_M + DOOR_WIDTH_M / 2, NORTH_M))
WALLS = (
    *(((WEST_M, y_m), (EAST_M, y_m)) for y_m in (0.0, NORTH_M)),
    *(((x_m, from_m), (x_m, to_m)) for x_m in (WEST_M, 0.0) for from_m, to_m in _BESIDE_DOOR_M),
    ((EAST_M, 0.0), (EAST_M, NORTH_M)),
)
SEATS = ((1.7, 4.3, 15.0), (3.9, 4.35, -20.0), (4.6, 1.0, 130.0))  # x, y and heading
_STANDING_M = (  # x, y and heading
    (furniture.coat_stand, -5.2, 4.5, 0),
    (furniture.shelves, -3.2, 4.7, 0),
    (furniture.plant, -0.8, 4.5, 0),
    (furniture.lamp, 0.6, 4.6, 0),
    (furniture.shelves, 2.8, 4.75, 0),
    (furniture.plant, 0.5, 1.2, 0),
    (furniture.desk, 6.0, 4.5, 0),
)
_PANEL_M = 0.5  # a triangle that reaches behind a sensor is not drawn, so walls are made of small ones


@dataclass(frozen=True, slots=True, eq=False)
class Home:
    """The actors' routes are on the plan."""

    seconds: float
    actors: Sequence[Actor]
    seed: int = 0

    def film(self, sensor: str, fps: float, *, frozen_noise: bool = False) -> Iterator[tuple[Frame, Truth]]:
        """The truth is on the sensor's own floor, and a `person` in it is a place among the actors, from 1."""
        origin, number = PLACEMENTS[sensor].inverse(), list(PLACEMENTS).index(sensor)
        camera = Camera(TIME_OF_FLIGHT.intrinsics, TIME_OF_FLIGHT.size_wh_px, FLOORS[sensor])
        things = (each.placed(np.array((origin.x_m, origin.y_m)), origin.heading_deg) for each in _things(self.seed))
        backdrop = Room((20, 20, CEILING_M), tuple(things)).draw(camera)
        rng = np.random.default_rng([self.seed, number])
        noise, earlier = FrameNoise(TIME_OF_FLIGHT, rng), None
        for time_s in (frame / fps for frame in range(round(self.seconds * fps))):
            places = {
                index: origin.place(Placement(*each.route.at(time_s)[:3])) for index, each in enumerate(self.actors)
            }
            poses = {index: self.actors[index].pose(time_s) for index in places if _may_show(sensor, places[index])}
            state = [(index, places[index], pose.tobytes()) for index, pose in poses.items()]
            if state != earlier:
                canvas, earlier = backdrop.copy(), state
                people = [Person.at(self.actors[i].figure, pose, *astuple(places[i])) for i, pose in poses.items()]
                truth = _renumbered(draw_people(canvas, camera, people), list(poses))
            luck = np.random.default_rng(self.seed) if frozen_noise else rng
            yield Frame(time_s, noise.read(canvas.depth_mm, canvas.dullness, time_s, luck), camera.intrinsics), truth


def _renumbered(truth: Truth, actors: Sequence[int]) -> Truth:
    numbers = np.array([0, *(index + 1 for index in actors)], np.uint8)
    people = tuple(replace(person, person=int(numbers[person.person])) for person in truth.people)
    return Truth(numbers.take(truth.labels), people, truth.floor)


def _may_show(sensor: str, place: Placement) -> bool:
    """Drawing people is most of the cost, so those who are out of the view, or behind a wall, are left out."""
    x_m, _ = PLACEMENTS[sensor].to_plan((place.x_m, place.y_m))
    is_this_side = WEST_M - 1 < x_m < 1 if sensor == "hall" else x_m > -1
    return is_this_side and abs(place.x_m) < 0.75 * place.y_m + 1.2


def _things(seed: int) -> list[Thing]:
    rng = np.random.default_rng(seed)
    things = [Thing(_wall(*line)) for line in WALLS]
    for make, x_m, y_m, heading_deg in (*_STANDING_M, *((furniture.chair, *seat) for seat in SEATS)):
        things.append(Thing(make(rng), draw_dullness(rng)).placed(np.array((x_m, y_m)), heading_deg))
    return things


def _wall(start: Point, end: Point) -> Mesh:
    count, rows = math.ceil(math.dist(start, end) / _PANEL_M), math.ceil(CEILING_M / _PANEL_M)
    step_m = (np.array(end) - start) / count
    size_m = (*np.maximum(abs(step_m), 0.1), _PANEL_M)
    cells = itertools.product(np.arange(count) + 0.5, np.arange(rows) + 0.5)
    return join([box((*(start + column * step_m), row * _PANEL_M), size_m) for column, row in cells])
