"""The pixels of ROS's Image and CompressedImage messages."""

import re
import struct
from typing import Any

import numpy as np

from depthid.domain.errors import InputError
from depthid.sources.recordings.pictures import PNG_START, decode_png
from depthid.sources.recordings.stack import Pixels, check_size
from depthid.sources.recordings.tiff import TIFF_STARTS, decode_tiff

_TYPES = {"16uc1": "u2", "mono16": "u2", "z16": "u2", "16sc1": "i2", "32fc1": "f4", "64fc1": "f8"}
_DEPTH_HEADER = struct.Struct("<iff")  # of compressedDepth: the codec, and the two constants of inverse depth


def pixel_type(message: Any) -> str | None:
    """NumPy's code for what the message holds once decoded, or None if that cannot be depth."""
    if hasattr(message, "encoding"):
        return _TYPES.get(message.encoding.lower())
    start = bytes(message.data[:26])
    is_grey_png = start.startswith(PNG_START) and start[24:] == b"\x10\x00"
    return "u2" if is_grey_png else _TYPES.get(re.split(r"[;\s]", message.format.lower())[0])


def decode(origin: str, message: Any) -> Pixels:
    code = pixel_type(message)
    if code is None:
        raise InputError(f"{origin}: is not depth, which is 16UC1 or 32FC1")
    if hasattr(message, "encoding"):
        check_size(origin, message.height, message.width)
        rows = message.data.reshape(message.height, -1)  # each may end in padding
        dtype = np.dtype(code).newbyteorder(">" if message.is_bigendian else "<")
        pixels: Pixels = np.ascontiguousarray(rows[:, : message.width * dtype.itemsize]).view(dtype)
        return pixels.astype(code).reshape(message.height, message.width)

    content = message.data.tobytes()
    if content.startswith(PNG_START):
        return decode_png(origin, content)
    if content.startswith(TIFF_STARTS):  # as the Kinect V2's kinect2_bridge sends it
        return decode_tiff(origin, content)
    if "compresseddepth" not in message.format.lower():
        raise InputError(f"{origin}: was compressed as a picture ({message.format}), which loses the depth")
    body = content[_DEPTH_HEADER.size :]
    stored = decode_png(origin, body) if body.startswith(PNG_START) else _decode_rvl(origin, body)
    if code == "u2":
        return stored
    _, scale, offset = _DEPTH_HEADER.unpack_from(content)
    with np.errstate(all="ignore"):
        return np.where(stored > 0, scale / (stored.astype(np.float32) - offset), 0)


def _decode_rvl(origin: str, body: bytes) -> Pixels:
    """Runs of holes and of steps from one reading to the next, in numbers of three bits to a nibble, lowest first."""
    width, height = struct.unpack_from("<II", body)
    check_size(origin, height, width)
    packed = np.frombuffer(body, "<u4", min((len(body) - 8) // 4, 2 * height * width), 8).byteswap().view(np.uint8)
    nibbles = np.stack([packed >> 4, packed & 15], axis=1).ravel()
    starts = np.flatnonzero(np.concatenate([[True], nibbles[:-1] < 8]))
    places = np.arange(nibbles.size) - np.repeat(starts, np.diff(starts, append=nibbles.size))
    numbers = np.add.reduceat((nibbles & 7).astype(np.int64) << 3 * places.clip(max=12), starts)

    valid, is_step = np.zeros(height * width, bool), np.zeros(numbers.size, bool)
    pixel = at = 0
    while pixel < valid.size:
        holes, readings = map(int, numbers[at : at + 2])
        if not holes + readings:
            raise ValueError("an empty run")
        pixel, at = pixel + holes + readings, at + 2 + readings
        valid[pixel - readings : pixel] = is_step[at - readings : at] = True
    steps = numbers[is_step]
    depth = np.zeros(valid.size, np.uint16)
    depth[valid] = np.cumsum((steps >> 1) ^ -(steps & 1))
    return depth.reshape(height, width)
