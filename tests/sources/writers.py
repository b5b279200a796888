"""Recordings written by each format's own library. Each takes (T, H, W) millimetres, their rate and their camera."""

import json
import struct
import subprocess
import sys
from dataclasses import astuple
from fractions import Fraction

import av
import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

START_NS = 1_700_000_000 * 10**9
DEPTH_TOPIC = "/camera/depth/image_raw"
INFOS = {"/camera/color/camera_info": 2, "/camera/depth/camera_info": 1}  # each with its zoom


def rvl(depth_mm):
    numbers, previous, at, pixels = [], 0, 0, depth_mm.ravel().tolist()
    while at < len(pixels):
        start = next((n for n in range(at, len(pixels)) if pixels[n]), len(pixels))
        end = next((n for n in range(start, len(pixels)) if not pixels[n]), len(pixels))
        numbers += [start - at, end - start]
        for value in pixels[start:end]:
            numbers.append(2 * (value - previous) if value >= previous else 2 * (previous - value) - 1)
            previous = value
        at = end
    nibbles = ""
    for number in numbers:
        *leading, last = reversed(f"{number:o}")
        nibbles += "".join(f"{8 + int(digit):x}" for digit in leading) + last
    words = [int(nibbles[n : n + 8].ljust(8, "0"), 16) for n in range(0, len(nibbles), 8)]
    return struct.pack(f"<II{len(words)}I", *depth_mm.shape[::-1], *words)


def _png(pixels):
    return cv2.imencode(".png", pixels)[1].tobytes()


def _inverse_png(depth_mm):
    scale = 300.0 * 301
    offset = 1 - scale / 10
    with np.errstate(divide="ignore"):
        inverse = np.where(depth_mm > 0, np.rint(scale / (depth_mm / 1000) + offset), 0)
    return struct.pack("<iff", 0, scale, offset) + _png(inverse.astype(np.uint16))


COMPRESSED = {
    "16UC1; compressedDepth png": lambda depth_mm: bytes(12) + _png(depth_mm),
    "16UC1; compressedDepth rvl": lambda depth_mm: bytes(12) + rvl(depth_mm),
    "32FC1; compressedDepth": _inverse_png,
    "png": _png,
    "16UC1; tiff compressed": lambda depth_mm: cv2.imencode(".tif", depth_mm)[1].tobytes(),
}
PLAIN = {
    "16UC1": lambda depth_mm: depth_mm,
    "mono16": lambda depth_mm: np.pad(depth_mm, ((0, 0), (0, 3))).astype(">u2"),  # big-endian, with padded rows
    "32FC1": lambda depth_mm: np.where(depth_mm > 0, depth_mm / 1000, np.nan).astype("<f4"),
    "mono8": lambda depth_mm: depth_mm.astype(np.uint8),
}


