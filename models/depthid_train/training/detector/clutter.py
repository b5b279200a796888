"""Single frames of crowded, untidy rooms, from any sensor and mounting."""

import math
from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from depthid.domain.frame import Frame
from depthid.domain.geometry import Floor
from depthid_train.simulator import furniture, poses
from depthid_train.simulator.bodies import BodyModel
from depthid_train.simulator.frame_noise import FrameNoise
from depthid_train.simulator.outfits import dress
from depthid_train.simulator.render import Camera
from depthid_train.simulator.rooms import FREE_STANDING, Canvas, Room, Thing, draw_dullness, workplace
from depthid_train.simulator.scenes import Person, Truth, draw_people
from depthid_train.simulator.sensor import STRUCTURED_LIGHT, STRUCTURED_LIGHT_HALF, TIME_OF_FLIGHT, blobs
from depthid_train.simulator.skeleton import ELBOWS, HIPS, SHOULDERS, Joint

_SENSOR_SHARES = {TIME_OF_FLIGHT: 0.5, STRUCTURED_LIGHT: 0.3, STRUCTURED_LIGHT_HALF: 0.2}
_SEAT_M = 0.42
_CROWD_SHARE = 0.25

Item = TypeVar("Item")


class ClutteredRooms:
    """Making meshes costs more than drawing them, so rooms are put together from one stock."""

    def __init__(self, model: BodyModel, body_seeds: Sequence[int], rng: Generator) -> None:
        self._rng, stock = rng, range(len(body_seeds))
        self._cast = [(body, dress(model, body, 0)) for body in map(model.body, body_seeds)]
        self._pieces = [make(rng) for make in (*FREE_STANDING, furniture.coat_stand) for _ in stock]
        seats = (furniture.chair, furniture.chair, furniture.chair, furniture.sofa, furniture.wheelchair)
        self._seats = [seats[number % len(seats)](rng, _SEAT_M) for number in stock for _ in range(2)]
        self._workplaces = [workplace(rng) for _ in stock for _ in range(3)]
        self._noises = {sensor: [FrameNoise(sensor, rng) for _ in range(8)] for sensor in _SENSOR_SHARES}

    def draw(self) -> tuple[Frame, Truth]:
        rng = self._rng
        sensor = list(_SENSOR_SHARES)[rng.choice(len(_SENSOR_SHARES), p=list(_SENSOR_SHARES.values()))]
        camera = Camera(sensor.intrinsics, sensor.size_wh_px, _draw_mounting(rng))
        is_crowd = rng.random() < _CROWD_SHARE
        spots_m = _draw_spots(camera, is_crowd, rng)
        things: list[Thing] = []
        people: list[Person] = []
        for spot_m in spots_m:
            if is_crowd:
                people.append(self._person(spot_m, rng.uniform(0, 360), is_seated=False))
            else:
                self._furnish(spot_m, things, people)
        side_m, far_m = np.abs(spots_m).max(axis=0) + 0.35 + rng.exponential(1.2, 2)
        canvas = Room((side_m, far_m, camera.floor.sensor_height_m + 1.6), tuple(things)).draw(camera)
        truth = draw_people(canvas, camera, people)
        _darken(canvas, truth, camera, rng)
        depth_mm = self._pick(self._noises[sensor]).read(canvas.depth_mm, canvas.dullness, 0, rng)
        return Frame(0, depth_mm, sensor.intrinsics), truth

    def _furnish(self, spot_m: NDArray[np.float64], things: list[Thing], people: list[Person]) -> None:
        rng = self._rng
        heading_deg, kind = rng.uniform(0, 360), rng.random()
        group = []
        if kind < 0.15:
            people.append(self._person(spot_m, heading_deg, is_seated=False))
        elif kind < 0.55:
            group = [Thing(self._pick(self._seats), draw_dullness(rng))]
            group += self._pick(self._workplaces) if rng.random() < 0.6 else []
            if rng.random() < 0.6:
                people.append(self._person(spot_m, heading_deg + rng.normal(0, 12), is_seated=True))
        else:
            group = [Thing(self._pick(self._pieces), draw_dullness(rng))]
        things += [thing.placed(spot_m, heading_deg) for thing in group]

    def _person(self, spot_m: NDArray[np.float64], heading_deg: float, *, is_seated: bool) -> Person:
        rng, (body, figure) = self._rng, self._pick(self._cast)
        pose = poses.standing(body, rng)
        if is_seated:
            pose = poses.sitting(pose, rng)
            if rng.random() < 0.5:  # at work, leaning over the desk
                lean_deg = rng.uniform(0, 18)
                pose[[Joint.PELVIS, Joint.CHEST], 0] += lean_deg, 0.6 * lean_deg
                pose[HIPS, 0] += lean_deg
                pose[SHOULDERS, 0], pose[ELBOWS, 0] = rng.uniform(20, 55, 2), rng.uniform(50, 130, 2)
        elif rng.random() < 0.12:
            pose = poses.crouching(pose, rng)
        elif rng.random() < 0.6:
            pose = poses.walking(body, pose, rng.random())
        if rng.random() < 0.25:
            pose = poses.gesturing(pose, rng)
        pose[Joint.NECK : Joint.HEAD + 1] += rng.normal((4, 0, 0), (8, 4, 12))
        return Person.at(figure, pose, spot_m[0], spot_m[1], heading_deg)

    def _pick(self, stock: Sequence[Item]) -> Item:
        return stock[int(self._rng.integers(len(stock)))]


