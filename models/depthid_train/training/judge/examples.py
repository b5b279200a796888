"""Labelled portraits of the very bodies that the service would ask about, with the faults of its masks and floors."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from depthid.domain.arrays import Bytes, Floats, Mask
from depthid.domain.frame import Frame
from depthid.domain.geometry import Floor
from depthid.domain.observation import Posture
from depthid.vision.bodies.body import Body
from depthid.vision.bodies.finding import find_bodies
from depthid.vision.bodies.heads import HeadJudge
from depthid.vision.bodies.judge import KINDS, MIN_JUDGED_M2
from depthid.vision.bodies.portraits import Setting, portray
from depthid.vision.bodies.survey import cells_under
from depthid.vision.grid import Grid, Labels
from depthid.vision.scene.background import CEILING_M, FLOOR_M, Background
from depthid_train.progress import progress_bar
from depthid_train.simulator.render import render
from depthid_train.simulator.rooms import Canvas
from depthid_train.simulator.scenes import Truth, draw_people
from depthid_train.simulator.sensor import blobs
from depthid_train.training.judge.moments import Director, Moment
from depthid_train.training.judge.premises import Builder, Premises

THING, UNCLEAR = KINDS.index(None), -1
MOMENTS_A_ROOM = 5
_REACH_M = 6.0
_FAULT_SHARES = {"unlearnt": 0.4, "guessed": 0.25, "segmented": 0.2, "askew": 0.15}
_GUESSED_SHARES: dict[str | None, float] = {"guessed": 1.0, "segmented": 0.8, "askew": 0.4}  # of the floors


@dataclass(frozen=True, slots=True, eq=False)
class JudgeExamples:
    portraits: Bytes
    kinds: Bytes  # places in KINDS


def collect_examples(builder: Builder, director: Director, rooms: int, rng: Generator) -> JudgeExamples:
    batches: list[tuple[Bytes, Bytes]] = []
    with progress_bar("rendering rooms", rooms) as advance:
        for _ in range(rooms):
            batches += _film(builder.build(), director, rng)
            advance("")
    return JudgeExamples(*map(np.concatenate, zip(*batches, strict=True)))


def _film(premises: Premises, director: Director, rng: Generator) -> Iterator[tuple[Bytes, Bytes]]:
    camera, backdrop = premises.camera, premises.room.draw(premises.camera)
    patches = blobs(backdrop.depth_mm.shape, camera.intrinsics.fx * rng.uniform(0.03, 0.2), rng)
    # Windows, dark surfaces and the far end of a room read only now and then.
    is_dark = (patches > rng.uniform(0.5, 4)) | (backdrop.depth_mm + 400 * patches > rng.uniform(3500, 14000))
    backdrop.dullness[is_dark] = rng.uniform(0.5, 1.2)
    grid = Grid(frame := _read(premises, backdrop, rng), camera.floor)
    grid.load(frame)
    background, silhouettes = Background(grid.view, np.zeros(grid.shape, np.bool_)), np.zeros(grid.shape, np.bool_)
    for _ in range(MOMENTS_A_ROOM):
        moment, canvas = director.stage(premises), backdrop.copy()
        for thing in moment.things:
            canvas.paint(*render(thing.mesh, camera), thing.dullness)
        truth = draw_people(canvas, camera, moment.people)
        frame = _read(premises, canvas, rng)
        grid.load(frame)
        grid.stand_on(camera.floor)
        moved = background.foreground(grid.view, _REACH_M)
        # Rendering is what costs, so some moments are looked at twice.
        for fault in None, *rng.choice(list(_FAULT_SHARES), int(rng.random() < 0.5), p=list(_FAULT_SHARES.values())):
            setting = Setting(rng.random() > _GUESSED_SHARES.get(fault, 0), fault != "segmented")
            if not setting.has_room:
                frame.depth_mm[truth.labels == 0] = 0
                grid.load(frame)
            grid.stand_on(_wall_for_floor(premises, rng) if fault == "askew" else _as_found(camera.floor, setting, rng))
            mask = _mask(grid, moved, silhouettes, fault, rng)
            expected_m = _expected(moment, truth, 0 if fault == "askew" else 0.6, rng)
            labels, bodies = find_bodies(frame, grid, mask, HeadJudge(), expected_m)
            kinds = _label(grid, labels, bodies, truth, moment, fault == "askew")
            chosen = np.flatnonzero(kinds != UNCLEAR)
            yield portray(grid, labels, bodies, chosen.tolist(), setting), kinds[chosen].astype(np.uint8)
        silhouettes = grid.from_frame(truth.labels) > 0


def _read(premises: Premises, canvas: Canvas, rng: Generator) -> Frame:
    return Frame(0, premises.noise.read(canvas.depth_mm, canvas.dullness, 0, rng), premises.camera.intrinsics)


def _as_found(floor: Floor, setting: Setting, rng: Generator) -> Floor:
    error_m, error = (0.015, 0.006) if setting.is_floor_known else (0.2, 0.06)
    up = rng.normal(floor.up, error)
    return Floor(tuple((up / np.linalg.norm(up)).tolist()), floor.sensor_height_m + rng.normal(0, error_m))


def _wall_for_floor(premises: Premises, rng: Generator) -> Floor:
    """A wall or the ceiling, as a sensor that is hung oddly or sees no floor may take it."""
    room, floor = premises.room, premises.camera.floor
    axis, side = ((1, 1), (1, 1), (1, 1), (0, 1), (0, -1), (2, 1))[rng.integers(6)]
    distance_m = room.corner_m[axis] + side * (*room.middle_m, -floor.sensor_height_m)[axis]
    return Floor(tuple((-side * room.axes()[axis] @ floor.rotation()).tolist()), float(distance_m))


def _mask(grid: Grid, moved: Mask, silhouettes: Mask, fault: str | None, rng: Generator) -> Mask:
    """Some of the room may pass for foreground: where someone stood, round a false head, or in patches and strips."""
    view, heights_m, kind = grid.view, grid.heights_m(), rng.uniform(0, 0.6 if fault == "unlearnt" else 2)
    if fault == "segmented":
        return view.depth_m > 0
    solid = (view.depth_m > 0) & (view.depth_m < _REACH_M) & (heights_m > FLOOR_M) & (heights_m < CEILING_M)
    cells = np.zeros(grid.shape, np.bool_)
    if kind < 0.25:
        cells = silhouettes
    elif kind < 0.45:
        for row, column in rng.permutation(np.argwhere(solid & (heights_m > 0.5) & (heights_m < 2)))[:3]:
            spot_m = view.rays[row, column] * view.depth_m[row, column] + (0, 0, view.sensor_height_m)
            cells |= cells_under(grid, spot_m)
    elif kind < 0.6:
        stretch = int(rng.choice((1, 4)))
        field = blobs((grid.shape[0] // stretch + 1, grid.shape[1]), rng.uniform(4, 25), rng)
        cells = field.repeat(stretch, axis=0)[: grid.shape[0]] > rng.uniform(1.1, 2)
    return (cells | moved) & solid


def _expected(moment: Moment, truth: Truth, share: float, rng: Generator) -> Floats:
    """That share of the people are being followed, though not exactly."""
    people = [moment.people[person.person - 1] for person in truth.people if rng.random() < share]
    places_m = [(*person.chest_m[:2], person.mesh.vertices_m[:, 2].max()) for person in people]
    return rng.normal(np.reshape(places_m, (-1, 3)), (0.07, 0.07, 0.03)).astype(np.float32)


def _label(grid: Grid, labels: Labels, bodies: list[Body], truth: Truth, moment: Moment, is_askew: bool) -> np.ndarray:
    """A body is a person if it holds the most of them, and is mostly them. A stray limb is a thing."""
    owners, heads = grid.from_frame(truth.labels), {person.person for person in truth.people if person.is_head_visible}
    cells, count = labels >= 0, len(moment.people) + 1
    pairs, cells_m2 = (
        labels[cells].astype(np.int64) * count + owners[cells],
        (grid.view.depth_m[cells] * grid.view.cell_rad) ** 2,
    )
    areas_m2 = np.bincount(pairs, cells_m2, len(bodies) * count).reshape(-1, count)
    kinds = np.full(len(bodies), UNCLEAR)
    for label, body in enumerate(bodies):
        if body.solid_m2 < MIN_JUDGED_M2:
            continue
        person = int(areas_m2[label, 1:].argmax()) + 1 if count > 1 else 0
        own_m2, human_share = areas_m2[label, person] * (person > 0), areas_m2[label, 1:].sum() / body.area_m2
        if human_share < 0.12 or (not body.has_head and own_m2 < max(0.035, 0.4 * areas_m2[:, person].max())):
            kinds[label] = THING
        elif is_askew:
            kinds[label] = THING if moment.postures[person - 1] is Posture.STANDING and body.top > 0.7 else UNCLEAR
        elif human_share > 0.45 and own_m2 == areas_m2[:, person].max():
            # Too little of a person to tell from a thing would only teach doubt about things.
            posture = moment.postures[person - 1]
            is_plain = person in heads or (own_m2 > 0.12 and posture is not Posture.LYING)
            kinds[label] = KINDS.index(posture) if is_plain else UNCLEAR
    return kinds
