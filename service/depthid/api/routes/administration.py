"""Tokens, the audit trail and backups."""

import time
from typing import Annotated

from fastapi import Query, Response
from pydantic import Field

from depthid.access import tokens
from depthid.api.downloads import download, file_of
from depthid.api.guard import Actor, AdminRoute, Number, RequestModel, Text, TheHub, guarded_router
from depthid.backups import making
from depthid.schemas.access import Token
from depthid.schemas.base import ResponseModel
from depthid.schemas.history import AuditEntry
from depthid.store import audit
from depthid.store import tokens as stored_tokens

ROUTERS = (router,) = (guarded_router("administration", AdminRoute),)


class Tokens(ResponseModel):
    tokens: list[Token]


class TokenRequest(RequestModel):
    name: Text
    role: stored_tokens.Role
    expires_in_days: float | None = Field(None, description="Unset, it never expires.")
    hidden_sensors: list[Text] = Field([], max_length=200, description="It may not see their pictures.")


class NewToken(Token):
    token: str = Field(description="Shown only this once.")


class AuditQuery(RequestModel):
    person_id: Text | None = None
    limit: int = Field(100, ge=1, le=1000)
    before: Number | None = Field(None, description="A page's `next_before`.")


class AuditPage(ResponseModel):
    entries: list[AuditEntry]
    next_before: int | None


@router.get("/tokens")
def list_tokens(hub: TheHub) -> Tokens:
    with hub.database.read() as connection:
        return Tokens(tokens=[Token.of(each) for each in stored_tokens.list_tokens(connection)])


@router.post("/tokens", status_code=201)
def create_token(body: TokenRequest, hub: TheHub, actor: Actor) -> NewToken:
    token, secret = tokens.create_token(hub.database, actor, **dict(body))
    return NewToken(**dict(Token.of(token)), token=secret)


@router.delete("/tokens/{name}", status_code=204)
def revoke_token(name: str, hub: TheHub, actor: Actor) -> None:
    """Its browser sessions and open streams end too."""
    tokens.revoke_token(hub.database, actor, name)


@router.get("/audit")
def read_audit(query: Annotated[AuditQuery, Query()], hub: TheHub) -> AuditPage:
    """Newest first."""
    with hub.database.read() as connection:
        found = audit.read_audit(connection, query.limit + 1, query.before, query.person_id)
    page = [AuditEntry.of(each) for each in found[: query.limit]]
    return AuditPage(entries=page, next_before=page[-1].id if len(found) > query.limit else None)


@router.get("/backup", **file_of("application/vnd.sqlite3"))
def download_backup(hub: TheHub, actor: Actor) -> Response:
    """What `depthid backup` writes. It holds biometric data, and `forget` does not reach it."""
    name = time.strftime("depthid-%Y%m%d-%H%M%S.backup")
    return download(making.download_backup(hub.database, actor), name, "application/vnd.sqlite3")
