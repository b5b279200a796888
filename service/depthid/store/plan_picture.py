"""The floor plan that an operator has uploaded."""

from dataclasses import dataclass
from sqlite3 import Connection

import msgspec

from depthid.domain.plan import Point


@dataclass(frozen=True, slots=True)
class PictureLayout:
    size_wh_px: tuple[int, int]
    width_m: float
    origin_xy_m: Point  # its lower left corner, on the plan
    revision: str  # of the pixels


def read_layout(connection: Connection) -> PictureLayout | None:
    rows = connection.execute("SELECT layout FROM plan_picture").fetchall()
    return msgspec.json.decode(rows[0][0], type=PictureLayout) if rows else None


def read_png(connection: Connection) -> bytes | None:
    rows = connection.execute("SELECT png FROM plan_picture").fetchall()
    return rows[0][0] if rows else None


def save_picture(connection: Connection, layout: PictureLayout, png: bytes) -> None:
    connection.execute("INSERT OR REPLACE INTO plan_picture VALUES (1, ?, ?)", (_json(layout), png))


def save_layout(connection: Connection, layout: PictureLayout) -> None:
    connection.execute("UPDATE plan_picture SET layout = ?", (_json(layout),))


def delete_picture(connection: Connection) -> None:
    connection.execute("DELETE FROM plan_picture")


def _json(layout: PictureLayout) -> str:
    return msgspec.json.encode(layout).decode()
