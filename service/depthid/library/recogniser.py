"""A model and a gallery, for programs."""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from depthid.bundle.model import Bundle
from depthid.bundle.runtime import Provider
from depthid.domain.frame import Frame, UnreadableFrame
from depthid.library.opening import AnyPath, Source, as_recording, open_recording
from depthid.library.wording import in_keywords, warn
from depthid.people.enrolment.enrolling import Enrolment
from depthid.people.enrolment.recordings import enrol_recordings
from depthid.people.gallery import load_named_gallery
from depthid.pipeline.identifying import Identification
from depthid.pipeline.results import FrameResult, TrackSummary, TrackView
from depthid.sources.recordings.memory import to_image
from depthid.sources.recordings.recording import Recording
from depthid.sources.recordings.stack import Image
from depthid.store.database import Database


class Recogniser:
    """A model, and a gallery: in memory, or in a data folder that the commands and a service may be using too.

    It holds no file open, and each call sees the gallery as it is then. Where it takes a recording, it takes whatever
    `open_recording` does.
    """

    def __init__(
        self,
        data: AnyPath | None = None,
        *,
        model: AnyPath | None = None,
        provider: Provider = "auto",
        threads: int = 1,
    ) -> None:
        self._bundle = Bundle(None if model is None else Path(model), provider=provider, threads=threads)
        self._data = Database(None) if data is None else Path(data)

    @property
    def rate_hz(self) -> float:
        """How many of a person's views a second `views` and `stream` embed."""
        return self._bundle.manifest.rate_hz

    def enrol(self, name: str, *recordings: Source, tracks: Collection[int] = ()) -> Enrolment:
        """Add a sample of the person in each recording, or of the given `tracks` of one. On an error, add nothing."""
        return enrol_recordings(self._data, self._bundle, name, [as_recording(each) for each in recordings], tracks)

    def identify(self, recording: Source) -> Iterator[FrameResult]:
        """Who is in each frame, as the service would have said at that moment."""
        recording = as_recording(recording)
        return _play(self._identification(recording), recording)

    def summarise(self, recording: Source) -> list[TrackSummary]:
        """Who each track was, as the service would have said at its end."""
        recording = as_recording(recording)
        identification = self._identification(recording, summarise=True)
        deque(_play(identification, recording), maxlen=0)
        return identification.summaries()

    def views(self, recording: Source, *, every_frame: bool = False) -> Iterator[TrackView]:
        """Each person in each frame, as arrays. They are embedded at `rate_hz`, unless `every_frame`."""
        recording = as_recording(recording)
        identification = self._identification(recording, with_views=True, every_frame=every_frame)
        return (view for _ in _play(identification, recording) for view in identification.views())

    def stream(self, *, every_frame: bool = False, **options: Any) -> "Stream":
        """For frames that are handed in one at a time. The options are those of `open_recording`."""
        start = partial(self._identification, with_views=True, every_frame=every_frame)
        return Stream(partial(open_recording, **options), start)

    def _identification(self, recording: Recording, **wanted: bool) -> Identification:
        gallery, names = load_named_gallery(self._data, self._bundle)
        return Identification(self._bundle, gallery, names, recording, **wanted)


def _play(identification: Identification, recording: Recording) -> Iterator[FrameResult]:
    yield from map(identification.step, recording)
    for message in identification.warnings:
        warn(f"{recording.path}: {message}")


class Stream:
    """One camera's frames, in order. The first sets the frame size, and the gallery is as it was then."""

    def __init__(self, open_: Callable[[Source], Recording], start: Callable[[Recording], Identification]) -> None:
        self._open, self._start = open_, start
        self._running: tuple[Callable[[Image | UnreadableFrame], Frame | UnreadableFrame], Identification] | None = None
        self._frames = 0

    def step(self, depth: Any, time_s: float | None = None, body_index: Any = None) -> FrameResult:
        """Who is in an (H, W) frame. Without times, frames are taken to come at `fps`."""
        item = depth if isinstance(depth, Frame | UnreadableFrame) else (time_s, depth, body_index)
        if self._running is None:
            recording = self._open([item])
            self._running = recording.converter(), self._start(recording)
        convert, identification = self._running
        self._frames += 1
        return identification.step(convert(to_image(self._frames - 1, item)))

    @property
    def warnings(self) -> list[str]:
        """What seems wrong with the mounting so far. Each may be withdrawn by later frames."""
        return [in_keywords(message) for message in self._running[1].warnings] if self._running else []

    def views(self) -> list[TrackView]:
        """Each person in the latest frame, as arrays."""
        return self._running[1].views() if self._running else []
