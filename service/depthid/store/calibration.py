"""The site's own threshold. It belongs to one bundle, so a new bundle voids it."""

from dataclasses import astuple, dataclass
from sqlite3 import Connection

from depthid.domain.events import EventType


@dataclass(frozen=True, slots=True)
class Calibration:
    bundle_id: str
    threshold: float
    false_alarm_rate: float  # the share of strangers that it was set to name
    people: int  # enrolled at the time
    created_at_s: float


def save_calibration(connection: Connection, calibration: Calibration) -> None:
    connection.execute("INSERT OR REPLACE INTO calibrations VALUES (?, ?, ?, ?, ?)", astuple(calibration))


def read_calibration(connection: Connection, bundle_id: str) -> Calibration | None:
    rows = connection.execute("SELECT * FROM calibrations WHERE bundle_id = ?", (bundle_id,)).fetchall()
    return Calibration(*rows[0]) if rows else None


def delete_calibration(connection: Connection, bundle_id: str) -> None:
    connection.execute("DELETE FROM calibrations WHERE bundle_id = ?", (bundle_id,))


def nameless_times_s(connection: Connection) -> list[float]:
    """A moment of each hour in which a track ended without a name."""
    rows = connection.execute(
        "SELECT min(time_ms) / 1000.0 FROM events WHERE type = ? AND person_id IS NULL GROUP BY time_ms / 3600000",
        (EventType.TRACK_ENDED,),
    )
    return [time_s for (time_s,) in rows]
