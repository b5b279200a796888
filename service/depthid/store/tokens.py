"""Access tokens and browser sessions. Both are 256 random bits, so a plain SHA-256 is all that is kept."""

import enum
import hashlib
import json
import secrets
import time
from dataclasses import dataclass
from sqlite3 import Connection

PREFIX = "depthid_"  # lets a secret scanner know a token, and keeps it from looking like a flag
MAX_SESSIONS = 1000  # the oldest make way


class Role(enum.StrEnum):
    ADMIN = "admin"
    STAFF = "staff"
    READ = "read"
    METRICS = "metrics"


@dataclass(frozen=True, slots=True)
class Token:
    name: str
    role: Role
    created_at_s: float
    expires_at_s: float | None = None
    hidden_sensors: tuple[str, ...] = ()  # it may not see their pictures

    @property
    def has_expired(self) -> bool:
        return self.expires_at_s is not None and time.time() >= self.expires_at_s


def digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def new_secret() -> str:
    return PREFIX + secrets.token_urlsafe(32)


def add_token(connection: Connection, token: Token) -> str:
    """Returns the secret, which cannot be had again."""
    secret = new_secret()
    values = (token.name, token.role, digest(secret), token.created_at_s, token.expires_at_s)
    connection.execute("INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?)", (*values, json.dumps(token.hidden_sensors)))
    return secret


def list_tokens(connection: Connection) -> list[Token]:
    return _tokens(connection, "ORDER BY name")


def find_token(connection: Connection, secret: str) -> Token | None:
    return _running(_tokens(connection, "WHERE digest = ?", digest(secret)))


def delete_token(connection: Connection, name: str) -> bool:
    """With its sessions."""
    return connection.execute("DELETE FROM tokens WHERE name = ?", (name,)).rowcount > 0


def add_session(connection: Connection, secret: str, token_name: str | None, now_s: float, lifetime_s: float) -> None:
    connection.execute(
        "DELETE FROM sessions WHERE expires_at_s < ?"
        " OR digest IN (SELECT digest FROM sessions ORDER BY expires_at_s DESC LIMIT -1 OFFSET ?)",
        (now_s, MAX_SESSIONS - 1),
    )
    connection.execute("INSERT INTO sessions VALUES (?, ?, ?)", (digest(secret), token_name, now_s + lifetime_s))


def has_session(connection: Connection, secret: str, now_s: float) -> bool:
    """Whether this is a running session of the configured token."""
    query = "SELECT 1 FROM sessions WHERE digest = ? AND expires_at_s > ? AND token_name IS NULL"
    return bool(connection.execute(query, (digest(secret), now_s)).fetchall())


def session_token(connection: Connection, secret: str, now_s: float) -> Token | None:
    """The stored token that a running session was opened with."""
    clause = "WHERE name = (SELECT token_name FROM sessions WHERE digest = ? AND expires_at_s > ?)"
    return _running(_tokens(connection, clause, digest(secret), now_s))


def delete_session(connection: Connection, secret: str) -> None:
    connection.execute("DELETE FROM sessions WHERE digest = ?", (digest(secret),))


def _running(found: list[Token]) -> Token | None:
    return next((token for token in found if not token.has_expired), None)


def _tokens(connection: Connection, clause: str, *values: object) -> list[Token]:
    columns = "name, role, created_at_s, expires_at_s, hidden_sensors"
    return [
        Token(name, Role(role), created_at_s, expires_at_s, tuple(json.loads(hidden)))
        for name, role, created_at_s, expires_at_s, hidden in connection.execute(
            f"SELECT {columns} FROM tokens {clause}", values
        )
    ]
