"""Undoing a lens's distortion, so that a frame is what a pinhole camera would have seen."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from depthid.domain.arrays import Floats
from depthid.domain.geometry import Intrinsics

_NEGLIGIBLE_PX = 1.0
_MAX_TANGENT = 1.8  # about 60 degrees off the axis; beyond it a pinhole's picture is mostly stretch
_PRECISELY = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-3)


def _matrix(camera: Intrinsics) -> NDArray[np.float64]:
    return np.array([[camera.fx, 0, camera.cx - 0.5], [0, camera.fy, camera.cy - 0.5], [0, 0, 1]])


class Lens:
    """The straightened picture keeps the size, and the field of view across its middle."""

    def __init__(self, stored: Intrinsics, distortion: Sequence[float], width: int, height: int) -> None:
        self._stored = _matrix(stored)
        self._distortion = np.array([*distortion, *[0] * 8][:8], np.float64)
        edges = np.array([(0, stored.cy), (width - 1, stored.cy), (stored.cx, 0), (stored.cx, height - 1)], np.float32)
        (left, _), (right, _), (_, top), (_, bottom) = self._rays(edges).clip(-_MAX_TANGENT, _MAX_TANGENT).tolist()
        fx, fy = (width - 1) / (right - left), (height - 1) / (bottom - top)
        self.intrinsics = Intrinsics(fx, fy, 0.5 - left * fx, 0.5 - top * fy)
        # (H, W, 2): where each straightened pixel is in the stored picture.
        self._sources_xy = cv2.initUndistortRectifyMap(
            self._stored, self._distortion, np.eye(3), _matrix(self.intrinsics), (width, height), cv2.CV_32FC2
        )[0]
        self._last_xy = (width - 1, height - 1)

    @classmethod
    def if_distorted(cls, stored: Intrinsics, distortion: Sequence[float], width: int, height: int) -> Self | None:
        if not any(distortion):
            return None
        lens = cls(stored, distortion, width, height)
        return lens if np.abs(lens._sources_xy - lens._pixels_xy()).max() > _NEGLIGIBLE_PX else None

    def straighten(self, image: NDArray[Any]) -> NDArray[Any]:
        # The nearest reading, since a mean across an edge would be a surface that is not there.
        return cv2.remap(image, self._sources_xy, None, cv2.INTER_NEAREST)

    def stored_image(self, straight: NDArray[Any]) -> NDArray[Any]:
        return cv2.remap(straight, self._targets_xy, None, cv2.INTER_NEAREST)

    def stored_box(self, left: int, top: int, right: int, bottom: int) -> tuple[int, int, int, int]:
        inside = self._sources_xy[top:bottom, left:right]
        rim = np.rint(np.concatenate([inside[0], inside[-1], inside[:, 0], inside[:, -1]])).clip(0, self._last_xy)
        (x0, y0), (x1, y1) = rim.min(axis=0), rim.max(axis=0) + 1
        return int(x0), int(y0), int(x1), int(y1)

    def _pixels_xy(self) -> Floats:
        rows, columns = np.indices(self._sources_xy.shape[:2], np.float32)
        return np.dstack([columns, rows])

    def _rays(self, points_xy: Floats) -> NDArray[Any]:
        pinhole = cv2.undistortImagePoints(
            points_xy.reshape(-1, 1, 2), self._stored, self._distortion, None, _PRECISELY
        )
        rays: NDArray[Any] = (pinhole.reshape(points_xy.shape) - self._stored[:2, 2]) / self._stored.diagonal()[:2]
        return rays

    @cached_property
    def _targets_xy(self) -> Floats:
        matrix = _matrix(self.intrinsics)
        targets: Floats = (self._rays(self._pixels_xy()) * matrix.diagonal()[:2] + matrix[:2, 2]).astype(np.float32)
        return targets