def write_bag(path, frames, fps, camera, topics=None, stamped=True, distortion=(0,) * 5, compressed=False, infos=INFOS):
    """ROS 1 if it is named .bag, else a ROS 2 folder. `topics` gives each one's encoding."""
    is_ros1 = path.suffix == ".bag"
    store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_HUMBLE)
    storage = rosbag2.StoragePlugin.MCAP if "mcap" in path.name else rosbag2.StoragePlugin.SQLITE3
    height, width = frames[-1].shape
    connections = {}

    def make(kind, *fields):
        return store.types[kind.replace("/", "/msg/")](*fields)

    def write(topic, time_ns, kind, *fields):
        stamp = make("builtin_interfaces/Time", *divmod(time_ns * stamped, 10**9))
        message = make(kind, make("std_msgs/Header", *[0] * is_ros1, stamp, "optical"), *fields)
        if topic not in connections:
            connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=store)
        content = (store.serialize_ros1 if is_ros1 else store.serialize_cdr)(message, message.__msgtype__)
        writer.write(connections[topic], time_ns + stamped * (time_ns // 10**6 % 7) * 10**6, content)  # recorded late

    writer = rosbag1.Writer(path) if is_ros1 else rosbag2.Writer(path, version=9, storage_plugin=storage)
    if compressed and is_ros1:
        writer.set_compression(writer.CompressionFormat[path.stem.upper()])
    elif compressed:
        writer.set_compression(rosbag2.CompressionMode.STORAGE, rosbag2.CompressionFormat.ZSTD)
    with writer:
        if camera:
            k = np.array([camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1], float)
            region = make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
            for name, zoom in infos.items():
                lens = ("plumb_bob", np.array(distortion, float), k * zoom, np.eye(3).ravel(), np.zeros(12))
                write(name, START_NS, "sensor_msgs/CameraInfo", height, width, *lens, 0, 0, region)
        for number, depth_mm in enumerate(frames):
            time_ns = START_NS + round(number / fps * 1e9)
            for topic, encoding in (topics or {DEPTH_TOPIC: "16UC1"}).items():
                if encoding in COMPRESSED:
                    content = np.frombuffer(COMPRESSED[encoding](depth_mm), np.uint8)
                    write(topic, time_ns, "sensor_msgs/CompressedImage", encoding, content)
                else:
                    pixels = PLAIN[encoding](depth_mm)
                    layout = (int(pixels.dtype.byteorder == ">"), pixels.strides[0], pixels.view(np.uint8).ravel())
                    write(topic, time_ns, "sensor_msgs/Image", *depth_mm.shape, encoding, *layout)
    return path


def write_mkv(path, frames, fps, camera, distortion=(0,) * 8):
    height, width = frames[0].shape
    k1, k2, p1, p2, k3, k4, k5, k6 = distortion
    lens = [camera.cx / width, camera.cy / height, camera.fx / width, camera.fy / height, k1, k2, k3, k4, k5, k6]
    depth = {"Purpose": "CALIBRATION_CameraPurposeDepth", "Intrinsics": {"ModelParameters": [*lens, 0, 0, p2, p1]}}
    with av.open(path, "w", format="matroska") as container:
        tracks = {title: container.add_stream("ffv1", Fraction(fps)) for title in ("IR", "DEPTH")}
        for title, track in tracks.items():
            track.width, track.height, track.pix_fmt, track.metadata["title"] = width, height, "gray16le", title
        calibration = json.dumps({"CalibrationInformation": {"Cameras": [depth]}}).encode()
        container.add_attachment("calibration.json", "application/octet-stream", calibration)
        for depth_mm in frames:
            for title, track in tracks.items():
                pixels = depth_mm if title == "DEPTH" else np.full_like(depth_mm, 900)
                container.mux(track.encode(av.VideoFrame.from_ndarray(pixels, "gray16le")))
        for track in tracks.values():
            container.mux(track.encode())
    return path


_RECORD = """
import json, sys, time, numpy as np, pyrealsense2 as rs
from tests.sources.realsense_device import SoftwareCamera
path, fps, lens, compressed = sys.argv[1], *map(json.loads, sys.argv[2:])
frames = np.load(path + ".npy")
camera = SoftwareCamera(rs, [(frames.shape[2], frames.shape[1], 30)], lens, unit_m=0.00025)
recorder, queue = rs.recorder(path, camera.device, compressed), rs.frame_queue(1)
camera.sensor.open(camera.profiles[0])
camera.sensor.start(queue)
for number, depth_mm in enumerate(frames):
    camera.send(camera.profiles[0], depth_mm, 5000 + 1000 * number / fps)
    queue.wait_for_frame()
    time.sleep(depth_mm.size / 5e6)  # the recorder drops what it cannot keep up with
camera.sensor.stop()
camera.sensor.close()
del recorder
"""


def write_realsense(path, frames, fps, camera, compressed=False):
    """In a process of its own, like every use of the SDK. Call `without_discovery` first."""
    np.save(f"{path}.npy", frames)
    root = __file__.rpartition("tests")[0]
    command = [sys.executable, "-c", _RECORD, path, str(fps), json.dumps(astuple(camera)), json.dumps(compressed)]
    subprocess.run(command, check=True, cwd=root, timeout=120)
    return path
