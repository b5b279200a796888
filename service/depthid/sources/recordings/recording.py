"""A recording, in any format, as frames."""

import itertools
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from depthid.domain.errors import InputError
from depthid.domain.frame import Frame, UnreadableFrame
from depthid.domain.geometry import KINECT_V2, Intrinsics
from depthid.sources.options import RecordingOptions
from depthid.sources.orientation import Orientation
from depthid.sources.recordings import units
from depthid.sources.recordings.arrays import open_arrays
from depthid.sources.recordings.containers import CONTAINERS
from depthid.sources.recordings.files import open_with_body_index
from depthid.sources.recordings.folder import open_folder
from depthid.sources.recordings.stack import Image, Stack, reading

__all__ = ["Recording", "RecordingOptions", "open_recording"]

DEFAULT_FPS = 30.0
KINECT_INTRINSICS = {
    (424, 512): KINECT_V2,
    (480, 640): Intrinsics(571.2, 571.2, 320, 240),
    (240, 320): Intrinsics(285.6, 285.6, 160, 120),
}
_PROBED_FRAMES = 100


class Recording:
    """Frames in millimetres, read as they are needed. It can be iterated more than once.

    A bad frame becomes an `UnreadableFrame`; a recording that is bad as a whole raises `InputError` on opening.
    """

    def __init__(self, path: Path, options: RecordingOptions) -> None:
        self.path = path
        self.options = options
        self.orientation = Orientation(options.rotate_deg, options.mirrored)
        self._stack = _open_stack(path)
        self._is_native = self._stack.intrinsics is not None
        self._mm_per_unit = options.depth_scale or 1
        self.height, self.width = shape = self._probe()
        self.fps = options.fps or self._stack.fps or DEFAULT_FPS
        # As the files have them, so before any mirroring is undone. None if only the user can know.
        self.intrinsics = options.intrinsics or self._stack.intrinsics or KINECT_INTRINSICS.get(shape)

    def __len__(self) -> int:
        return self._stack.count

    def __iter__(self) -> Iterator[Frame | UnreadableFrame]:
        intrinsics = self.require_intrinsics()
        for index, image in enumerate(self.images()):
            if isinstance(image, UnreadableFrame):
                yield image
                continue
            time_s = index / self.fps if image.time_s is None or self.options.fps else image.time_s
            frame = Frame(time_s, image.pixels, intrinsics, image.body_index)
            yield self.orientation.upright(frame)

    def require_intrinsics(self) -> Intrinsics:
        size = f"{self.width}x{self.height}"
        if self.intrinsics is None:
            raise InputError(f"{self.path}: {size} is not a Kinect's frame size; give --intrinsics fx,fy,cx,cy")
        if not (0 <= self.intrinsics.cx <= self.width and 0 <= self.intrinsics.cy <= self.height):
            raise InputError(f"{self.path}: cx,cy of --intrinsics lie outside its {size} frames")
        return self.intrinsics

    def images(self) -> Iterator[Image | UnreadableFrame]:
        """The frames in millimetres but without a camera, for what needs no geometry."""
        return self._stack.images() if self._is_native else map(self._convert, self._depth_images())

    def _depth_images(self) -> Iterator[Image | UnreadableFrame]:
        for image in self._stack.images():
            error = isinstance(image, Image) and units.why_not_depth(image)
            yield UnreadableFrame(error) if error else image

    def _convert(self, image: Image | UnreadableFrame) -> Image | UnreadableFrame:
        if isinstance(image, UnreadableFrame):
            return image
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
        range_mm = units.ANY_RANGE_MM if self.options.depth_scale else units.KINECT_RANGE_MM
        shapes: Counter[tuple[int, int]] = Counter()
        unreadable, wrong_unit = [], []
        plausible = 0
        for image in itertools.islice(self._depth_images(), _PROBED_FRAMES):
            if isinstance(image, UnreadableFrame):
                unreadable.append(image.error)
                continue
            shapes[image.pixels.shape] += 1
            if not self._is_native and (error := units.why_wrong_unit(image, self._mm_per_unit, range_mm)):
                wrong_unit.append(error)
            elif units.sample_median(image.pixels) is not None:
                plausible += 1
            if plausible > len(wrong_unit) and max(shapes.values()) > 1:
                break
        if not shapes or len(wrong_unit) > 2 * plausible:
            raise InputError((wrong_unit or unreadable)[0])
        return shapes.most_common(1)[0][0]


def _open_stack(path: Path) -> Stack:
    with reading(path):
        if path.is_dir():
            return open_folder(path)
        if path.is_file():
            return open_with_body_index(path)
        for container in path.parents:
            if container.suffix.lower() in CONTAINERS and container.is_file():
                return open_arrays(container, path.relative_to(container).as_posix())
        raise InputError(f"{path}: is not a file or a folder" if path.exists() else f"{path}: no such file or folder")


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
            options = replace(
                options, max_bytes=options.max_bytes - 2 * len(recording) * recording.height * recording.width
            )
    return recordings
