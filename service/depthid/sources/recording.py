"""A recording, in any format, as frames."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from depthid.domain.frame import Frame, UnreadableFrame
from depthid.domain.geometry import KINECT_V2, Intrinsics
from depthid.sources.options import RecordingOptions

__all__ = ["Recording", "RecordingOptions", "open_recording"]


class Recording:
    def __init__(self, path: Path, options: RecordingOptions) -> None:
        self.path, self.options = path, options
        self._files = sorted(path.glob("*.png"))
        if not self._files:
            from scipy.io import loadmat

            self._array = np.atleast_3d(next(v for k, v in loadmat(path).items() if not k.startswith("__")))
        self.height, self.width = self._read(0).shape
        f = 285.6 * self.width / 320
        default = KINECT_V2 if self.width == 512 else Intrinsics(f, f, self.width / 2, self.height / 2)
        self.intrinsics = options.intrinsics or default
        self.fps = options.fps or 30.0

    def _read(self, index: int) -> np.ndarray:
        if not self._files:
            return np.ascontiguousarray(self._array[:, :, index], np.uint16)
        import cv2

        return cv2.imread(str(self._files[index]), cv2.IMREAD_UNCHANGED)

    def __len__(self) -> int:
        return len(self._files) or self._array.shape[2]

    def __iter__(self) -> Iterator[Frame | UnreadableFrame]:
        for index in range(len(self)):
            yield Frame(index / self.fps, self._read(index), self.intrinsics)


def open_recording(path: Path | str, options: RecordingOptions | None = None) -> Recording:
    return Recording(Path(path), options or RecordingOptions())
