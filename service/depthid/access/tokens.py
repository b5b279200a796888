"""Making and revoking access tokens."""

import re
import time
from collections.abc import Collection

from depthid.domain.errors import ConflictError, InputError, NotFoundError
from depthid.store import audit, tokens
from depthid.store.database import Database
from depthid.store.sensors import read_sensors

NAME = r"[A-Za-z0-9][A-Za-z0-9._@-]{0,39}"
MAX_DAYS = 3650


def create_token(
    database: Database,
    actor: str,
    name: str,
    role: tokens.Role,
    expires_in_days: float | None = None,
    hidden_sensors: Collection[str] = (),
) -> tuple[tokens.Token, str]:
    """The token and its secret, which cannot be had again."""
    if not re.fullmatch(NAME, name):
        raise InputError("a token's name is up to 40 letters, digits and . _ @ -, such as wall-display")
    if expires_in_days is not None and not 0 < expires_in_days <= MAX_DAYS:
        raise InputError(f"a token expires after more than 0 and at most {MAX_DAYS} days")
    if hidden_sensors and role is tokens.Role.ADMIN:
        raise InputError("no sensor can be hidden from an admin, who could make themselves another token")
    now_s = time.time()
    expires_at_s = None if expires_in_days is None else now_s + expires_in_days * 86_400
    token = tokens.Token(name, role, now_s, expires_at_s, tuple(sorted(set(hidden_sensors))))
    with database.write() as connection:
        # A mistyped name would hide nothing, and nobody would notice.
        if unknown := sorted(set(hidden_sensors) - read_sensors(connection).keys()):
            raise NotFoundError(f"there is no sensor {unknown[0]!a}; `depthid sensors` lists them")
        if any(other.name == name for other in tokens.list_tokens(connection)):
            raise ConflictError(f"there is already a token called {name}; revoke it first")
        lasting = "" if expires_in_days is None else f", for {expires_in_days:g} days"
        hiding = f", kept from {', '.join(token.hidden_sensors)}" if hidden_sensors else ""
        audit.record(connection, actor, "token.create", detail=f"{name} ({role}){lasting}{hiding}")
        return token, tokens.add_token(connection, token)


def revoke_token(database: Database, actor: str, name: str) -> None:
    """Its browser sessions and open streams end too."""
    with database.write() as connection:
        if not (re.fullmatch(NAME, name) and tokens.delete_token(connection, name)):
            raise NotFoundError(f"there is no token called {name!a}")
        audit.record(connection, actor, "token.revoke", detail=name)


def ensure_admin_token(database: Database) -> str | None:
    """The secret of a new admin token, or None if there already is one."""
    with database.read() as connection:
        stored = {token.name: token for token in tokens.list_tokens(connection)}
    if any(token.role is tokens.Role.ADMIN and not token.has_expired for token in stored.values()):
        return None
    name = f"admin-{int(time.time())}" if "admin" in stored else "admin"
    return create_token(database, audit.LOCAL, name, tokens.Role.ADMIN)[1]
