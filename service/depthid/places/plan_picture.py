"""The floor plan's picture, over which sensors are placed and zones are drawn."""

import hashlib
import struct
from dataclasses import replace
from sqlite3 import Connection

import cv2
import numpy as np

from depthid.domain.errors import InputError, NotFoundError
from depthid.domain.plan import Point
from depthid.places.polygons import PLAN_LIMIT_M
from depthid.store import audit, plan_picture
from depthid.store.database import Database
from depthid.store.plan_picture import PictureLayout

MAX_BYTES = 10 << 20
MAX_PIXELS = 50_000_000  # a telephone's photograph
KEPT_SIDE_PX = 2400
NO_PICTURE = "no floor plan has been uploaded"

_PNG, _JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff"
_JPEG_FRAMES = {*range(0xC0, 0xD0)} - {0xC4, 0xC8, 0xCC}  # the markers that give the size


def save_picture(database: Database, actor: str, content: bytes, width_m: float) -> PictureLayout:
    """Only its pixels are kept, so nothing else that the file held is ever served. It stays where the last one lay."""
    _check_layout(width_m, (0, 0))
    pixels = _decode(content)
    scale = min(1, KEPT_SIDE_PX / max(pixels.shape[:2]))
    size_wh_px = (max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale)))
    png = cv2.imencode(".png", cv2.resize(pixels, size_wh_px, interpolation=cv2.INTER_AREA))[1].tobytes()
    with database.write() as connection:
        earlier = plan_picture.read_layout(connection)
        origin_xy_m = earlier.origin_xy_m if earlier else (0.0, 0.0)
        layout = PictureLayout(size_wh_px, width_m, origin_xy_m, hashlib.sha256(png).hexdigest()[:12])
        plan_picture.save_picture(connection, layout, png)
        audit.record(connection, actor, "plan.save", detail=f"a new picture, {width_m:g} m wide")
    return layout


def move_picture(database: Database, actor: str, width_m: float | None, origin_xy_m: Point | None) -> PictureLayout:
    """None leaves that as it is."""
    with database.write() as connection:
        layout = _require_layout(connection)
        width_m = layout.width_m if width_m is None else width_m
        layout = replace(layout, width_m=width_m, origin_xy_m=origin_xy_m or layout.origin_xy_m)
        _check_layout(layout.width_m, layout.origin_xy_m)
        plan_picture.save_layout(connection, layout)
        detail = "the picture at {:g}, {:g} m, {:g} m wide".format(*layout.origin_xy_m, width_m)
        audit.record(connection, actor, "plan.save", detail=detail)
    return layout


def remove_picture(database: Database, actor: str) -> None:
    with database.write() as connection:
        _require_layout(connection)
        plan_picture.delete_picture(connection)
        audit.record(connection, actor, "plan.remove")


def _require_layout(connection: Connection) -> PictureLayout:
    if layout := plan_picture.read_layout(connection):
        return layout
    raise NotFoundError(NO_PICTURE)


def _check_layout(width_m: float, origin_xy_m: Point) -> None:
    if not 0.5 <= width_m <= PLAN_LIMIT_M:
        raise InputError(f"the picture's width is the metres that it shows, from 0.5 to {PLAN_LIMIT_M:g}")
    if not all(abs(value) <= PLAN_LIMIT_M for value in origin_xy_m):
        raise InputError(f"the picture's corner is metres, from -{PLAN_LIMIT_M:g} to {PLAN_LIMIT_M:g}")


def _decode(content: bytes) -> cv2.typing.MatLike:
    if not content.startswith((_PNG, _JPEG)):
        raise InputError("the floor plan must be a PNG or JPEG picture; export a PDF or a drawing as one first")
    if len(content) > MAX_BYTES:
        raise InputError(f"the floor plan may have at most {MAX_BYTES >> 20} MB")
    damaged, is_png = InputError("the floor plan's picture is truncated or damaged"), content.startswith(_PNG)
    try:
        width, height = struct.unpack_from(">II", content, 16) if is_png else _jpeg_size(content)
    except struct.error:
        raise damaged from None
    if width * height > MAX_PIXELS:
        raise InputError(f"the floor plan has {width}×{height} pixels; the limit is {MAX_PIXELS // 10**6} million")
    # A PNG keeps its transparency, and a JPEG is turned the way that the camera was held.
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED if is_png else cv2.IMREAD_COLOR)
    if pixels is None:
        raise damaged
    return pixels


def _jpeg_size(content: bytes) -> tuple[int, int]:
    offset = 2
    while True:
        start, marker, length = struct.unpack_from(">BBH", content, offset)
        if start != 0xFF:
            raise struct.error
        if marker in _JPEG_FRAMES:
            height, width = struct.unpack_from(">HH", content, offset + 5)
            return width, height
        offset += 1 if marker == 0xFF else 2 + length  # a marker may be padded