def _draw_mounting(rng: Generator) -> Floor:
    kind = rng.choice(3, p=(0.2, 0.5, 0.3))
    lowest, highest = ((0.7, -5), (1.7, 15), (2.5, 50))[kind], ((1.7, 15), (3.0, 50), (4.0, 100))[kind]
    height_m, tilt_deg = rng.uniform(lowest, highest)
    return Floor.from_mounting(height_m, min(tilt_deg, 90), rng.normal(0, 6))


def _draw_spots(camera: Camera, is_crowd: bool, rng: Generator) -> NDArray[np.float64]:
    """(N, 2) places on the floor that are in view and not too close together. In a crowd, people touch."""
    points_m = rng.uniform((-3.5, -2, 0.8), (3.5, 5.3, 1.3), (600, 3))
    projected = camera.project(points_m.astype(np.float32))
    in_view = ((projected > (0, 0, 800)) & (projected < (*camera.size_wh_px, 5300))).all(axis=1)
    places_m, spots_m = points_m[in_view, :2], list[NDArray[np.float64]]()
    count, apart_m = rng.integers(5, 15), rng.uniform(0.65, 1.0)
    if is_crowd:
        places_m = places_m[np.argsort(np.linalg.norm(places_m - places_m[:1], axis=1))]
        count, apart_m = rng.integers(3, 9), rng.uniform(0.38, 0.6)
    for spot_m in places_m:
        if len(spots_m) < count and all(math.dist(spot_m, other_m) > apart_m for other_m in spots_m):
            spots_m.append(spot_m)
    return np.array(spots_m) if spots_m else np.array([(0, 2.0)])


def _darken(canvas: Canvas, truth: Truth, camera: Camera, rng: Generator) -> None:
    """Windows, dark cloth and hair, all of which lose readings."""
    patches = blobs(canvas.depth_mm.shape, camera.intrinsics.fx * rng.uniform(0.03, 0.2), rng)
    is_dark = (patches > rng.uniform(0.3, 4)) | (canvas.depth_mm + 400 * patches > rng.uniform(4500, 12000))
    canvas.dullness[is_dark & (canvas.labels == 0)] = rng.uniform(0.5, 1.4)
    for person in truth.people:
        left, top, right, bottom = person.box_xyxy_px
        dullness = np.full((bottom - top, right - left), 0.5 * draw_dullness(rng), np.float32)
        if rng.random() < 0.35:
            radius_px = 0.1 * camera.intrinsics.fx / max(person.range_m, 0.5)
            x, y = person.head_xy_px + rng.normal((0, -0.7), 0.4) * radius_px - (left, top)
            cv2.circle(dullness, (round(x), round(y)), round(radius_px), (rng.uniform(0.3, 0.8),), cv2.FILLED)
        box = np.s_[top:bottom, left:right]
        np.copyto(canvas.dullness[box], dullness, where=canvas.labels[box] == person.person)
