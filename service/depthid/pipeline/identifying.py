"""From a recording to identities."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from depthid.bundle.model import Bundle
from depthid.domain.arrays import Bytes
from depthid.domain.frame import Frame, UnreadableFrame
from depthid.domain.identity import Gallery, Identity
from depthid.pipeline.results import FrameResult, TrackResult, TrackSummary
from depthid.pipeline.stages import Pipeline, observer_options
from depthid.sources.options import RecordingOptions
from depthid.sources.orientation import Orientation
from depthid.vision.drawing import Mark, draw_frame


@dataclass(slots=True)
class _Life:
    first_frame: int
    last_frame: int
    frames: int
    latest: TrackResult
    scores: dict[str, float | None]


class Identification:
    """One recording, fed frame by frame. With `summarise` it also remembers every track, ended or not."""

    def __init__(
        self, bundle: Bundle, gallery: Gallery, names: Mapping[str, str], options: RecordingOptions, summarise: bool
    ) -> None:
        self._pipeline = Pipeline(bundle, gallery, observer_options(options))
        self._orientation = Orientation(options.rotate_deg, options.mirrored)
        self._upright: tuple[TrackResult, ...] = ()
        self._names = names
        self._summarise = summarise
        self._index = -1
        self._lives: dict[int, _Life] = {}

    def step(self, frame: Frame | UnreadableFrame) -> FrameResult:
        self._index += 1
        if isinstance(frame, UnreadableFrame):
            return FrameResult(self._index, (), frame.error)
        identities = self._pipeline.step(frame).identities
        self._upright = tuple(self._named(identity) for identity in identities if not identity.hidden)
        tracks = tuple(self._as_stored(track, frame.depth_mm.shape) for track in self._upright)
        if self._summarise:
            for track in tracks:
                self._remember(track)
        return FrameResult(self._index, tracks)

    def draw(self, frame: Frame, result: FrameResult) -> Bytes:
        """A picture of the latest step, upright."""
        marks = (Mark(track.track, track.box, track.head, _caption(track)) for track in self._upright)
        return draw_frame(frame.depth_mm, self._pipeline.observer.label_image(), marks, f"frame {result.frame}")

    def summaries(self) -> list[TrackSummary]:
        return [
            TrackSummary(
                track=track,
                frames=life.frames,
                person=life.latest.person,
                score=life.latest.score,
                scores={name: _rounded(life.scores.get(person_id)) for person_id, name in self._names.items()},
                state=life.latest.state,
                first_frame=life.first_frame,
                last_frame=life.last_frame,
            )
            for track, life in sorted(self._lives.items())
        ]

    def _remember(self, track: TrackResult) -> None:
        earlier = self._lives.get(track.track)
        first_frame, frames = (earlier.first_frame, earlier.frames) if earlier else (self._index, 0)
        self._lives[track.track] = _Life(
            first_frame, self._index, frames + 1, track, self._pipeline.identifier.scores(track.track)
        )

    def _as_stored(self, track: TrackResult, shape: tuple[int, ...]) -> TrackResult:
        turn = self._orientation
        return replace(track, box=turn.stored_box(track.box, shape), head=turn.stored_point(track.head, shape))

    def _named(self, identity: Identity) -> TrackResult:
        x_m, y_m = identity.position_xy_m
        return TrackResult(
            track=identity.track,
            box=identity.box_xyxy_px,
            head=identity.head_xy_px,
            person=self._names[identity.person_id] if identity.person_id else None,
            score=_rounded(identity.score),
            state=identity.state.value,
            position_m=(round(x_m, 3), round(y_m, 3)),
            height_m=round(identity.height_m, 3),
            flaws=tuple(flaw.value for flaw in identity.flaws),
        )


def _rounded(score: float | None) -> float | None:
    return None if score is None else round(score, 5)


def _caption(track: TrackResult) -> str:
    score = "" if track.score is None else f"{track.score:.2f}"
    return " ".join(filter(None, (f"#{track.track}", track.person or track.state, score, *track.flaws[:1])))
