"""From a recording to identities."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from depthid.bundle.model import Bundle
from depthid.domain.arrays import Bytes
from depthid.domain.frame import Frame, UnreadableFrame
from depthid.domain.identity import Gallery, Identity
from depthid.domain.observation import Sighting
from depthid.pipeline.results import FrameResult, TrackResult, TrackSummary, TrackView
from depthid.pipeline.stages import Pipeline, observer_options
from depthid.sources.recordings.recording import Recording
from depthid.vision.drawing import Mark, draw_frame


@dataclass(slots=True)
class _Life:
    first_frame: int
    last_frame: int
    frames: int
    latest: TrackResult
    scores: dict[str, float | None]


@dataclass(frozen=True, slots=True)
class _Seen:
    """A frame and what was made of it, upright."""

    frame: Frame
    sighting: Sighting
    identities: dict[int, Identity]


class Identification:
    """One recording, fed frame by frame. With `summarise` it also remembers every track, ended or not."""

    def __init__(
        self,
        bundle: Bundle,
        gallery: Gallery,
        names: Mapping[str, str],
        recording: Recording,
        *,
        summarise: bool = False,
        with_views: bool = False,
        every_frame: bool = False,
    ) -> None:
        options = observer_options(recording.options)
        if with_views:  # a rate that is given is kept, where the service's would fall once a track is steady
            options = replace(options, rate_hz=math.inf if every_frame else bundle.manifest.rate_hz)
        self._pipeline = Pipeline(bundle, gallery, options)
        self._orientation = recording.orientation
        self._names = names
        self._summarise, self._with_views = summarise, with_views
        self._index = -1
        self._latest: _Seen | None = None
        self._lives: dict[int, _Life] = {}

    @property
    def warnings(self) -> list[str]:
        """What does not fit the mounting. Best read at the end, since one may come late or be withdrawn."""
        return [warning.message for warning in self._pipeline.observer.warnings]

    def step(self, frame: Frame | UnreadableFrame) -> FrameResult:
        self._index += 1
        if isinstance(frame, UnreadableFrame):
            self._latest = None
            return FrameResult(self._index, (), frame.error)
        sighting = self._pipeline.observer.observe(frame, patches_for="all" if self._with_views else ())
        identities = {each.track: each for each in self._pipeline.follow(sighting).identities if not each.hidden}
        self._latest = _Seen(frame, sighting, identities)
        tracks = tuple(self._result(identity, frame.depth_mm.shape) for identity in identities.values())
        if self._summarise:
            for track in tracks:
                self._remember(track)
        return FrameResult(self._index, tracks, time_s=round(frame.captured_at_s, 4))

    def views(self) -> list[TrackView]:
        """Of the latest step."""
        if (seen := self._latest) is None or not seen.sighting.observations:
            return []
        labels = np.where(seen.frame.depth_mm > 0, self._pipeline.observer.label_image(), 0)
        return [
            TrackView(
                frame=self._index,
                time_s=seen.frame.captured_at_s,
                track=each.track,
                mask=self._orientation.stored_image((labels == each.track).view(np.uint8)).view(np.bool_),
                flaws=tuple(flaw.value for flaw in each.flaws),
                patch=None if each.patch is None else each.patch.depth_mm,
                embedding=None if each.embedding is None else each.embedding.copy(),
                attention=None if each.embedding is None else seen.identities[each.track].attention,
            )
            for each in seen.sighting.observations
            if each.track in seen.identities
        ]

    def draw(self) -> Bytes | None:
        """An upright picture of the latest step, if its frame could be read."""
        if (seen := self._latest) is None:
            return None
        marks = (
            Mark(each.track, each.box_xyxy_px, each.head_xy_px, self._caption(each))
            for each in seen.identities.values()
        )
        return draw_frame(seen.frame.depth_mm, self._pipeline.observer.label_image(), marks, f"frame {self._index}")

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
                confidence=life.latest.confidence,
                reason=life.latest.reason,
                posture=life.latest.posture,
            )
            for track, life in sorted(self._lives.items())
        ]

    def _remember(self, track: TrackResult) -> None:
        earlier = self._lives.get(track.track)
        first_frame, frames = (earlier.first_frame, earlier.frames) if earlier else (self._index, 0)
        self._lives[track.track] = _Life(
            first_frame, self._index, frames + 1, track, self._pipeline.identifier.scores(track.track)
        )

    def _result(self, identity: Identity, shape: tuple[int, ...]) -> TrackResult:
        x_m, y_m = identity.position_xy_m
        return TrackResult(
            track=identity.track,
            box=self._orientation.stored_box(identity.box_xyxy_px, shape),
            head=self._orientation.stored_point(identity.head_xy_px, shape),
            person=self._names[identity.person_id] if identity.person_id else None,
            score=_rounded(identity.score),
            state=identity.state.value,
            position_m=(round(x_m, 3), round(y_m, 3)),
            height_m=round(identity.height_m, 3),
            flaws=tuple(flaw.value for flaw in identity.flaws),
            confidence=_rounded(identity.confidence),
            reason=identity.reason and identity.reason.value,
            posture=identity.posture and identity.posture.value,
        )

    def _caption(self, identity: Identity) -> str:
        verdict = identity.state.value
        if identity.person_id:
            verdict = f"{self._names[identity.person_id]} {as_percent(identity.confidence)}".strip()
        return " ".join([f"#{identity.track}", verdict, *identity.flaws[:1]])


def as_percent(confidence: float | None) -> str:
    """Rounded down, since nothing is certain."""
    return "" if confidence is None else f"{min(99, math.floor(100 * confidence))}%"


def _rounded(score: float | None) -> float | None:
    return None if score is None else round(score, 5)
