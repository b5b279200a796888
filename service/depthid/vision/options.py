"""What a user may tell the vision stage about a sensor."""

from dataclasses import dataclass
from typing import TypeAlias

from depthid.domain.geometry import Floor

Polygon: TypeAlias = tuple[tuple[float, float], ...]  # (x, y) corners in the image, from 0 to 1


@dataclass(frozen=True, slots=True)
class ObserverOptions:
    segmented: bool = False  # the frames' background is already zero
    floor: Floor | None = None  # the mounting, for when no floor is in view; None finds it
    ignore: tuple[Polygon, ...] = ()  # nobody is seen here: a mirror, a curtain
    max_people: int = 16  # beyond this the nearest are kept
    max_range_m: float = 4.5  # people further along the optical axis are followed, but too far to name
    rate_hz: float | None = None  # embeddings a second for each track; None is the bundle's, math.inf every frame
    roll_deg: float = 0.0  # about the optical axis, as in `Floor.from_mounting`; helps to find the floor
