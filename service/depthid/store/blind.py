"""Blind time: when a sensor, or the whole service, could not tell who was there."""

from collections.abc import Mapping
from dataclasses import dataclass
from sqlite3 import Connection

from depthid.domain.events import Event, EventType
from depthid.domain.messages import Status
from depthid.store.times import Window, to_ms, to_s

NO_HISTORY = "no_history"  # the reason of the first row, which ends where the history begins

_REASONS = {EventType.SENSOR_DOWN: Status.DOWN, EventType.SENSOR_PAUSED: Status.PAUSED}
_OPEN = "ended_ms IS NULL AND blind_id > 0"


@dataclass(frozen=True, slots=True)
class BlindTime:
    sensor: str | None  # None for all of them
    reason: str
    began_s: float
    ended_s: float | None  # None while it lasts


def note_event(connection: Connection, event: Event) -> None:
    time_ms = to_ms(event.time_s)
    since_ms = time_ms if event.since_s is None else to_ms(event.since_s)
    if event.type is EventType.GAP and since_ms < time_ms:
        _add(connection, event.sensor, event.reason or EventType.GAP, since_ms, time_ms)
    elif event.type is EventType.SENSOR_UP:
        _close(connection, event.sensor, time_ms)
    elif event.type in _REASONS:
        was_blind = _close(connection, event.sensor, time_ms)
        _add(connection, event.sensor, _REASONS[event.type], time_ms if was_blind else since_ms, None)


def note_statuses(connection: Connection, statuses: Mapping[str, Status], now_s: float) -> None:
    """Catch up with what no event tells of: a start, a removed sensor, a restore, or events that were lost."""
    now_ms = to_ms(now_s)
    blind: dict[str | None, Status] = {name: status for name, status in statuses.items() if status is not Status.UP}
    if not statuses:
        blind[None] = Status.STARTING
    noted = {sensor for (sensor,) in connection.execute(f"SELECT sensor FROM blind WHERE {_OPEN}")}
    for sensor in noted - blind.keys():
        _close(connection, sensor, now_ms)
    for sensor in blind.keys() - noted:
        _add(connection, sensor, blind[sensor], now_ms, None)
    begin_history(connection, now_s)


def begin_history(connection: Connection, at_latest_s: float) -> None:
    connection.execute(
        "UPDATE blind SET ended_ms = ?1 WHERE blind_id = 0 AND (ended_ms IS NULL OR ended_ms > ?1)",
        (to_ms(at_latest_s),),
    )


def expire_blind(connection: Connection, before_s: float) -> None:
    """Time that has expired is not known either."""
    before = (to_ms(before_s),)
    connection.execute("DELETE FROM blind WHERE blind_id > 0 AND ended_ms < ?", before)
    connection.execute("UPDATE blind SET ended_ms = ?1 WHERE blind_id = 0 AND ended_ms < ?1", before)


def blind_sensors(connection: Connection) -> list[str]:
    """Those that the service waits for, and that cannot see just now."""
    return [sensor for (sensor,) in connection.execute(f"SELECT sensor FROM blind WHERE {_OPEN}") if sensor]


def read_blind(connection: Connection, window: Window) -> list[BlindTime]:
    """Whatever overlaps the window, whole and newest first."""
    rows = connection.execute(
        "SELECT sensor, reason, began_ms, ended_ms FROM blind WHERE (ended_ms IS NULL OR ended_ms > :since_ms)"
        " AND began_ms < :until_ms AND began_ms IS NOT ended_ms ORDER BY began_ms DESC, blind_id DESC",
        window.bounds_ms(),
    )
    return [BlindTime(sensor, reason, began_ms / 1000, to_s(ended_ms)) for sensor, reason, began_ms, ended_ms in rows]


def _add(connection: Connection, sensor: str | None, reason: str, began_ms: int, ended_ms: int | None) -> None:
    connection.execute("INSERT INTO blind VALUES (NULL, ?, ?, ?, ?)", (sensor, reason, began_ms, ended_ms))


def _close(connection: Connection, sensor: str | None, at_ms: int) -> bool:
    closing = f"UPDATE blind SET ended_ms = max(began_ms, ?) WHERE {_OPEN} AND sensor IS ?"
    return connection.execute(closing, (at_ms, sensor)).rowcount > 0
