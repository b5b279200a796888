"""From pixels as programs store them to depthid's conventions: uint16 millimetres and 0 for nothing."""

import math

import numpy as np

from depthid.domain.arrays import Bytes, Depth
from depthid.sources.recordings.stack import Image, Pixels

SATURATED = 65535  # some programs write this for "no reading"
KINECT_RANGE_MM = (480, 8000)  # where the median of a Kinect's frame lies
ANY_RANGE_MM = (100, 20_000)  # and where that of any depth camera does
_SAMPLES = 2000


def why_not_depth(image: Image) -> str | None:
    if image.pixels.dtype.itemsize > 1:
        return None
    return f"{image.origin}: is 8-bit, so a mask, a colour image or a picture of depth; depth is 16-bit or float"


def sample_median(pixels: Pixels) -> float | None:
    """The median of a grid of readings, or None if it has none."""
    step = max(1, math.isqrt(pixels.size // _SAMPLES))
    sample = pixels[::step, ::step].astype(np.float64)
    readings = np.sort(sample[(sample > 0) & (sample < np.inf) & (sample != SATURATED)])
    return float(readings[readings.size // 2]) if readings.size else None


def why_wrong_unit(image: Image, mm_per_unit: float, range_mm: tuple[int, int]) -> str | None:
    """For depth that cannot be a room, a message with the flag that mends it."""
    median = sample_median(image.pixels)
    if median is None or range_mm[0] <= median * mm_per_unit <= range_mm[1]:
        return None
    if median < 20:
        advice = "if it is in metres, give --depth-scale 1000"
    elif median < KINECT_RANGE_MM[0]:
        advice = "if it is in centimetres, give --depth-scale 10 (or 1, if it really is that near)"
    elif median <= KINECT_RANGE_MM[1]:
        advice = "it looks like millimetres already, for which --depth-scale is 1"
    elif image.pixels.max() == SATURATED:
        advice = (
            "it looks stretched to 65535 for display, and unless all frames share one --depth-scale it is not metric"
        )
    else:
        advice = "give --depth-scale with the millimetres per stored unit, such as 0.1, 0.125 or 0.2"
    return f"{image.origin}: the median depth would be {median * mm_per_unit:,.6g} mm; {advice}"


def to_millimetres(pixels: Pixels, mm_per_unit: float = 1) -> Depth:
    """What is negative, saturated, infinite or not a number becomes 0."""
    if pixels.dtype == np.uint16 and pixels.max() == SATURATED:
        pixels = np.where(pixels == SATURATED, 0, pixels)
    if pixels.dtype != np.uint16 or mm_per_unit != 1:
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = np.rint(pixels.astype(np.float32) * np.float32(mm_per_unit))
        pixels = np.where((scaled > 0) & (scaled < SATURATED), scaled, 0)
    return np.require(pixels, np.uint16, ["C_CONTIGUOUS", "WRITEABLE"])


def to_body_index(pixels: Pixels) -> Bytes:
    """The Windows SDK's background is 255 and its people are 0 to 5; elsewhere the background is 0."""
    labels: Bytes = np.nan_to_num(pixels).clip(0, 255).astype(np.uint8, order="C")
    rim = np.concatenate([labels[0], labels[:, 0], labels[:, -1]])
    return labels + np.uint8(1) if np.count_nonzero(rim == 255) > np.count_nonzero(rim == 0) else labels
