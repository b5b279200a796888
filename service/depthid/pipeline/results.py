"""What identifying a recording gives. These are public, and all but `TrackView` are printed by `identify --json`."""

from dataclasses import dataclass

from depthid.domain.arrays import Depth, Floats, Mask


@dataclass(frozen=True, slots=True)
class TrackResult:
    """One person in one frame."""

    track: int
    box: tuple[int, int, int, int]  # x0, y0, x1, y1 in pixels of the input, ends exclusive
    head: tuple[int, int]  # x, y
    person: str | None  # the name, when known
    score: float | None  # a similarity; None without evidence or gallery
    state: str  # pending, known or unknown
    position_m: tuple[float, float]  # on the floor: right of the sensor, and ahead of it
    height_m: float
    flaws: tuple[str, ...]  # why this view says less about who it is
    confidence: float | None = None  # the probability that it is whoever scores best; None where `score` is
    reason: str | None = None  # why it is still pending
    posture: str | None = None  # standing, sitting, lying or on_floor; None when it cannot be told


@dataclass(frozen=True, slots=True)
class FrameResult:
    frame: int  # counted from 0
    tracks: tuple[TrackResult, ...]
    error: str | None = None  # why the frame could not be read
    time_s: float | None = None


@dataclass(frozen=True, slots=True)
class TrackSummary:
    """One track, as it stood when it was last in view."""

    track: int
    frames: int  # in which it was in view
    person: str | None
    score: float | None
    scores: dict[str, float | None]  # by name, for everyone enrolled
    state: str
    first_frame: int
    last_frame: int
    confidence: float | None = None
    reason: str | None = None
    posture: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class TrackView:
    """One person in one frame, as arrays. The last three are None unless this view was embedded."""

    frame: int
    time_s: float
    track: int
    mask: Mask  # (H, W), in pixels of the input
    flaws: tuple[str, ...]  # what is wrong with this view, as in `TrackResult`
    patch: Depth | None  # the upright crop that was embedded: (h, w) millimetres, 0 outside the person
    embedding: Floats | None  # (D,)
    attention: float | None  # the weight that the embedding was given
