"""`.mkv`, as the recorders of the Azure Kinect and Orbbec's Femto write it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from depthid.domain.errors import InputError
from depthid.domain.frame import UnreadableFrame
from depthid.domain.geometry import Intrinsics
from depthid.sources.options import RecordingOptions
from depthid.sources.recordings import names
from depthid.sources.recordings.stack import (
    Image,
    Stack,
    check_size,
    check_unpacked,
    frames_bytes,
    importing,
    reading,
)
from depthid.sources.recordings.times import usual_fps

# The narrow modes are cut from the square sensor: its side after binning, and the corner of the cut.
_CROPS = {(640, 576): (1024, 192, 180), (320, 288): (512, 96, 90)}


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with importing(path, "mkv"):
        import av
    # With the format left open, FFmpeg would follow a playlist to other files and hosts.
    with reading(path), path.open("rb") as file:
        try:
            with av.open(file, format="matroska") as container:
                yield container
        except av.FFmpegError as error:  # some pose as errors of the disk
            raise ValueError(error.strerror) from error


def open_matroska(path: Path, options: RecordingOptions) -> Stack:
    with _opened(path) as container:
        track = _depth_track(path, container, options.topic)
        index, width, height = track.index, track.width, track.height
        check_size(path, height, width)
        try:
            intrinsics, distortion = _calibration(container, width, height)
        except (LookupError, TypeError, ValueError, AttributeError):  # another maker's, so --intrinsics is asked for
            intrinsics, distortion = None, ()
        times_s = [float(packet.pts * packet.time_base) for packet in container.demux(track) if packet.size]
    check_size(path, height, width, len(times_s))
    check_unpacked(path, frames_bytes(height, width, len(times_s)), path.stat().st_size, options)

    def images() -> Iterator[Image | UnreadableFrame]:
        with _opened(path) as container:
            packets = (packet for packet in container.demux(container.streams[index]) if packet.size)
            for number, (packet, time_s) in enumerate(zip(packets, times_s, strict=False)):
                origin = f"{path}, frame {number}"
                try:
                    with reading(origin):
                        (picture,) = packet.decode()
                        image = Image(origin, picture.to_ndarray(), time_s=time_s)
                except InputError as error:
                    yield UnreadableFrame(str(error))
                else:
                    yield image

    return Stack(len(times_s), images, intrinsics, usual_fps(times_s), 1 if intrinsics else None, distortion)


def _depth_track(path: Path, container: Any, wanted: str | None) -> Any:
    tracks = {
        track.metadata.get("title", str(track.index)): track
        for track in container.streams.video
        if track.codec_context and (track.codec_context.pix_fmt or "").startswith("gray16")
    }
    return tracks[names.choose_stream(path, list(tracks), wanted, "track")]


def _calibration(container: Any, width: int, height: int) -> tuple[Intrinsics | None, tuple[float, ...]]:
    """Its lengths are shares of the whole sensor."""
    files = [each.data for each in container.streams if each.type == "attachment" and "calibration" in each.name]
    cameras = json.loads(files[0].rstrip(b"\0"))["CalibrationInformation"]["Cameras"] if files else []
    for camera in cameras:
        if camera.get("Purpose", "").endswith("Depth") or camera.get("Location", "").endswith("D0"):
            cx, cy, fx, fy, k1, k2, k3, k4, k5, k6, _, _, p2, p1 = camera["Intrinsics"]["ModelParameters"][:14]
            side, left, top = _CROPS.get((width, height), (0, 0, 0))
            across, down = side or width, side or height
            intrinsics = Intrinsics(fx * across, fy * down, cx * across - left, cy * down - top)
            return intrinsics, (k1, k2, p1, p2, k3, k4, k5, k6)
    return None, ()
