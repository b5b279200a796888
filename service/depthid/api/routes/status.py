"""Who is here now, and whether the service is well."""

from fastapi import APIRouter, HTTPException, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from depthid.api import views
from depthid.api.errors import Problem
from depthid.api.guard import GuardedRoute, TheEngine, guarded_router
from depthid.domain.messages import Status
from depthid.operations.views import Occupancy
from depthid.store.tokens import Role


class MetricsRoute(GuardedRoute):
    reading_role = Role.METRICS


ROUTERS = live, probes, scraping = (
    guarded_router("live"),
    APIRouter(tags=["health"]),
    guarded_router("health", MetricsRoute, prefix=""),
)


@live.get("/identities")
async def list_identities(engine: TheEngine) -> views.Identities:
    """Everyone in view, and each sensor's health. It answers even while a sensor or Redis is down."""
    return engine.live.identities()


@live.get("/occupancy")
async def get_occupancy(engine: TheEngine) -> Occupancy:
    """How many people are on the site and in each zone."""
    return engine.live.whereabouts().occupancy


@probes.get("/healthz")
async def check_alive() -> dict[str, str]:
    return {"status": "ok"}


@probes.get("/readyz", responses={503: {"model": Problem}})
async def check_ready(engine: TheEngine) -> dict[str, str]:
    """Whether frames are flowing from at least one sensor."""
    if Status.UP not in engine.live.statuses().values():
        raise HTTPException(503, "no sensor is delivering frames")
    return {"status": "ok"}


@scraping.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def get_metrics(engine: TheEngine) -> Response:
    return Response(generate_latest(engine.registry), media_type=CONTENT_TYPE_LATEST)
