"""Who is here now, and whether the service is well."""

from fastapi import APIRouter, HTTPException, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from depthid import schemas
from depthid.api import now
from depthid.api.errors import Problem
from depthid.api.guard import GuardedRoute, TheHub, guarded_router
from depthid.domain.messages import Status
from depthid.schemas.places import Occupancy
from depthid.store.tokens import Role


class Subjects(schemas.ResponseModel):
    subjects: list[schemas.SiteSubject]


class MetricsRoute(GuardedRoute):
    reading_role = Role.METRICS


ROUTERS = live, probes, scraping = (
    guarded_router("live"),
    APIRouter(tags=["health"]),
    guarded_router("health", MetricsRoute, prefix=""),
)


@live.get("/identities")
async def list_identities(hub: TheHub) -> schemas.Identities:
    """Everyone in view, and each sensor's health. It answers even while a sensor or Redis is down."""
    return now.identities(hub.live)


@live.get("/subjects")
async def list_subjects(hub: TheHub) -> Subjects:
    """Everyone who has not left, each body once, with their place on the plan."""
    return Subjects(subjects=now.subjects(hub.live))


@live.get("/occupancy")
async def get_occupancy(hub: TheHub) -> Occupancy:
    """How many people are on the site and in each room and zone."""
    return hub.live.whereabouts().occupancy


@probes.get("/healthz")
async def check_alive() -> dict[str, str]:
    return {"status": "ok"}


@probes.get("/readyz", responses={503: {"model": Problem}})
async def check_ready(hub: TheHub) -> dict[str, str]:
    """Whether frames are flowing from at least one sensor."""
    if Status.UP not in hub.live.statuses().values():
        raise HTTPException(503, "no sensor is delivering frames")
    return {"status": "ok"}


@scraping.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def get_metrics(hub: TheHub) -> Response:
    return Response(generate_latest(hub.registry), media_type=CONTENT_TYPE_LATEST)
