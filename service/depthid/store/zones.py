"""Zones. A removed one keeps its row, because history refers to it."""

from sqlite3 import Connection

import msgspec

from depthid.domain.messages import Points
from depthid.domain.zone import Zone
from depthid.store.people import name_key


def list_zones(connection: Connection, removed: bool = False) -> list[Zone]:
    """Today's zones or, with `removed`, the others."""
    query = "SELECT zone_id, sensor, name, polygon FROM zones WHERE removed = ? ORDER BY zone_id"
    rows = connection.execute(query, (removed,))
    return [Zone(zone_id, sensor, name, msgspec.json.decode(text, type=Points)) for zone_id, sensor, name, text in rows]


def zones_ever_drawn(connection: Connection) -> dict[int, Zone]:
    return {zone.zone_id: zone for zone in (*list_zones(connection, removed=True), *list_zones(connection))}


def zone_names(connection: Connection) -> dict[int, str]:
    """Removed ones too."""
    return dict(connection.execute("SELECT zone_id, name FROM zones"))


def ids_ever_given(connection: Connection) -> range:
    """Also those of zones that a removal or a restore has taken away."""
    rows = connection.execute("SELECT seq FROM sqlite_sequence WHERE name = 'zones'").fetchall()
    return range(1, rows[0][0] + 1 if rows else 1)


def find_zone(connection: Connection, name: str, removed: bool = False) -> Zone | None:
    """By name, in any case or Unicode form. Of removed ones, the latest."""
    key = name_key(name)
    return next((zone for zone in list_zones(connection, removed)[::-1] if name_key(zone.name) == key), None)


def save_zone(connection: Connection, zone_id: int | None, sensor: str | None, name: str, polygon_xy_m: Points) -> Zone:
    """A new zone, without an id."""
    rows = connection.execute(
        "INSERT OR REPLACE INTO zones (zone_id, sensor, name, polygon) VALUES (?, ?, ?, ?) RETURNING zone_id",
        (zone_id, sensor, name, msgspec.json.encode(polygon_xy_m).decode()),
    ).fetchall()
    return Zone(rows[0][0], sensor, name, polygon_xy_m)


def remove_zone(connection: Connection, zone_id: int) -> bool:
    return connection.execute("UPDATE zones SET removed = 1 WHERE zone_id = ? AND NOT removed", (zone_id,)).rowcount > 0
