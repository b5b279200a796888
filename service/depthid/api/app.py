"""The ASGI application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

import structlog
from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from depthid.access.strength import REMEDY, weak_token_warning
from depthid.access.tokens import ensure_admin_token
from depthid.api.access import Access
from depthid.api.errors import explain_errors
from depthid.api.routes import (
    administration,
    alerts,
    enrolment,
    history,
    people,
    places,
    plan,
    profiles,
    rules,
    session,
    status,
    streams,
    visits,
)
from depthid.api.slow_jobs import SlowJobs
from depthid.api.sockets import Sockets
from depthid.api.streams import Streams
from depthid.api.web import Front, dashboard_or
from depthid.workers.hub.hub import Hub

DESCRIPTION = """Who is in a room, from depth alone. Press **Authorize** and give a token.

OpenAPI cannot describe the two WebSockets, `/v1/events` and `/v1/sensors/{sensor}/live`: see docs/api.md."""


def create_app(hub: Hub, *, simulated: bool = False) -> FastAPI:
    """The hub runs during the application's lifespan."""
    settings = hub.settings
    clients = Streams(hub.live, hub.recorder.last_id, hub.meters.frame_to_event.observe)
    hub.attach(clients)
    hub.meters.websocket_clients.set_function(lambda: len(clients.events))
    if not settings.token and (secret := ensure_admin_token(hub.database)):
        # Not through the log, which is often shipped elsewhere.
        print(f"The admin token, shown only this once: {secret}", flush=True)
    if warning := weak_token_warning(settings):
        structlog.get_logger().warning(f"{warning}: {REMEDY}")
    slow_jobs = SlowJobs()
    app = FastAPIOffline(
        title="depthid",
        version=version("depthid"),
        description=DESCRIPTION,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lambda _: _running(hub, clients, slow_jobs),
        generate_unique_id_function=lambda route: route.name,
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.state.hub, app.state.access, app.state.simulated = hub, Access(settings, hub.database), simulated
    app.state.sockets, app.state.streams = Sockets(settings.api, app.state.access), clients
    app.state.slow_jobs = slow_jobs
    about_people = (people, profiles, enrolment)
    for module in (
        status,
        streams,
        *about_people,
        places,
        plan,
        visits,
        history,
        rules,
        alerts,
        administration,
        session,
    ):
        for router in module.ROUTERS:
            app.include_router(router)
    app.router.default = dashboard_or(app.router.not_found)
    explain_errors(app)
    app.add_middleware(
        CORSMiddleware, allow_origins=settings.api.allowed_origins, allow_methods=["*"], allow_headers=["Authorization"]
    )
    app.add_middleware(Front, prefix=settings.api.path_prefix)
    return app


@asynccontextmanager
async def _running(hub: Hub, clients: Streams, slow_jobs: SlowJobs) -> AsyncIterator[None]:
    clients.attach(asyncio.get_running_loop())
    hub.start()
    try:
        yield
    finally:
        clients.attach(None)
        await asyncio.to_thread(slow_jobs.stop)
        await asyncio.to_thread(hub.stop)
