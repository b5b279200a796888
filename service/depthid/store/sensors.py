"""What an operator has set for each sensor that has ever reported, or that has been placed ahead of time."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from sqlite3 import Connection

import msgspec

from depthid.domain.messages import Points
from depthid.domain.observation import MountingWarning
from depthid.domain.plan import Placement, Plan
from depthid.domain.zone import Zone


@dataclass(frozen=True, slots=True)
class StoredSensor:
    name: str
    paused: bool = False
    ignored: tuple[Points, ...] = ()  # x and y as fractions of the frame
    needs_review: bool = False  # it was knocked, so its zones and ignored regions may be out of place
    knocked_at_s: float | None = None
    placement: Placement | None = None
    placement_needs_review: bool = False  # it was knocked after it was placed
    room_name: str | None = None
    paused_until_s: float | None = None  # None unless the pause ends by itself
    warnings: tuple[MountingWarning, ...] = ()  # as last reported

    @property
    def room(self) -> str:
        return self.room_name or self.name


def read_sensors(connection: Connection) -> dict[str, StoredSensor]:
    rooms = read_room_names(connection)
    return {
        row["name"]: StoredSensor(
            row["name"],
            bool(row["paused"]),
            msgspec.json.decode(row["ignored"], type=tuple[Points, ...]),
            bool(row["needs_review"]),
            row["knocked_at_s"],
            row["placement"] and msgspec.json.decode(row["placement"], type=Placement),
            bool(row["placement_needs_review"]),
            rooms.get(row["name"]),
            row["paused_until_s"],
            msgspec.json.decode(row["warnings"], type=tuple[MountingWarning, ...]),
        )
        for row in connection.execute("SELECT * FROM sensors ORDER BY name")
    }


def read_room_names(connection: Connection) -> dict[str, str]:
    """By sensor, removed ones too. A room that is missing is called after its sensor."""
    return dict(connection.execute("SELECT sensor, name FROM rooms"))


def sensors_in_history(connection: Connection) -> set[str]:
    """Today's, and removed ones whose events have not expired."""
    names, last = {name for (name,) in connection.execute("SELECT name FROM sensors")}, ""
    # One step through the index for each name, where DISTINCT would walk all of it.
    while last := connection.execute("SELECT min(sensor) FROM events WHERE sensor > ?", (last,)).fetchall()[0][0]:
        names.add(last)
    return names


def plan_of(sensors: Mapping[str, StoredSensor], zones: Sequence[Zone]) -> Plan:
    placements = {name: sensor.placement for name, sensor in sensors.items() if sensor.placement}
    return Plan(placements, zones, frozenset(name for name, each in sensors.items() if each.placement_needs_review))


def add_sensors(connection: Connection, names: Iterable[str]) -> bool:
    """Whether any was new. One that was removed and has come back is in the same room."""
    rows = ((name,) for name in names)
    return connection.executemany("INSERT OR IGNORE INTO sensors (name) VALUES (?)", rows).rowcount > 0


def save_sensor(connection: Connection, sensor: StoredSensor) -> None:
    connection.execute(
        "INSERT OR REPLACE INTO sensors VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            *(sensor.name, sensor.paused, _json(sensor.ignored), sensor.needs_review, sensor.knocked_at_s),
            *(sensor.placement and _json(sensor.placement), sensor.placement_needs_review),
            *(sensor.paused_until_s, _json(sensor.warnings)),
        ),
    )
    connection.execute("DELETE FROM rooms WHERE sensor = ?", (sensor.name,))
    if sensor.room_name:
        connection.execute("INSERT INTO rooms VALUES (?, ?)", (sensor.name, sensor.room_name))


def delete_sensor(connection: Connection, name: str) -> None:
    """With the zones on its floor. Its history stays."""
    connection.execute("DELETE FROM sensors WHERE name = ?", (name,))
    connection.execute("UPDATE zones SET removed = 1 WHERE sensor = ?", (name,))


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
