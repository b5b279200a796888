"""What identifying a recording gives. These are public: each is a line, or part of one, of `identify --json`."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class TrackResult:
    """One person in one frame."""

    track: int
    box: tuple[int, int, int, int]  # x0, y0, x1, y1 in pixels, ends exclusive
    head: tuple[int, int]  # x, y
    person: str | None  # the name, when known
    score: float | None  # a similarity; None without evidence or gallery
    state: str  # pending, known or unknown
    position_m: tuple[float, float]  # on the floor: right of the sensor, and ahead of it
    height_m: float
    flaws: tuple[str, ...]  # why this view adds no evidence


@dataclass(frozen=True, slots=True)
class FrameResult:
    frame: int  # counted from 0
    tracks: tuple[TrackResult, ...]
    error: str | None = None  # why the frame could not be read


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
