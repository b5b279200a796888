"""A browser trades its token for a cookie that scripts cannot read."""

from typing import Any

from fastapi import Request, Response
from pydantic import Field

from depthid.access.strength import REMEDY, weak_token_warning
from depthid.api.access import Caller, unauthorised
from depthid.api.guard import GuardedRoute, TheAccess, TheHub, guarded_router
from depthid.people.gallery import threshold_in_force
from depthid.schemas.base import ResponseModel
from depthid.store.tokens import Role
from depthid.workers.hub.hub import Hub


class SessionRoute(GuardedRoute):
    writing_role = Role.READ


ROUTERS = (router,) = (guarded_router("session", SessionRoute, prefix=""),)


class Session(ResponseModel):
    name: str
    role: Role
    hidden_sensors: tuple[str, ...] = Field(description="This token may not see their pictures.")
    simulated: bool
    version: str
    bundle: str
    threshold: float
    retention_days: float
    max_upload_mb: int
    warnings: list[str] = Field(description="What an admin should mend, such as a weak token. Empty for other roles.")


@router.post("/session")
def sign_in(request: Request, response: Response, hub: TheHub, access: TheAccess) -> Session:
    if request.state.caller.is_session:  # or a session could renew itself for ever
        raise unauthorised("signing in needs `Authorization: Bearer TOKEN`")
    cookie, lifetime_s = access.open_session(request.state.caller), round(3600 * hub.settings.api.session_hours)
    response.set_cookie(access.cookie_name(request), cookie, max_age=lifetime_s, **_cookie_scope(request, hub))
    return get_session(request, hub)


@router.get("/session")
def get_session(request: Request, hub: TheHub) -> Session:
    caller: Caller = request.state.caller
    with hub.database.read() as connection:
        threshold = threshold_in_force(connection, hub.bundle)
    weak = weak_token_warning(hub.settings) if caller.role is Role.ADMIN else None
    return Session(
        name=caller.name,
        role=caller.role,
        hidden_sensors=caller.hidden_sensors,
        simulated=request.app.state.simulated,
        version=request.app.version,
        bundle=hub.bundle.id,
        threshold=threshold,
        retention_days=hub.settings.history.retention_days,
        max_upload_mb=hub.settings.api.max_upload_mb,
        warnings=[f"{weak}: {REMEDY}."] if weak else [],
    )


@router.delete("/session", status_code=204)
def sign_out(request: Request, response: Response, hub: TheHub, access: TheAccess) -> None:
    access.close_session(request.state.caller)
    response.delete_cookie(access.cookie_name(request), **_cookie_scope(request, hub))


def _cookie_scope(request: Request, hub: Hub) -> dict[str, Any]:
    is_secure = request.scope["scheme"] == "https" or request.headers.get("origin", "").startswith("https:")
    return {"path": f"{hub.settings.api.path_prefix}/", "secure": is_secure, "httponly": True, "samesite": "strict"}
