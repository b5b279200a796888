"""What the vision stage makes of a frame."""

import enum
from dataclasses import dataclass, field

from depthid.domain.arrays import Depth, Floats
from depthid.domain.exposure import Exposure
from depthid.domain.geometry import Floor, Intrinsics


class Flaw(enum.StrEnum):
    """What is wrong with a view of a person. All but a merged one are still evidence, of a weaker kind."""

    CUT = "cut"  # by the frame's edge
    OCCLUDED = "occluded"
    MERGED = "merged"  # with someone else
    TOO_FAR = "too_far"


class Posture(enum.StrEnum):
    STANDING = "standing"
    SITTING = "sitting"
    LYING = "lying"  # on furniture
    ON_FLOOR = "on_floor"


@dataclass(frozen=True, slots=True)
class MountingWarning:
    """What is seen does not fit what the sensor is taken to be."""

    code: str
    message: str  # names the likely cause, and the option that mends it


@dataclass(frozen=True, slots=True, eq=False)
class Patch:
    """One person in one frame, before any encoding, so that any bundle can embed it."""

    captured_at_s: float
    depth_mm: Depth  # (h, w) crop to the person's box, 0 outside their mask
    origin_xy_px: tuple[int, int]  # of the crop's first pixel in the frame
    intrinsics: Intrinsics
    floor: Floor | None  # None when unknown: the sensor then counts as level

    def exposure(self) -> Exposure:
        from depthid.domain.exposure_meter import measure_exposure  # it loads numba, which few processes need

        return measure_exposure(self.depth_mm, self.origin_xy_px, self.intrinsics, self.floor)


@dataclass(frozen=True, slots=True, eq=False)
class Observation:
    """One tracked person in one frame."""

    track: int
    box_xyxy_px: tuple[int, int, int, int]  # ends exclusive
    head_xy_px: tuple[int, int]
    position_xy_m: tuple[float, float]  # floor coordinates
    height_m: float
    flaws: tuple[Flaw, ...] = ()
    embedding: Floats | None = None  # (D,); only at the bundle's rate, and never of a merged view
    patch: Patch | None = None  # what was embedded; only when asked for
    posture: Posture | None = None  # None when it cannot be told
    exposure: Exposure = field(default_factory=Exposure)  # of what was embedded


@dataclass(frozen=True, slots=True, eq=False)
class Sighting:
    """Everyone in one frame. A track in neither list has ended, so a lost message is harmless."""

    captured_at_s: float
    observations: tuple[Observation, ...]
    hidden: tuple[int, ...] = ()  # tracks that are out of sight but may come back
