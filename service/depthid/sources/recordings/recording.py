"""A recording, in any format, as frames."""

import itertools
import math
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from depthid.domain.errors import InputError
from depthid.domain.frame import Frame, UnreadableFrame
from depthid.domain.geometry import KINECT_V2, Intrinsics
from depthid.sources.lens import Lens
from depthid.sources.options import RecordingOptions
from depthid.sources.orientation import Orientation
from depthid.sources.recordings import units
from depthid.sources.recordings.opening import open_stack
from depthid.sources.recordings.stack import Image, Stack, check_unpacked, frames_bytes, reading

__all__ = ["Recording", "RecordingOptions", "open_recording", "open_recordings"]

DEFAULT_FPS = 30.0
KINECT_INTRINSICS = {
    (424, 512): KINECT_V2,
    (480, 640): Intrinsics(571.2, 571.2, 320, 240),
    (240, 320): Intrinsics(285.6, 285.6, 160, 120),
}
PROBED_FRAMES = 100
_OFF_CENTRE = 0.12  # of a side; an Azure Kinect's centre is off by a tenth


class Recording:
    """Upright frames in millimetres, read as they are needed. A file can be iterated more than once.

    A bad frame becomes an `UnreadableFrame`; a recording that is bad as a whole raises `InputError` on opening.
    """

    def __init__(self, path: Path, options: RecordingOptions, stack: Stack | None = None) -> None:
        """Given a `stack`, `path` is only its name in messages."""
        self.path = path
        self.options = options
        self._stack = stack = stack or open_stack(path, options)
        self._mm_per_unit = options.depth_scale or stack.mm_per_unit or 1
        # The size and the camera are those of the frames as stored. The camera is None if only the user can know.
        self.height, self.width = shape = self._probe()
        self.intrinsics = options.intrinsics or stack.intrinsics or KINECT_INTRINSICS.get(shape)
        self.fps = options.fps or stack.fps or DEFAULT_FPS
        lens = None
        if stack.intrinsics and not options.intrinsics:
            with reading(path):
                lens = Lens.if_distorted(stack.intrinsics, stack.distortion, self.width, self.height)
        self.orientation = Orientation(options.rotate_deg, options.mirrored, lens)

    def __len__(self) -> int:
        if not self._stack.count:
            raise TypeError("frames that come from an iterator have no length")
        return self._stack.count

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Frame | UnreadableFrame]:
        return map(self.converter(), self._stored())

    @property
    def assumption(self) -> str | None:
        """What was guessed about the camera, or looks wrong. Only the Kinect V2 has its frame size to itself."""
        if given := self.options.intrinsics:
            is_central = max(abs(given.cx / self.width - 0.5), abs(given.cy / self.height - 0.5)) < _OFF_CENTRE
            if is_central and 0.8 < given.fx / given.fy < 1.25:
                return None
            return (
                f"--intrinsics do not look like those of {self.width}x{self.height} frames, unless these were cropped "
                "or stretched; the order is fx,fy,cx,cy, and cx,cy lie near the middle"
            )
        if self._stack.intrinsics or self.intrinsics in (None, KINECT_V2):
            return None
        camera = KINECT_INTRINSICS[self.height, self.width]
        return (
            f"{self.width}x{self.height} frames are assumed to be a Kinect V1's, with --intrinsics "
            f"{camera.fx:g},{camera.fy:g},{camera.cx:g},{camera.cy:g}; for another sensor give its own, "
            "or heights and names will be wrong"
        )

    def require_intrinsics(self) -> Intrinsics:
        size, camera = f"{self.width}x{self.height}", self.intrinsics
        if camera is None:
            raise InputError(f"{self.path}: {size} is not a Kinect's frame size; give --intrinsics fx,fy,cx,cy")
        if not (0 <= camera.cx <= self.width and 0 <= camera.cy <= self.height):
            raise InputError(f"{self.path}: cx,cy of --intrinsics lie outside its {size} frames")
        if not (10 <= camera.fx < 1e5 and 10 <= camera.fy < 1e5):
            raise InputError(f"{self.path}: its own focal length is {camera.fx:g} pixels; give --intrinsics")
        return camera

    def images(self) -> Iterator[Image | UnreadableFrame]:
        """The frames in millimetres and with their times, but without a camera, for what needs no geometry."""
        return map(self._normaliser(), self._stored())

    def converter(self) -> Callable[[Image | UnreadableFrame], Frame | UnreadableFrame]:
        """Makes frames of images like this recording's, which must come in order."""
        intrinsics, normalise = self.require_intrinsics(), self._normaliser()

        def convert(stored: Image | UnreadableFrame) -> Frame | UnreadableFrame:
            image = normalise(stored)
            if isinstance(image, UnreadableFrame):
                return image
            return self.orientation.upright(Frame(image.time_s or 0.0, image.pixels, intrinsics, image.body_index))

        return convert

    def _check_unpacked(self, unpacked_bytes: int) -> None:
        check_unpacked(self.path, unpacked_bytes, self._stack.held_bytes, self.options)

    def _stored(self) -> Iterator[Image | UnreadableFrame]:
        """Counted as they are read, since later frames may be larger than the first ones promise."""
        unpacked_bytes = 0

        def counted(image: Image | UnreadableFrame) -> Image | UnreadableFrame:
            nonlocal unpacked_bytes
            if isinstance(image, Image):
                unpacked_bytes += 2 * max(image.pixels.size, 0 if image.body_index is None else image.body_index.size)
                self._check_unpacked(unpacked_bytes)
            return image

        return map(counted, self._stack.images())

    def _normaliser(self) -> Callable[[Image | UnreadableFrame], Image | UnreadableFrame]:
        indices = itertools.count()
        offset_s, latest_s = 0.0, -math.inf

        def normalise(stored: Image | UnreadableFrame) -> Image | UnreadableFrame:
            nonlocal offset_s, latest_s
            index, image = next(indices), stored if self._stack.is_native else self._in_millimetres(stored)
            if isinstance(image, UnreadableFrame):
                return image
            if image.time_s is None or self.options.fps:
                return replace(image, time_s=index / self.fps)
            if self._stack.is_native:
                return image
            if latest_s == -math.inf:
                offset_s = index / self.fps - image.time_s
            elif image.time_s + offset_s <= latest_s:  # the recorder's clock was set back
                offset_s = latest_s + 1 / self.fps - image.time_s
            latest_s = image.time_s + offset_s
            return replace(image, time_s=latest_s)

        return normalise

    def _in_millimetres(self, image: Image | UnreadableFrame) -> Image | UnreadableFrame:
        if isinstance(image, UnreadableFrame):
            return image
        if error := units.why_not_depth(image):
            return UnreadableFrame(error)
        for what, pixels in (("is", image.pixels), ("has a body index of", image.body_index)):
            if pixels is not None and pixels.shape != (self.height, self.width):
                height, width = pixels.shape
                return UnreadableFrame(f"{image.origin}: {what} {width}x{height}, not {self.width}x{self.height}")
        if error := units.why_wrong_unit(image, self._mm_per_unit, units.ANY_RANGE_MM):
            return UnreadableFrame(error)
        body_index = None if image.body_index is None else units.to_body_index(image.body_index)
        return replace(image, pixels=units.to_millimetres(image.pixels, self._mm_per_unit), body_index=body_index)

    def _probe(self) -> tuple[int, int]:
        """The frame size, from the first frames; and a refusal unless they are depth in the stated unit."""
        is_unit_known = self.options.depth_scale or self._stack.mm_per_unit
        range_mm = units.ANY_RANGE_MM if is_unit_known else units.KINECT_RANGE_MM
        shapes: Counter[tuple[int, int]] = Counter()
        unreadable, wrong_unit = [], []
        plausible = 0
        for image in itertools.islice(self._stored(), PROBED_FRAMES):
            error = image.error if isinstance(image, UnreadableFrame) else units.why_not_depth(image)
            if error or isinstance(image, UnreadableFrame):
                unreadable.append(error)
                continue
            shapes[image.pixels.shape] += 1
            self._check_unpacked(frames_bytes(*shapes.most_common(1)[0][0], self._stack.count))
            if not self._stack.is_native and (error := units.why_wrong_unit(image, self._mm_per_unit, range_mm)):
                wrong_unit.append(error)
            elif units.sample_median(image.pixels) is not None:
                plausible += 1
            if plausible > len(wrong_unit) and max(shapes.values()) > 1:
                break
        if not shapes or len(wrong_unit) > 2 * plausible:
            raise InputError((wrong_unit or unreadable or [f"{self.path}: is empty: it holds no frames"])[0])
        return shapes.most_common(1)[0][0]


def open_recording(path: str | os.PathLike[str], options: RecordingOptions | None = None) -> Recording:
    """Open a folder of frames or one file. Raises `InputError`, naming the file and the cause, if it is unusable."""
    recording = Recording(Path(path), options or RecordingOptions())
    recording.require_intrinsics()
    return recording


def open_recordings(paths: Iterable[Path], options: RecordingOptions) -> list[Recording]:
    """Several, which share `options.max_bytes` between them."""
    recordings = []
    for path in paths:
        recordings.append(recording := open_recording(path, options))
        if options.max_bytes is not None:
            used_bytes = frames_bytes(recording.height, recording.width, len(recording))
            options = replace(options, max_bytes=options.max_bytes - used_bytes)
    return recordings
