"""ROS 1 and ROS 2 bags, which is also what RealSense's recorder writes."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from depthid.domain.errors import InputError
from depthid.domain.frame import UnreadableFrame
from depthid.domain.geometry import Intrinsics
from depthid.sources.options import RecordingOptions
from depthid.sources.recordings import names, ros_images
from depthid.sources.recordings.bag_reader import Bag, limit_chunks, opened_bag
from depthid.sources.recordings.stack import (
    Image,
    Stack,
    check_size,
    check_unpacked,
    frames_bytes,
    reading,
)
from depthid.sources.recordings.times import usual_fps

SUFFIXES = (".bag", ".db3", ".mcap")
METADATA = "metadata.yaml"  # marks a folder as a ROS 2 bag
_IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
_TIMED_FRAMES = 16


def open_bag(path: Path, options: RecordingOptions) -> Stack:
    files = [file for file in path.iterdir() if file.is_file()] if path.is_dir() else [path]
    if options.max_bytes is not None:
        limit_chunks(path)
        if path.is_dir() and re.search(rb"(?i)compression_mode\W+(file|message)", (path / METADATA).read_bytes()):
            raise InputError(f"{path}: is compressed in a way whose size cannot be checked; decompress it first")
    with opened_bag(path) as bag:
        topic = _depth_topic(path, bag, options.topic)
        count = bag.count(topic)
        first, (height, width) = _first_image(f"{path}, {topic}", bag, topic)
        check_size(path, height, width, count)
        check_unpacked(path, frames_bytes(height, width, count), sum(file.stat().st_size for file in files), options)
        intrinsics, distortion = _camera(bag, topic, first.header.frame_id, width, height)
        mm_per_unit = _realsense_unit_mm(bag, topic) or (1000 if "f" in (ros_images.pixel_type(first) or "") else 1)
        device_times_s = _realsense_times_s(bag, topic)
        stamps_s = [_stamp_s(message) for message in itertools.islice(bag.messages(topic), _TIMED_FRAMES)]
    # Some publishers leave the stamp at zero, and then only the recorder's clock is left.
    has_stamps = count == 1 or usual_fps(stamps_s) is not None

    def images() -> Iterator[Image | UnreadableFrame]:
        with opened_bag(path) as bag:
            for index, (kind, recorded_s, content) in enumerate(bag.raw(topic)):
                origin = f"{path}, frame {index}"
                try:
                    with reading(origin):
                        message = bag.parse(kind, content)
                        time_s = _stamp_s(message) if has_stamps else recorded_s
                        pixels = ros_images.decode(origin, message)
                        image = Image(origin, pixels, time_s=device_times_s[index] if device_times_s else time_s)
                except InputError as error:
                    yield UnreadableFrame(str(error))
                else:
                    yield image

    timed = () if device_times_s or has_stamps else itertools.islice(images(), _TIMED_FRAMES)
    recorded_s = [image.time_s or 0 for image in timed if isinstance(image, Image)]
    fps = usual_fps(device_times_s or recorded_s or stamps_s)
    return Stack(count, images, intrinsics, fps, mm_per_unit, distortion)


def _first_image(origin: str, bag: Bag, topic: str) -> tuple[Any, tuple[int, ...]]:
    """The first message that can be decoded, and its size. A driver that is starting may send empty ones."""
    errors = []
    for message in itertools.islice(bag.messages(topic), _TIMED_FRAMES):
        try:
            with reading(origin):
                return message, ros_images.decode(origin, message).shape
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _stamp_s(message: Any) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nanosec / 1e9)


def _depth_topic(path: Path, bag: Bag, wanted: str | None) -> str:
    topics = [topic for topic in bag.topics(*_IMAGES) if ros_images.pixel_type(next(bag.messages(topic)))]
    if wanted is None:  # a compressed copy is no second stream
        topics = [topic for topic in topics if topic == _uncompressed(topic) or _uncompressed(topic) not in topics]
    elif twins := [topic for topic in topics if _uncompressed(topic).strip("/") == wanted.strip("/")]:
        wanted = twins[0]
    return names.choose_stream(path, topics, wanted, "topic")


def _uncompressed(topic: str) -> str:
    return re.sub(r"/compressed(Depth)?$", "", topic)


def _camera(
    bag: Bag, topic: str, frame_id: str, width: int, height: int
) -> tuple[Intrinsics | None, tuple[float, ...]]:
    """From the camera_info beside the topic, or one for the same optical frame, or one further up its name."""
    infos = {name: next(bag.messages(name)) for name in bag.topics(_CAMERA_INFO)}
    namespaces = {name: re.sub(r"(info/)?[^/]*$", "", name) for name in infos}
    above = [name for name in infos if topic.startswith(namespaces[name])]
    above.sort(key=lambda name: (len(namespaces[name]), names.says_depth(name)), reverse=True)
    beside = [name for name in above if "/" not in _uncompressed(topic).removeprefix(namespaces[name])]
    same_frame = [name for name in (*above, *infos) if frame_id and infos[name].header.frame_id == frame_id]
    for name in beside + same_frame + above:
        info = infos[name]
        # ROS 2 has these three in lower case.
        k, p, d = (getattr(info, key if hasattr(info, key) else key.lower()).tolist() for key in "KPD")
        is_rectified = "rect" in topic.removeprefix(namespaces[name]) or "registered" in topic
        fx, fy, cx, cy = (p[0], p[5], p[2], p[6]) if is_rectified and p[0] > 0 else (k[0], k[4], k[2], k[5])
        scale = width / (info.width or width)  # the images may have been binned or decimated
        if fx > 0 and fy > 0 and abs(scale * (info.height or height) - height) <= 0.02 * height:
            is_modelled = info.distortion_model in ("plumb_bob", "rational_polynomial") and not is_rectified
            return Intrinsics(fx * scale, fy * scale, cx * scale, cy * scale), tuple(d[:8]) if is_modelled else ()
    return None, ()


def _realsense_unit_mm(bag: Bag, topic: str) -> float | None:
    sensor = "/".join(topic.split("/")[:3])
    for name in bag.topics("std_msgs/msg/Float32", "std_msgs/msg/String"):
        if name.replace(" ", "_").lower() == f"{sensor}/option/depth_units/value":
            return round(1000 * float(next(bag.messages(name)).data), 6)
    return None


def _realsense_times_s(bag: Bag, topic: str) -> list[float]:
    """In a `.db3`, an image's own stamp only says when it reached the recorder."""
    name = topic.partition("/image/data")[0] + "/image/metadata"
    if name not in bag.topics("std_msgs/msg/String"):
        return []
    found = (re.search(r"(?:^|;)timestamp=([\d.]+)", message.data) for message in bag.messages(name))
    times_s = [float(match[1]) / 1000 for match in found if match]
    return times_s if len(times_s) == bag.count(topic) else []
