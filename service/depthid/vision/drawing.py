"""Depth as a picture for people to look at."""

import colorsys
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from depthid.domain.arrays import Bytes, Depth

FAR_MM = 8000  # the darkest grey; only "no reading" is black
MIN_WIDTH_PX = 480  # a narrower frame is enlarged, so that captions fit
_FONT, _FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.5

Colour = tuple[int, int, int]  # blue, green, red


@dataclass(frozen=True, slots=True)
class Mark:
    track: int
    box_xyxy_px: tuple[int, int, int, int]
    head_xy_px: tuple[int, int]
    caption: str


def shade_depth(depth_mm: Depth) -> Bytes:
    """(H, W) grey levels on a fixed scale, so that they do not flicker; nearer is lighter."""
    nearness = 1 - np.minimum(depth_mm, FAR_MM).astype(np.float32) / FAR_MM
    return np.where(depth_mm > 0, 30 + 225 * nearness**1.5, 0).astype(np.uint8)


def draw_frame(depth_mm: Depth, labels: NDArray[np.int64], marks: Iterable[Mark], footer: str = "") -> Bytes:
    """A BGR picture in which each mark's track is tinted where (H, W) `labels` has it, boxed and captioned."""
    marks = list(marks)
    picture = np.dstack([shade_depth(depth_mm)] * 3)
    for mark in marks:
        mask = labels == mark.track
        picture[mask] = picture[mask] * 0.45 + np.array(_colour(mark.track)) * 0.55
    zoom = -(-MIN_WIDTH_PX // picture.shape[1])
    picture = picture.repeat(zoom, axis=0).repeat(zoom, axis=1)
    for mark in marks:
        x0, y0, x1, y1 = (zoom * edge for edge in mark.box_xyxy_px)
        cv2.rectangle(picture, (x0, y0), (x1 - 1, y1 - 1), _colour(mark.track))
        cv2.circle(picture, (zoom * mark.head_xy_px[0], zoom * mark.head_xy_px[1]), 3, (0, 0, 220), cv2.FILLED)
    for mark in marks:
        _write(picture, mark.caption, zoom * mark.box_xyxy_px[0], zoom * mark.box_xyxy_px[1], _colour(mark.track))
    if footer:
        _write(picture, footer, 0, picture.shape[0], (220, 220, 220))
    return picture


def _colour(track: int) -> Colour:
    # Steps of the golden ratio keep the hues of neighbouring ids far apart.
    red, green, blue = colorsys.hsv_to_rgb(track * 0.618 % 1, 0.65, 1.0)
    return round(255 * blue), round(255 * green), round(255 * red)


def _write(picture: Bytes, text: str, left: int, bottom: int, background: Colour) -> None:
    """Black text on a plate, moved inside the picture where it would not fit."""
    (width, height), descent = cv2.getTextSize(text, _FONT, _FONT_SCALE, 1)
    width, height = width + 6, height + descent + 4
    left, bottom = max(0, min(left, picture.shape[1] - width)), max(bottom, height)
    cv2.rectangle(picture, (left, bottom - height), (left + width, bottom), background, cv2.FILLED)
    cv2.putText(picture, text, (left + 3, bottom - descent - 2), _FONT, _FONT_SCALE, (0, 0, 0), 1, cv2.LINE_AA)
