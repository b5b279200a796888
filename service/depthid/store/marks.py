"""Single values that the service leaves for its next start, and for commands."""

from sqlite3 import Connection
from typing import Any, Literal

# The highest event id that retention has deleted; the time of the service's latest commit; and the Redis, broker, model
# and backup folder in use.
Key = Literal["expired_through", "recorded_through_ms", "redis_url", "mqtt", "model", "backups"]


def read_mark(connection: Connection, key: Key) -> Any:
    rows = connection.execute("SELECT value FROM marks WHERE key = ?", (key,)).fetchall()
    return rows[0][0] if rows else None


def set_mark(connection: Connection, key: Key, value: int | str | None) -> None:
    connection.execute("DELETE FROM marks WHERE key = ?", (key,))
    if value is not None:
        connection.execute("INSERT INTO marks VALUES (?, ?)", (key, value))
