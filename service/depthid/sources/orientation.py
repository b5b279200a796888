"""Between frames as a file or a sensor has them, and frames that are upright and not mirrored."""

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from depthid.domain.frame import Frame
from depthid.domain.geometry import Intrinsics

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


@dataclass(frozen=True, slots=True)
class Orientation:
    """A frame is turned clockwise first, and then its left and right are swapped."""

    rotate_deg: int = 0
    mirrored: bool = False

    def upright(self, frame: Frame) -> Frame:
        if not (self.rotate_deg or self.mirrored):
            return frame
        camera, (height, width) = frame.intrinsics, frame.depth_mm.shape
        for _ in range(self.rotate_deg // 90):
            camera, height, width = Intrinsics(camera.fy, camera.fx, height - camera.cy, camera.cx), width, height
        if self.mirrored:
            camera = replace(camera, cx=width - camera.cx)
        body_index = None if frame.body_index is None else self._upright_image(frame.body_index)
        return Frame(frame.captured_at_s, self._upright_image(frame.depth_mm), camera, body_index)

    def stored_image(self, upright: NDArray[Any]) -> NDArray[Any]:
        return np.rot90(upright[:, ::-1] if self.mirrored else upright, self.rotate_deg // 90)

    def stored_point(self, xy_px: tuple[int, int], upright_shape: tuple[int, ...]) -> tuple[int, int]:
        (x, y), (height, width) = xy_px, upright_shape
        if self.mirrored:
            x = width - 1 - x
        for _ in range(self.rotate_deg // 90):
            x, y, height, width = y, width - 1 - x, width, height
        return x, y

    def stored_box(
        self, xyxy_px: tuple[int, int, int, int], upright_shape: tuple[int, ...]
    ) -> tuple[int, int, int, int]:
        left, top, right, bottom = xyxy_px
        (x0, y0), (x1, y1) = (self.stored_point(xy, upright_shape) for xy in ((left, top), (right - 1, bottom - 1)))
        return min(x0, x1), min(y0, y1), max(x0, x1) + 1, max(y0, y1) + 1

    def _upright_image(self, stored: NDArray[Any]) -> NDArray[Any]:
        turned = cv2.rotate(stored, _TURNS[self.rotate_deg]) if self.rotate_deg else stored
        return cv2.flip(turned, 1) if self.mirrored else turned


MIRRORED = Orientation(mirrored=True)  # as both of the Kinect's drivers deliver frames
