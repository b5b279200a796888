"""Access tokens and browser sessions. Both are 256 random bits, so a plain SHA-256 is all that is kept."""

import enum
import hashlib
import secrets
from dataclasses import dataclass
from sqlite3 import Connection

PREFIX = "depthid_"  # lets a secret scanner know a token, and keeps it from looking like a flag
MAX_SESSIONS = 1000  # the oldest make way


class Role(enum.StrEnum):
    ADMIN = "admin"
    READ = "read"
    METRICS = "metrics"


@dataclass(frozen=True, slots=True)
class Token:
    name: str
    role: Role
    created_at_s: float


def digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def new_secret() -> str:
    return PREFIX + secrets.token_urlsafe(32)


def add_token(connection: Connection, token: Token) -> str:
    """Returns the secret, which cannot be had again."""
    secret = new_secret()
    values = (token.name, token.role, digest(secret), token.created_at_s)
    connection.execute("INSERT INTO tokens VALUES (?, ?, ?, ?)", values)
    return secret


def list_tokens(connection: Connection) -> list[Token]:
    return _tokens(connection, "ORDER BY name")


def find_token(connection: Connection, secret: str) -> Token | None:
    return next(iter(_tokens(connection, "WHERE digest = ?", digest(secret))), None)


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
    return next(iter(_tokens(connection, clause, digest(secret), now_s)), None)


def delete_session(connection: Connection, secret: str) -> None:
    connection.execute("DELETE FROM sessions WHERE digest = ?", (digest(secret),))


def _tokens(connection: Connection, clause: str, *values: object) -> list[Token]:
    rows = connection.execute(f"SELECT name, role, created_at_s FROM tokens {clause}", values)
    return [Token(name, Role(role), created_at_s) for name, role, created_at_s in rows]
