"""What an operator has set for each sensor that has ever reported."""

from dataclasses import dataclass
from sqlite3 import Connection

import msgspec

from depthid.domain.messages import Points


@dataclass(frozen=True, slots=True)
class StoredSensor:
    name: str
    paused: bool = False
    ignored: tuple[Points, ...] = ()  # x and y as fractions of the frame
    needs_review: bool = False  # it was knocked, so its zones and ignored regions may be out of place
    knocked_at_s: float | None = None


def read_sensors(connection: Connection) -> dict[str, StoredSensor]:
    return {
        name: StoredSensor(
            name, bool(paused), msgspec.json.decode(ignored, type=tuple[Points, ...]), bool(review), at_s
        )
        for name, paused, ignored, review, at_s in connection.execute("SELECT * FROM sensors ORDER BY name")
    }


def save_sensor(connection: Connection, sensor: StoredSensor) -> None:
    ignored = msgspec.json.encode(sensor.ignored).decode()
    connection.execute(
        "INSERT OR REPLACE INTO sensors VALUES (?, ?, ?, ?, ?)",
        (sensor.name, sensor.paused, ignored, sensor.needs_review, sensor.knocked_at_s),
    )


def delete_sensor(connection: Connection, name: str) -> None:
    """With its zones. Its history stays."""
    connection.execute("DELETE FROM sensors WHERE name = ?", (name,))
    connection.execute("UPDATE zones SET removed = 1 WHERE sensor = ?", (name,))
