"""The plan: its picture, and sensors that are placed by a walk."""

import asyncio
import time
from typing import Annotated

from fastapi import Query, Request, Response
from pydantic import Field

from depthid import schemas
from depthid.api import now
from depthid.api.downloads import file_of
from depthid.api.guard import Actor, AdminRoute, GuardedRoute, RequestModel, Text, TheHub, guarded_router
from depthid.api.routes.places import get_sensor
from depthid.domain.errors import ConflictError, NotFoundError
from depthid.domain.plan import Placement
from depthid.places import plan_picture
from depthid.places.aligning import Aligning, place_beside
from depthid.places.zones import describe_zones
from depthid.store.plan_picture import PictureLayout, read_layout, read_png
from depthid.workers.hub.hub import Hub


class PictureRoute(GuardedRoute):
    def max_body_bytes(self, request: Request) -> int:
        return plan_picture.MAX_BYTES


ROUTERS = router, uploading, aligning_routes = (
    guarded_router("plan"),
    guarded_router("plan", PictureRoute),
    guarded_router("plan", AdminRoute),
)
PICTURE = {"schema": {"type": "string", "format": "binary"}}


class Plan(schemas.ResponseModel):
    picture: PictureLayout | None
    sensors: list[schemas.Sensor]
    zones: list[schemas.Zone]


class PictureChange(RequestModel):
    width_m: float | None = Field(None, description="The metres that it shows from left to right.")
    origin_xy_m: tuple[float, float] | None = Field(None, description="Its lower left corner, on the plan.")


class SensorPair(RequestModel):
    reference: Text = Field(description="The sensor that stays where it is.")
    sensor: Text


class Alignment(schemas.ResponseModel):
    alignment_id: str
    reference: str
    sensor: str
    seconds: float = Field(description="Since it began.")
    placement: Placement | None = Field(description="On the plan. Null until the walk shows it.")
    error_m: float | None = Field(description="How far apart the two sensors then put one person.")
    problem: str | None = Field(description="Why there is no placement yet.")


@router.get("/plan")
def get_plan(hub: TheHub) -> Plan:
    with hub.database.read() as connection:
        zones = list(describe_zones(connection).values())
        return Plan(picture=read_layout(connection), sensors=now.sensors(hub.live), zones=zones)


@router.get("/plan/picture", **file_of("image/png"))
def get_plan_picture(hub: TheHub) -> Response:
    with hub.database.read() as connection:
        if png := read_png(connection):
            return Response(png, media_type="image/png")
    raise NotFoundError(plan_picture.NO_PICTURE)


@uploading.put(
    "/plan/picture",
    openapi_extra={"requestBody": {"required": True, "content": {"application/octet-stream": PICTURE}}},
)
async def upload_plan_picture(
    request: Request,
    width_m: Annotated[float, Query(description="The metres that it shows from left to right.")],
    hub: TheHub,
    actor: Actor,
) -> PictureLayout:
    """The body is a PNG or JPEG file."""
    return await asyncio.to_thread(plan_picture.save_picture, hub.database, actor, await request.body(), width_m)


@router.patch("/plan/picture")
def move_plan_picture(body: PictureChange, hub: TheHub, actor: Actor) -> PictureLayout:
    """Sensors and zones stay where they are."""
    return plan_picture.move_picture(hub.database, actor, body.width_m, body.origin_xy_m)


@router.delete("/plan/picture", status_code=204)
def remove_plan_picture(hub: TheHub, actor: Actor) -> None:
    plan_picture.remove_picture(hub.database, actor)


@aligning_routes.post("/alignments", status_code=201)
def start_alignment(body: SensorPair, hub: TheHub) -> Alignment:
    """Then have one person walk about for half a minute where both sensors see them."""
    return _progress(hub.alignments.start(body.reference, body.sensor), hub)


@aligning_routes.get("/alignments/{alignment_id}")
def get_alignment(alignment_id: str, hub: TheHub) -> Alignment:
    """One that nobody asks about for two minutes is dropped."""
    return _progress(hub.alignments.get(alignment_id), hub)


@aligning_routes.post("/alignments/{alignment_id}/finish")
def finish_alignment(alignment_id: str, hub: TheHub, actor: Actor) -> schemas.Sensor:
    """Put the sensor on the plan. If the reference is the first to be placed, it goes at the origin."""
    aligning = hub.alignments.get(alignment_id)
    if isinstance(fit := aligning.fit(max_age_s=0), str):
        raise ConflictError(fit)
    hub.registrar.step()
    place_beside(hub.database, actor, aligning.sensor, aligning.reference, fit.placement)
    hub.alignments.close(aligning)
    hub.notice()
    return get_sensor(aligning.sensor, hub)


@aligning_routes.delete("/alignments/{alignment_id}", status_code=204)
def cancel_alignment(alignment_id: str, hub: TheHub) -> None:
    hub.alignments.close(hub.alignments.get(alignment_id))


def _progress(aligning: Aligning, hub: Hub) -> Alignment:
    fit, reference = aligning.fit(), hub.live.catalogue.sensors.get(aligning.reference)
    anchor = (reference and reference.placement) or Placement()
    return Alignment(
        alignment_id=aligning.alignment_id,
        reference=aligning.reference,
        sensor=aligning.sensor,
        seconds=round(time.monotonic() - aligning.began_s, 1),
        placement=None if isinstance(fit, str) else anchor.place(fit.placement),
        error_m=None if isinstance(fit, str) else round(fit.error_m, 3),
        problem=fit if isinstance(fit, str) else None,
    )
