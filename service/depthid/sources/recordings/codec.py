"""Lossless compression of depth frames.

Only the pixels that differ from the previous frame are stored, each as a step from the one stored before it: along
a surface those steps are small. Holes go in a mask of their own, since a step to zero and back is large.
"""

import zlib

import msgspec
import numpy as np

from depthid.domain.arrays import Bytes, Depth, Mask


class PackedDepth(msgspec.Struct, frozen=True, array_like=True):
    changed: bytes  # a bit per pixel
    valid: bytes  # a bit per changed pixel
    low: bytes  # the two bytes of the zigzag-coded step, per changed and valid pixel
    high: bytes


def pack_bytes(values: Bytes) -> bytes:
    # Noise has no repeats worth searching for: run lengths and Huffman codes alone are both faster and smaller.
    compressor = zlib.compressobj(strategy=zlib.Z_RLE)
    return compressor.compress(values.tobytes()) + compressor.flush()


def unpack_bytes(packed: bytes, count: int) -> Bytes:
    """Exactly `count` bytes, however many the stream claims."""
    return np.frombuffer(zlib.decompressobj().decompress(packed, count + 1), np.uint8).reshape(count)


def _unpack_bits(packed: bytes, count: int) -> Mask:
    return np.unpackbits(unpack_bytes(packed, (count + 7) // 8), count=count).view(np.bool_)


def pack_depth(depth_mm: Depth, previous_mm: Depth) -> PackedDepth:
    changed = depth_mm != previous_mm
    values = depth_mm[changed]
    valid = values != 0
    steps = np.diff(values[valid], prepend=np.uint16(0)).view(np.int16)
    zigzag = (steps << 1) ^ (steps >> 15)
    planes = (np.packbits(changed), np.packbits(valid), zigzag.astype(np.uint8), (zigzag >> 8).astype(np.uint8))
    return PackedDepth(*map(pack_bytes, planes))


def unpack_depth(packed: PackedDepth, previous_mm: Depth) -> Depth:
    changed = _unpack_bits(packed.changed, previous_mm.size).reshape(previous_mm.shape)
    valid = _unpack_bits(packed.valid, int(np.count_nonzero(changed)))
    count = int(np.count_nonzero(valid))
    zigzag = unpack_bytes(packed.high, count).astype(np.uint16) << 8 | unpack_bytes(packed.low, count)
    values = np.zeros(valid.size, np.uint16)
    values[valid] = np.cumsum((zigzag >> 1) ^ -(zigzag & 1), dtype=np.uint16)
    depth_mm = previous_mm.copy()
    depth_mm[changed] = values
    return depth_mm
