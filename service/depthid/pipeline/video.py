"""Pictures to an MP4 file, in VP9: of the codecs that OpenCV's wheel can write there, browsers play no other."""

from pathlib import Path

import cv2

from depthid.domain.arrays import Bytes
from depthid.domain.errors import InputError


class Video:
    """The file is made on the first picture, and takes its size and rate; later pictures are scaled to fit."""

    def __init__(self, path: Path) -> None:
        # The suffix also keeps `--video clip.mat` from overwriting a recording.
        if path.suffix.lower() != ".mp4":
            raise InputError(f"{path}: a video's name must end in .mp4")
        if not path.parent.is_dir():
            raise InputError(f"{path}: there is no folder {path.parent}")
        self._path = path
        self._writer = cv2.VideoWriter()
        self._size_wh = (0, 0)

    def write(self, picture: Bytes, fps: float) -> None:
        if not self._writer.isOpened():
            self._size_wh = (picture.shape[1], picture.shape[0])
            # Absolute, so that FFmpeg cannot take the start of the name for a protocol.
            target, codec = str(self._path.absolute()), cv2.VideoWriter.fourcc(*"vp09")
            if not self._writer.open(target, cv2.CAP_FFMPEG, codec, round(fps, 2), self._size_wh):
                raise InputError(f"{self._path}: cannot be written")
        self._writer.write(cv2.resize(picture, self._size_wh))

    def close(self) -> None:
        self._writer.release()
