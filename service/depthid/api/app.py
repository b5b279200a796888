"""The ASGI application."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from depthid.api.access import Access
from depthid.api.engine.engine import Engine
from depthid.api.errors import explain_errors
from depthid.api.routes import administration, enrolment, history, people, places, session, status, streams
from depthid.api.sockets import Sockets
from depthid.api.web import Front, dashboard_or
from depthid.bundle.model import Bundle
from depthid.bus import Bus
from depthid.config import Settings
from depthid.metrics import Metrics
from depthid.operations.tokens import ensure_admin_token

DESCRIPTION = """Who is in a room, from depth alone. Press **Authorize** and give a token.

OpenAPI cannot describe the two WebSockets, `/v1/events` and `/v1/sensors/{sensor}/live`: see docs/api.md."""


def create_app(settings: Settings, bus: Bus, bundle: Bundle, *, metrics: Metrics, simulated: bool = False) -> FastAPI:
    """Claims the data folder at once, and follows the bus during the application's lifespan."""
    engine = Engine(settings, bus, bundle, metrics)
    if not settings.token and (secret := ensure_admin_token(engine.database)):
        # Not through the log, which is often shipped elsewhere.
        print(f"The admin token, shown only this once: {secret}", flush=True)
    app = FastAPIOffline(
        title="depthid",
        version=version("depthid"),
        description=DESCRIPTION,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lambda _: engine.running(),
        generate_unique_id_function=lambda route: route.name,
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.state.engine, app.state.access, app.state.simulated = engine, Access(settings, engine.database), simulated
    app.state.sockets = Sockets(settings.api, app.state.access)
    for module in (status, streams, people, enrolment, places, history, administration, session):
        for router in module.ROUTERS:
            app.include_router(router)
    app.router.default = dashboard_or(app.router.not_found)
    explain_errors(app)
    app.add_middleware(
        CORSMiddleware, allow_origins=settings.api.allowed_origins, allow_methods=["*"], allow_headers=["Authorization"]
    )
    app.add_middleware(Front, prefix=settings.api.path_prefix)
    return app
