"""People and things that move through a room, filmed with exact truth."""

import bisect
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from depthid.domain.arrays import Bytes, Floats
from depthid.domain.frame import Frame
from depthid.domain.geometry import Floor
from depthid_train.simulator import poses
from depthid_train.simulator.bodies import Body
from depthid_train.simulator.frame_noise import FrameNoise
from depthid_train.simulator.mesh import Mesh
from depthid_train.simulator.render import Camera, render
from depthid_train.simulator.rooms import Canvas, Room, Thing
from depthid_train.simulator.routes import Route
from depthid_train.simulator.sensor import TIME_OF_FLIGHT, Sensor
from depthid_train.simulator.skeleton import Figure, Joint, Pose

DARK = 1.0  # the dullness of dark cloth and hair


@dataclass(frozen=True, slots=True, eq=False)
class Actor:
    body: Body
    figure: Figure
    route: Route
    postures: Sequence[tuple[float, Pose]]  # by time; each blends into the next
    walks_from_s: float = -math.inf  # before this they ride, and their legs keep still
    lifts_m: Sequence[tuple[float, float]] = ((0, 0),)  # by time: how far off the floor they are, as on a bed
    walks_s: Sequence[tuple[float, float]] = ((-math.inf, math.inf),)  # at other times they slide, as in a fall

    def placed(self, pose: Pose, time_s: float) -> "Person":
        lift_m = float(np.interp(time_s, *np.transpose(self.lifts_m)))
        return Person.at(self.figure, pose, *self.route.at(time_s)[:3], lift_m)

    def pose(self, time_s: float) -> Pose:
        times_s, keys = zip(*self.postures, strict=True)
        pose: Pose = keys[0] if time_s <= times_s[0] else keys[-1]
        if times_s[0] < time_s < times_s[-1]:
            # Exact between equal keys, so that someone who keeps still is not drawn again for each frame.
            key = bisect.bisect(times_s, time_s) - 1
            share = (time_s - times_s[key]) / (times_s[key + 1] - times_s[key])
            pose = keys[key] + share * (keys[key + 1] - keys[key])
        if time_s < self.walks_from_s or not any(start_s <= time_s <= end_s for start_s, end_s in self.walks_s):
            return pose
        usual_m_s = poses.walking_speed_m_s(self.body)
        strides = self.route.at(time_s)[3] / (0.85 * usual_m_s) * self.body.habits.stride_hz
        return poses.walking(self.body, pose, strides, min(self.route.speed_m_s(time_s) / usual_m_s, 1.2))


@dataclass(frozen=True, slots=True, eq=False)
class Prop:
    """Furniture that moves."""

    thing: Thing
    route: Route


@dataclass(frozen=True, slots=True)
class PersonTruth:
    person: int  # their value in the label image: their place among the scene's actors, from 1
    box_xyxy_px: tuple[int, int, int, int]  # of what is visible; ends exclusive
    head_xy_px: tuple[float, float]
    head_m: tuple[float, float, float]  # its centre, in floor coordinates
    position_xy_m: tuple[float, float]
    range_m: float  # of the chest, along the optical axis
    visible_share: float  # neither hidden nor cut by the frame's edge
    is_head_visible: bool


@dataclass(frozen=True, slots=True, eq=False)
class Truth:
    labels: Bytes  # (H, W); 0 is nobody
    people: tuple[PersonTruth, ...]  # everyone with a pixel in view
    floor: Floor


