"""What a source delivers."""

from dataclasses import dataclass

from depthid.domain.arrays import Bytes, Depth
from depthid.domain.geometry import Intrinsics


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    captured_at_s: float  # the sensor's monotonic clock
    depth_mm: Depth  # (H, W), C-contiguous
    intrinsics: Intrinsics
    body_index: Bytes | None = None  # (H, W); 0 is background, and each person has a positive value


@dataclass(frozen=True, slots=True)
class UnreadableFrame:
    """Stands in for one bad frame of a recording, so that the rest can go on."""

    error: str
