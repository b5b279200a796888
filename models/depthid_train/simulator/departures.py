"""Short scenes of one person who comes and goes, and leaves something behind that has moved or still moves."""

import numpy as np

from depthid.domain.observation import Posture
from depthid_train.simulator import fittings, furniture
from depthid_train.simulator.episodes import OUTSIDE_M, Point, Script, turned
from depthid_train.simulator.rooms import Thing
from depthid_train.simulator.routes import Route
from depthid_train.simulator.scenes import Prop, Scene
from depthid_train.simulator.sensor import Sensor

DEPARTURES = ("by a door", "past a curtain", "leaving a pet", "having moved furniture", "from a chair")
_MOVABLE = (furniture.chair, furniture.parcels, furniture.coat_stand, furniture.wheelchair, fittings.trolley)
_LONG_S = 40.0


def departure(script: Script, kind: str, after_s: float, sensor: Sensor) -> Scene:
    """One of DEPARTURES. It goes on for `after_s` once they have gone. Any of them may have a pet in it."""
    rng, mounting = script.rng, script.mounting
    spot_m = mounting.spot(rng.uniform(-0.6, 0.2), rng.uniform(0.3, 0.7))
    if kind == "from a chair":
        seat_m = script.sit(spot_m, heading_deg := rng.uniform(-130, 10))
        script.hold(1.5, Posture.SITTING)
        pushed = [(script.now_s, *spot_m, heading_deg), (script.now_s + 1, *spot_m + turned((0, 0.3), heading_deg), 0)]
        script.props.append(Prop(Thing(furniture.chair(rng, seat_m)), Route.through(pushed)))
        script.move(1, spot_m + turned((0, -0.45), heading_deg), pose=script.upright)
    elif kind == "having moved furniture":
        script.walk(np.array((script.place_m[0] + 0.5, spot_m[1])))
        from_s, from_m = script.now_s + 0.3, script.place_m
        script.walk(spot_m - (0.65, 0))
        pushed = [(from_s, from_m[0] + 0.65, from_m[1], 90), (script.now_s, *spot_m, 90)]
        script.props.append(Prop(Thing(_MOVABLE[rng.integers(len(_MOVABLE))](rng)), Route.through(pushed)))
    else:
        script.walk(spot_m)
    script.hold(0.8, Posture.STANDING)
    if kind == "past a curtain":
        _hang_curtain(script, np.array((mounting.spot(-0.8, 0.5)[0], spot_m[1] + 0.35)))
    if kind == "leaving a pet" or rng.random() < 0.2:
        _let_pet_in(script)
    if kind == "by a door":
        _leave_by_door(script, np.array((spot_m[0], mounting.spot(0, 0.95)[1])))
    else:
        script.walk(np.array((OUTSIDE_M, script.place_m[1])))
    script.move(after_s)
    return script.scene(sensor)


def _leave_by_door(script: Script, doorway_m: Point) -> None:
    """It opens towards the room, and is left ajar or shut."""
    rng, hinge_m, top_m = script.rng, doorway_m + np.array((0.45, 0)), script.mounting.floor.sensor_height_m + 1.6
    script.put(fittings.wall(5, top_m), hinge_m, 0)
    script.put(fittings.wall(5, top_m), hinge_m - (0.9, 0), 180)
    script.put(fittings.wall(0.9, top_m).placed((0, 0, 2.05)), hinge_m, 180)
    script.walk(doorway_m - (0.3, 0.8))
    script.move(0.8)
    opened_s = script.now_s
    script.walk(doorway_m + np.array((0, 0.5)))
    angles_deg = 180, 275, 275, 180 + rng.choice((0, rng.uniform(10, 95)))
    swing = zip((opened_s - 0.8, opened_s, script.now_s, script.now_s + 1), angles_deg, strict=True)
    script.props.append(Prop(Thing(furniture.door()), Route.through([(at_s, *hinge_m, deg) for at_s, deg in swing])))
    script.walk(script.place_m - (2.5, 0))


def _hang_curtain(script: Script, spot_m: Point) -> None:
    """In a draught."""
    rng, times_s = script.rng, np.arange(0, _LONG_S, 0.7)
    stirs = rng.normal((*spot_m, 0), (0.03, 0.07, 8), (len(times_s), 3))
    script.props.append(Prop(Thing(fittings.curtain(rng)), Route.through(np.column_stack([times_s, stirs]))))


def _let_pet_in(script: Script) -> None:
    """It follows them in, and then wanders and rests."""
    rng, stops = script.rng, [(1.0, OUTSIDE_M, script.place_m[1], 90.0)]
    to_m = script.place_m - (0.3, 0.45)
    while stops[-1][0] < _LONG_S:
        at_s, *from_m, _ = stops[-1]
        step_m = to_m - from_m
        heading_deg, there_s = np.degrees(np.arctan2(step_m[0], -step_m[1])), at_s + 0.3 + np.hypot(*step_m) / 1.1
        stops += [(at_s + 0.3, *from_m, heading_deg), (there_s, *to_m, heading_deg)]
        stops.append((there_s + rng.uniform(0.5, 4), *to_m, heading_deg))
        to_m = script.mounting.spot(rng.uniform(-1, 1), rng.random())
    script.props.append(Prop(Thing(fittings.pet(rng)), Route.through(stops)))
