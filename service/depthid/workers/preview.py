"""What an operator sees of one frame."""

import cv2
import numpy as np
from numpy.typing import NDArray

from depthid.domain.arrays import Depth
from depthid.domain.frame import Frame
from depthid.domain.geometry import Floor
from depthid.domain.messages import Points
from depthid.domain.observation import Observation
from depthid.vision.drawing import shade_depth

REACH_STEP_PX = 8
REACH_SECTORS = 48


def depth_jpeg(depth_mm: Depth) -> bytes:
    return cv2.imencode(".jpg", shade_depth(depth_mm), [cv2.IMWRITE_JPEG_QUALITY, 75])[1].tobytes()


def outlines(labels: NDArray[np.int64], person: Observation) -> tuple[Points, ...]:
    x0, y0, x1, y1 = person.box_xyxy_px
    mask = (labels[y0:y1, x0:x1] == person.track).view(np.uint8)
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(x0, y0))
    corners = (cv2.approxPolyDP(contour, 1.0, closed=True)[:, 0].tolist() for contour in contours)
    return tuple(tuple((x, y) for x, y in polygon) for polygon in corners if len(polygon) >= 3)


def reach(frame: Frame, floor: Floor | None, max_range_m: float) -> Points:
    """The farthest readings in each direction, on the floor plan. Empty if there are too few."""
    sparse_mm = frame.depth_mm[::REACH_STEP_PX, ::REACH_STEP_PX]
    rows, columns = np.nonzero(sparse_mm)
    if rows.size < REACH_SECTORS:
        return ()
    lens = frame.intrinsics
    z = np.minimum(sparse_mm[rows, columns] / 1000, max_range_m)
    right, down = columns * REACH_STEP_PX + 0.5 - lens.cx, rows * REACH_STEP_PX + 0.5 - lens.cy
    rotation = (floor or Floor.from_mounting(1.0, 0.0)).rotation()
    x, y = rotation[:2] @ np.stack([right * z / lens.fx, down * z / lens.fy, z])
    bearing, distance = np.arctan2(x, y), np.hypot(x, y)
    spread = np.ptp(bearing)
    sectors = np.round((bearing - bearing.min()) / max(spread, 1e-6) * REACH_SECTORS).astype(int)
    order = np.lexsort((distance, sectors))
    farthest = order[np.diff(sectors[order], append=-1) != 0]
    edge = tuple((round(float(x[index]), 2), round(float(y[index]), 2)) for index in farthest)
    # A sensor that looks down sees all round itself; any other sees a fan.
    return edge if spread > 1.9 * np.pi else ((0.0, 0.0), *edge)
