"""Between frames as a file or a sensor has them, and frames that are upright and not mirrored."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from depthid.domain.frame import Frame
from depthid.domain.geometry import Intrinsics
from depthid.sources.lens import Lens

Box: TypeAlias = tuple[int, int, int, int]  # left, top, right, bottom; ends exclusive
_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


@dataclass(frozen=True, slots=True)
class Orientation:
    """A frame is straightened first, then turned clockwise, and last its left and right are swapped."""

    rotate_deg: int = 0
    mirrored: bool = False
    lens: Lens | None = None

    def upright(self, frame: Frame) -> Frame:
        if not (self.rotate_deg or self.mirrored or self.lens):
            return frame
        camera, (height, width) = self.lens.intrinsics if self.lens else frame.intrinsics, frame.depth_mm.shape
        for _ in range(self.rotate_deg // 90):
            camera, height, width = Intrinsics(camera.fy, camera.fx, height - camera.cy, camera.cx), width, height
        if self.mirrored:
            camera = replace(camera, cx=width - camera.cx)
        body_index = None if frame.body_index is None else self._upright_image(frame.body_index)
        return Frame(frame.captured_at_s, self._upright_image(frame.depth_mm), camera, body_index)

    def stored_image(self, upright: NDArray[Any]) -> NDArray[Any]:
        unturned = np.ascontiguousarray(np.rot90(upright[:, ::-1] if self.mirrored else upright, self.rotate_deg // 90))
        return self.lens.stored_image(unturned) if self.lens else unturned

    def stored_point(self, xy_px: tuple[int, int], upright_shape: tuple[int, ...]) -> tuple[int, int]:
        x, y = xy_px
        return self.stored_box((x, y, x + 1, y + 1), upright_shape)[:2]

    def stored_box(self, xyxy_px: Box, upright_shape: tuple[int, ...]) -> Box:
        (left, top, right, bottom), (height, width) = xyxy_px, upright_shape
        if self.mirrored:
            left, right = width - right, width - left
        for _ in range(self.rotate_deg // 90):
            left, top, right, bottom, height, width = top, width - right, bottom, width - left, width, height
        return self.lens.stored_box(left, top, right, bottom) if self.lens else (left, top, right, bottom)

    def _upright_image(self, stored: NDArray[Any]) -> NDArray[Any]:
        straight = self.lens.straighten(stored) if self.lens else stored
        turned = cv2.rotate(straight, _TURNS[self.rotate_deg]) if self.rotate_deg else straight
        return cv2.flip(turned, 1) if self.mirrored else turned


MIRRORED = Orientation(mirrored=True)  # as both of the Kinect's drivers deliver frames
