"""Making and revoking access tokens."""

import re
import time

from depthid.domain.errors import ConflictError, InputError, NotFoundError
from depthid.store import audit, tokens
from depthid.store.database import Database

NAME = r"[A-Za-z0-9][A-Za-z0-9._@-]{0,39}"


def create_token(database: Database, actor: str, name: str, role: tokens.Role) -> tuple[tokens.Token, str]:
    """The token and its secret, which cannot be had again."""
    if not re.fullmatch(NAME, name):
        raise InputError("a token's name is up to 40 letters, digits and . _ @ -, such as wall-display")
    token = tokens.Token(name, role, time.time())
    with database.write() as connection:
        if any(other.name == name for other in tokens.list_tokens(connection)):
            raise ConflictError(f"there is already a token called {name}; revoke it first")
        audit.record(connection, actor, "token.create", detail=f"{name} ({role})")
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
        roles = {token.name: token.role for token in tokens.list_tokens(connection)}
    if tokens.Role.ADMIN in roles.values():
        return None
    name = f"admin-{int(time.time())}" if "admin" in roles else "admin"
    return create_token(database, audit.LOCAL, name, tokens.Role.ADMIN)[1]
