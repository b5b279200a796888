"""Enrolled people and their samples."""

import io

from fastapi import Response

from depthid.api.downloads import download, file_of
from depthid.api.errors import Problem
from depthid.api.guard import Actor, AdminRoute, Body, Number, PathId, Text, TheEngine, guarded_router
from depthid.operations import erasure, exports, people, views
from depthid.operations.pictures import sample_picture
from depthid.operations.whereabouts import describe_people
from depthid.store import samples
from depthid.store.people import list_people as stored_people

ROUTERS = router, private = guarded_router("people"), guarded_router("people", AdminRoute)


class People(views.View):
    people: list[views.Person]


class Samples(views.View):
    samples: list[views.Sample]


class Erased(views.View):
    person_id: str
    warnings: list[str]


class Naming(Body):
    name: Text


class Owner(Body):
    person_id: Text


class Correction(Body):
    sensor: Text
    track: Number
    person_id: Text | None


@router.get("/people")
def list_people(engine: TheEngine) -> People:
    with engine.database.read() as connection:
        listed = stored_people(connection)
        return People(people=describe_people(connection, listed, engine.live.whereabouts(), engine.fading))


@router.get("/people/{person_id}")
def get_person(person_id: str, engine: TheEngine) -> views.Person:
    """With where and when they were last seen."""
    with engine.database.read() as connection:
        person = people.require_person(connection, person_id)
        return describe_people(connection, [person], engine.live.whereabouts(), engine.fading)[0]


@router.patch("/people/{person_id}")
def rename_person(person_id: str, body: Naming, engine: TheEngine, actor: Actor) -> views.Person:
    people.rename(engine.database, actor, person_id, body.name)
    engine.notice()
    return get_person(person_id, engine)


@router.delete("/people/{person_id}", responses={503: {"model": Problem, "description": "Begun, but not finished"}})
def forget_person(person_id: str, engine: TheEngine, actor: Actor) -> Erased:
    """Erase their samples, templates and history. It answers once no copy that depthid controls is left."""
    name = erasure.begin(engine.database, actor, person_id)
    engine.notice()
    erasure.wait_until_erased(engine.database)
    warnings = [erasure.NOT_COVERED, *erasure.model_warnings(name, [engine.bundle.folder])]
    return Erased(person_id=person_id, warnings=warnings)


@private.get("/people/{person_id}/export", **file_of("application/zip"))
def export_person(person_id: str, engine: TheEngine, actor: Actor) -> Response:
    """All that is kept of one person."""
    archive = io.BytesIO()
    exports.export_person(engine.database, actor, person_id, archive)
    return download([archive.getvalue()], f"depthid-person-{person_id}.zip", "application/zip")


@router.get("/people/{person_id}/samples")
def list_samples(person_id: str, engine: TheEngine) -> Samples:
    with engine.database.read() as connection:
        people.require_person(connection, person_id)
        return Samples(samples=[views.Sample.of(each) for each in samples.list_samples(connection, person_id)])


@private.get("/samples/{sample_id}/picture", **file_of("image/png"))
def draw_sample(sample_id: PathId, engine: TheEngine) -> Response:
    return Response(sample_picture(engine.database, sample_id), media_type="image/png")


@router.patch("/samples/{sample_id}")
def move_sample(sample_id: PathId, body: Owner, engine: TheEngine, actor: Actor) -> views.Sample:
    """Give a sample to the person whom it really shows."""
    sample = people.move_sample(engine.database, actor, sample_id, body.person_id)
    engine.notice()
    return views.Sample.of(sample)


@router.delete("/samples/{sample_id}", status_code=204)
def remove_sample(sample_id: PathId, engine: TheEngine, actor: Actor) -> None:
    people.remove_sample(engine.database, actor, sample_id)
    engine.notice()


@router.post("/corrections", status_code=204)
def correct_track(body: Correction, engine: TheEngine, actor: Actor) -> None:
    """Say who a track, live or past, really is. A null `person_id` says only that the name it got is wrong."""
    people.correct(engine.database, actor, body.sensor, body.track, body.person_id)
    engine.notice()
