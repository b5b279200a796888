"""Enrolled people and their samples."""

import io

from fastapi import Response
from pydantic import Field

from depthid import schemas
from depthid.api.downloads import download, file_of
from depthid.api.errors import Problem
from depthid.api.guard import Actor, AdminRoute, Number, PathId, RequestModel, StaffRoute, Text, TheHub, guarded_router
from depthid.domain.errors import InputError
from depthid.history.corrections import correct, correct_visit
from depthid.history.whereabouts import describe_people
from depthid.people import editing, export
from depthid.people.erasure import erasing
from depthid.people.gallery import unlike_samples
from depthid.people.pictures import sample_picture
from depthid.store import samples
from depthid.store.people import list_people as stored_people
from depthid.store.people import require_person

ROUTERS = router, private, staff = (
    guarded_router("people"),
    guarded_router("people", AdminRoute),
    guarded_router("people", StaffRoute),
)


class People(schemas.ResponseModel):
    people: list[schemas.Person]


class Samples(schemas.ResponseModel):
    samples: list[schemas.Sample]


class Erased(schemas.ResponseModel):
    person_id: str
    warnings: list[str]


class Naming(RequestModel):
    name: Text


class Owner(RequestModel):
    person_id: Text


class Correction(RequestModel):
    sensor: Text | None = None
    track: Number | None = None
    visit_id: Number | None = Field(None, description="Instead of `sensor` and `track`.")
    person_id: Text | None


@router.get("/people")
def list_people(hub: TheHub) -> People:
    with hub.database.read() as connection:
        listed = stored_people(connection)
        return People(people=describe_people(connection, listed, hub.live.whereabouts(), hub.fading))


@router.get("/people/{person_id}")
def get_person(person_id: str, hub: TheHub) -> schemas.Person:
    """With where and when they were last seen."""
    with hub.database.read() as connection:
        person = require_person(connection, person_id)
        return describe_people(connection, [person], hub.live.whereabouts(), hub.fading)[0]


@router.patch("/people/{person_id}")
def rename_person(person_id: str, body: Naming, hub: TheHub, actor: Actor) -> schemas.Person:
    editing.rename(hub.database, actor, person_id, body.name)
    hub.notice()
    return get_person(person_id, hub)


@router.delete("/people/{person_id}", responses={503: {"model": Problem, "description": "Begun, but not finished"}})
def forget_person(person_id: str, hub: TheHub, actor: Actor) -> Erased:
    """Erase their samples, templates and history. It answers once no copy that depthid controls is left."""
    name = erasing.begin(hub.database, actor, person_id)
    hub.notice()
    erasing.wait_until_erased(hub.database)
    warnings = [erasing.NOT_COVERED, *erasing.model_warnings(name, [hub.bundle.folder])]
    return Erased(person_id=person_id, warnings=warnings)


@private.get("/people/{person_id}/export", **file_of("application/zip"))
def export_person(person_id: str, hub: TheHub, actor: Actor) -> Response:
    """All that is kept of one person."""
    archive = io.BytesIO()
    export.export_person(hub.database, actor, person_id, archive)
    return download([archive.getvalue()], f"depthid-person-{person_id}.zip", "application/zip")


@router.get("/people/{person_id}/samples")
def list_samples(person_id: str, hub: TheHub) -> Samples:
    with hub.database.read() as connection:
        require_person(connection, person_id)
        stored, unlike = samples.list_samples(connection, person_id), unlike_samples(connection, hub.bundle, person_id)
        return Samples(samples=[schemas.Sample.of(each, each.sample_id in unlike) for each in stored])


@private.get("/samples/{sample_id}/picture", **file_of("image/png"))
def draw_sample(sample_id: PathId, hub: TheHub) -> Response:
    return Response(sample_picture(hub.database, sample_id), media_type="image/png")


@router.patch("/samples/{sample_id}")
def move_sample(sample_id: PathId, body: Owner, hub: TheHub, actor: Actor) -> schemas.Sample:
    """Give a sample to the person whom it really shows."""
    sample = editing.move_sample(hub.database, actor, sample_id, body.person_id)
    hub.notice()
    return schemas.Sample.of(sample)


@router.delete("/samples/{sample_id}", status_code=204)
def remove_sample(sample_id: PathId, hub: TheHub, actor: Actor) -> None:
    editing.remove_sample(hub.database, actor, sample_id)
    hub.notice()


@staff.post("/corrections", status_code=204)
def correct_track(body: Correction, hub: TheHub, actor: Actor) -> None:
    """Say who a track or a visit, live or past, really is. A null `person_id` says only that its name is wrong."""
    if body.sensor is not None and body.track is not None and body.visit_id is None:
        correct(hub.database, actor, body.sensor, body.track, body.person_id)
    elif body.sensor is None and body.track is None and body.visit_id is not None:
        correct_visit(hub.database, actor, body.visit_id, body.person_id)
    else:
        raise InputError("give either `sensor` and `track`, or `visit_id`")
    hub.notice()
