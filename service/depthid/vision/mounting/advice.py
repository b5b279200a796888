"""Says what is likely to be wrong when the room or its people do not fit what the sensor is taken to be."""

import statistics
from collections.abc import Iterable, Iterator

from depthid.domain.geometry import Floor
from depthid.domain.observation import MountingWarning
from depthid.vision.mounting.estimate import Mounting
from depthid.vision.options import ObserverOptions
from depthid.vision.tracking.track import Track

ADULT_M = (1.38, 2.2)  # the middle one of those who walk by
ROOM_M = (0.45, 7.0)  # the median reading
MAX_ROLL_DEG = 30
WALKERS, STEPS = 15, 15  # how many people are remembered, and views of each
ENOUGH_STEPS = 3
STRAYED_M = 1.5


class Advisor:
    def __init__(self, options: ObserverOptions) -> None:
        self._options = options
        self._heights_m: dict[int, list[float]] = {}
        self._has_seen_people = self._has_seen_movers = False

    def watch(self, tracks: Iterable[Track]) -> None:
        """Take those in sight in one frame."""
        for track in tracks:
            body = track.body
            if track.id is None:
                self._has_seen_movers |= body.top > 1 and body.solid_m2 > 0.2 and track.strayed_m() > STRAYED_M
                continue
            self._has_seen_people = True
            # The wrong lens that this is to find also makes people look less like people, so a faint one counts.
            is_upright = body.standing > 0.8 * body.person_likeness and track.is_supported
            if is_upright and body.is_top_seen and track.motion.speed_m_s > 0.4:
                heights_m = self._heights_m.setdefault(track.id, [])
                heights_m += [body.top] * (len(heights_m) < STEPS)
        if len(self._heights_m) > WALKERS:
            del self._heights_m[next(iter(self._heights_m))]

    def warnings(self, mounting: Mounting) -> Iterator[MountingWarning]:
        seen = (mounting.contrary or mounting.stance).floor
        if turned := self._turned(seen):
            yield turned
        elif mounting.contrary and self._options.floor:
            where = f"{seen.sensor_height_m:.2f} m up and " * mounting.contrary.is_measured
            message = f"the sensor seems to be {where}tilted {seen.tilt_deg:.0f}° down, which is not as given"
            yield MountingWarning("wrong_mounting", f"{message}: correct --sensor-height and --tilt, or leave them out")
        if mounting.stance.is_measured:
            yield from self._absurd_heights()
        elif mounting.median_depth_m and not ROOM_M[0] < mounting.median_depth_m < ROOM_M[1]:
            message = f"what is in view is about {mounting.median_depth_m:.2g} m away, which is not like a room"
            yield MountingWarning("depth_scale", f"{message}: check --depth-scale, and that nothing covers the sensor")
        elif mounting.median_depth_m and not self._options.segmented:
            tilt = f" {round(seen.tilt_deg)}" if mounting.floor else ""
            message = "no floor is in view, so heights are a guess and falls are not seen"
            yield MountingWarning("no_floor", f"{message}: give the mounting with --sensor-height and --tilt{tilt}")
        if self._has_seen_movers and not self._has_seen_people:
            message = "something large moved about, but nothing has looked like a person"
            yield MountingWarning("unrecognised", f"{message}: check --intrinsics, --depth-scale and --rotate")

    def _turned(self, floor: Floor) -> MountingWarning | None:
        if abs((floor.roll_deg - self._options.roll_deg + 180) % 360 - 180) < MAX_ROLL_DEG:
            return None
        if not (turn_deg := -90 * round(floor.roll_deg / 90) % 360):
            return MountingWarning("rolled", f"the sensor leans to one side: give --roll {floor.roll_deg:.0f}")
        how = "upside down" if turn_deg == 180 else "on its side"
        return MountingWarning("rotated", f"the sensor seems to be {how}: give --rotate {turn_deg}")

    def _absurd_heights(self) -> Iterator[MountingWarning]:
        heights_m = [
            sorted(steps)[3 * len(steps) // 4] for steps in self._heights_m.values() if len(steps) >= ENOUGH_STEPS
        ]
        if heights_m and not ADULT_M[0] < (height_m := statistics.median(heights_m)) < ADULT_M[1]:
            causes = (
                "--intrinsics, then --depth-scale; if a table or bed hides the floor, give --sensor-height and --tilt"
            )
            if self._options.floor:
                causes = "--sensor-height and --tilt, then --intrinsics and --depth-scale"
            unless = "unless they are children, " if height_m < ADULT_M[0] else ""
            yield MountingWarning("heights", f"people who walk by measure {height_m:.1f} m: {unless}check {causes}")
