"""A browser trades its token for a cookie that scripts cannot read."""

from typing import Any

from fastapi import Request, Response

from depthid.api.access import Caller, unauthorised
from depthid.api.engine.engine import Engine
from depthid.api.guard import GuardedRoute, TheAccess, TheEngine, guarded_router
from depthid.enrolment.gallery import threshold_in_force
from depthid.operations.views import View
from depthid.store.tokens import Role


class SessionRoute(GuardedRoute):
    writing_role = Role.READ


ROUTERS = (router,) = (guarded_router("session", SessionRoute, prefix=""),)


class Session(View):
    name: str
    role: Role
    simulated: bool
    version: str
    bundle: str
    threshold: float
    retention_days: float
    max_upload_mb: int


@router.post("/session")
def sign_in(request: Request, response: Response, engine: TheEngine, access: TheAccess) -> Session:
    if request.state.caller.is_session:  # or a session could renew itself for ever
        raise unauthorised("signing in needs `Authorization: Bearer TOKEN`")
    cookie, lifetime_s = access.open_session(request.state.caller), round(3600 * engine.settings.api.session_hours)
    response.set_cookie(access.cookie_name(request), cookie, max_age=lifetime_s, **_cookie_scope(request, engine))
    return get_session(request, engine)


@router.get("/session")
def get_session(request: Request, engine: TheEngine) -> Session:
    caller: Caller = request.state.caller
    with engine.database.read() as connection:
        threshold = threshold_in_force(connection, engine.bundle)
    return Session(
        name=caller.name,
        role=caller.role,
        simulated=request.app.state.simulated,
        version=request.app.version,
        bundle=engine.bundle.id,
        threshold=threshold,
        retention_days=engine.settings.history.retention_days,
        max_upload_mb=engine.settings.api.max_upload_mb,
    )


@router.delete("/session", status_code=204)
def sign_out(request: Request, response: Response, engine: TheEngine, access: TheAccess) -> None:
    access.close_session(request.state.caller)
    response.delete_cookie(access.cookie_name(request), **_cookie_scope(request, engine))


def _cookie_scope(request: Request, engine: Engine) -> dict[str, Any]:
    is_secure = request.scope["scheme"] == "https" or request.headers.get("origin", "").startswith("https:")
    return {"path": f"{engine.settings.api.path_prefix}/", "secure": is_secure, "httponly": True, "samesite": "strict"}