@dataclass(frozen=True, slots=True, eq=False)
class Scene:
    room: Room
    floor: Floor
    seconds: float
    actors: Sequence[Actor] = ()
    props: Sequence[Prop] = ()
    sensor: Sensor = TIME_OF_FLIGHT
    ripple_mm: float = 0.0
    knock: tuple[float, Floor] | None = None  # when the sensor is knocked, and how it hangs from then on
    seed: int = 0

    def film(self, fps: float = 30.0, *, frozen_noise: bool = False) -> Iterator[tuple[Frame, Truth]]:
        """With `frozen_noise`, whatever stands still reads the same in every frame, so a recording stays small."""
        rng = np.random.default_rng(self.seed)
        noise = FrameNoise(self.sensor, rng, self.ripple_mm)
        routes = [actor.route for actor in self.actors] + [prop.route for prop in self.props]
        camera, last_state = None, None
        for time_s in (frame / fps for frame in range(round(self.seconds * fps))):
            floor = self.knock[1] if self.knock and time_s >= self.knock[0] else self.floor
            if camera is None or camera.floor != floor:
                camera = Camera(self.sensor.intrinsics, self.sensor.size_wh_px, floor)
                backdrop = self.room.draw(camera)
            places = [route.at(time_s)[:3] for route in routes]
            postures = [actor.pose(time_s) for actor in self.actors]
            state = (floor, places, [pose.tobytes() for pose in postures])
            if state != last_state:
                canvas, last_state = backdrop.copy(), state
                for prop, (x_m, y_m, heading_deg) in zip(self.props, places[len(self.actors) :], strict=True):
                    canvas.paint(*render(prop.thing.mesh.placed((x_m, y_m), heading_deg), camera), prop.thing.dullness)
                people = [actor.placed(pose, time_s) for actor, pose in zip(self.actors, postures, strict=True)]
                truth = draw_people(canvas, camera, people)
            luck = np.random.default_rng(self.seed) if frozen_noise else rng
            yield Frame(time_s, noise.read(canvas.depth_mm, canvas.dullness, time_s, luck), camera.intrinsics), truth


@dataclass(frozen=True, slots=True, eq=False)
class Person:
    """A posed figure, somewhere in a room."""

    mesh: Mesh
    head_m: Floats
    chest_m: Floats
    position_xy_m: tuple[float, float]
    dark_faces: NDArray[np.int32] | None = None  # as the figure's

    @classmethod
    def at(cls, figure: Figure, pose: Pose, x_m: float, y_m: float, heading_deg: float, lift_m: float = 0) -> "Person":
        mesh, joints_m = figure.posed(pose)
        mesh = mesh.placed((x_m, y_m, lift_m), heading_deg)
        head_m = mesh.vertices_m[figure.vertex_joints[:, 0] == Joint.HEAD]
        chest_m = Mesh(joints_m, mesh.faces).placed((x_m, y_m, lift_m), heading_deg).vertices_m[Joint.CHEST]
        return cls(mesh, (head_m.min(axis=0) + head_m.max(axis=0)) / 2, chest_m, (x_m, y_m), figure.dark_faces)


def draw_people(canvas: Canvas, camera: Camera, people: Sequence[Person]) -> Truth:
    """Paint them on the canvas, and say what is left to see of each."""
    crops = [render(person.mesh, camera) for person in people]
    for label, (person, crop) in enumerate(zip(people, crops, strict=True), 1):
        canvas.paint(*crop, 0.0, label)
        if person.dark_faces is not None:
            dark_mm, origin_xy_px = render(Mesh(person.mesh.vertices_m, person.dark_faces), camera)
            canvas.paint(dark_mm - 1, origin_xy_px, DARK, label)
    truths = []
    for label, (person, (crop_mm, (left, top))) in enumerate(zip(people, crops, strict=True), 1):
        is_visible = canvas.labels[top : top + crop_mm.shape[0], left : left + crop_mm.shape[1]] == label
        if not is_visible.any():
            continue
        x, y, width, height = cv2.boundingRect(is_visible.view(np.uint8))
        head, chest = camera.project(np.stack([person.head_m, person.chest_m]))
        framed_share = _is_framed(camera.project(person.mesh.vertices_m[::8]), camera).mean()
        truth = PersonTruth(
            label,
            (left + x, top + y, left + x + width, top + y + height),
            (float(head[0]), float(head[1])),
            tuple(person.head_m.tolist()),
            person.position_xy_m,
            range_m=float(chest[2]) / 1000,
            visible_share=float(framed_share * np.count_nonzero(is_visible) / np.count_nonzero(crop_mm)),
            is_head_visible=bool(_is_framed(head, camera) and canvas.labels[int(head[1]), int(head[0])] == label),
        )
        truths.append(truth)
    return Truth(canvas.labels, tuple(truths), camera.floor)


def _is_framed(projected: Floats, camera: Camera) -> np.ndarray:
    return np.asarray(((projected[..., :2] >= 0) & (projected[..., :2] < camera.size_wh_px)).all(axis=-1))
