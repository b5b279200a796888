"""The Python API: enrol and identify recordings, without the service."""

from collections.abc import Collection, Iterator
from os import PathLike
from pathlib import Path

from depthid.bundle.model import Bundle
from depthid.bundle.runtime import Provider
from depthid.domain.geometry import Intrinsics
from depthid.people.enrolment.enrolling import Enrolment
from depthid.people.enrolment.recordings import enrol_recordings
from depthid.people.gallery import load_named_gallery
from depthid.pipeline.identifying import Identification
from depthid.pipeline.results import FrameResult, TrackSummary
from depthid.sources.options import given_floor
from depthid.sources.recordings import recording as source
from depthid.sources.recordings.recording import Recording, RecordingOptions

AnyPath = str | PathLike[str]


def open_recording(
    path: AnyPath,
    *,
    intrinsics: tuple[float, float, float, float] | None = None,
    depth_scale: float | None = None,
    fps: float | None = None,
    segmented: bool = False,
    mirrored: bool = False,
    mounting: tuple[float, float] | None = None,
    rotate: int = 0,
    roll: float | None = None,
    size: tuple[int, int] | None = None,
    topic: str | None = None,
) -> Recording:
    """Open a folder of frames or one file.

    The options are those of the command line; `mounting` is the sensor's height in metres and its tilt in degrees.
    """
    floor = None if mounting is None else given_floor(*mounting, roll)
    camera = None if intrinsics is None else Intrinsics(*map(float, intrinsics))
    options = RecordingOptions(camera, depth_scale, fps, segmented, mirrored, floor, rotate, roll, size, topic)
    return source.open_recording(path, options)


class Recogniser:
    """A model, and the gallery in a data folder, which the commands and a running service may be using too.

    It holds nothing open, and each call sees the gallery as it is then. A recording may be given as a path.
    """

    def __init__(
        self, data: AnyPath, *, model: AnyPath | None = None, provider: Provider = "auto", threads: int = 1
    ) -> None:
        self._data = Path(data)
        self._bundle = Bundle(None if model is None else Path(model), provider=provider, threads=threads)

    def enrol(self, name: str, *recordings: Recording | AnyPath, tracks: Collection[int] = ()) -> Enrolment:
        """Add a sample of the person in each recording, or of the given `tracks` of one. On an error, add nothing."""
        return enrol_recordings(self._data, self._bundle, name, [_opened(each) for each in recordings], tracks)

    def identify(self, recording: Recording | AnyPath) -> Iterator[FrameResult]:
        """Who is in each frame, as the service would have said at that moment."""
        recording = _opened(recording)
        return map(self._identification(recording, summarise=False).step, recording)

    def summarise(self, recording: Recording | AnyPath) -> list[TrackSummary]:
        """Who each track was, as the service would have said at its end."""
        recording = _opened(recording)
        identification = self._identification(recording, summarise=True)
        for frame in recording:
            identification.step(frame)
        return identification.summaries()

    def _identification(self, recording: Recording, summarise: bool) -> Identification:
        gallery, names = load_named_gallery(self._data, self._bundle)
        return Identification(self._bundle, gallery, names, recording.options, summarise)


def _opened(recording: Recording | AnyPath) -> Recording:
    return recording if isinstance(recording, Recording) else open_recording(recording)
