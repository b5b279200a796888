"""Enrolling, from uploaded recordings or from a live track."""

from dataclasses import replace
from functools import partial
from typing import Annotated

from fastapi import Form, Request, UploadFile
from pydantic import Field

from depthid.api.guard import Actor, AdminRoute, Body, Number, Text, TheHub, guarded_router
from depthid.api.slow_jobs import TheSlowJob
from depthid.api.uploads import for_uploader, unpacked
from depthid.domain.errors import ConflictError, InputError
from depthid.domain.observation import Flaw
from depthid.people.enrolment import coverage
from depthid.people.enrolment.advice import Advice
from depthid.people.enrolment.enrolling import Enrolment, enrol
from depthid.people.enrolment.live import Collecting
from depthid.people.enrolment.recordings import enrol_recordings
from depthid.schemas.base import View
from depthid.sources.options import RecordingOptions, parse_recording_options
from depthid.sources.recordings.recording import open_recordings
from depthid.workers.hub.hub import Hub

MAX_RECORDINGS = 50
UNPACKED_PER_UPLOADED = 4  # about what lossless compression gains on a room's depth


class UploadRoute(AdminRoute):
    def max_body_bytes(self, request: Request) -> int:
        return int(request.app.state.hub.settings.api.max_upload_mb) << 20


ROUTERS = uploading, router = guarded_router("enrolment", UploadRoute), guarded_router("enrolment", AdminRoute)


class Upload(Body):
    name: Text = Field(description="A new name, or an enrolled one to add samples to.")
    recordings: list[UploadFile] = Field(
        min_length=1, max_length=MAX_RECORDINGS, description="Each is one recording. Zip a folder of frames."
    )
    segmented: bool = False
    mirrored: bool = False
    fps: float | None = None
    depth_scale: float | None = Field(None, description="Millimetres for each stored unit.")
    intrinsics: Text | None = Field(None, description="fx,fy,cx,cy")
    sensor_height: float | None = Field(None, gt=0, le=10, description="In metres, for when no floor is in view.")
    tilt: float | None = Field(None, ge=-90, le=90, description="Degrees down from level. Goes with `sensor_height`.")
    rotate: int | None = Field(None, description="90, 180 or 270: turns each frame clockwise, to make it upright.")
    roll: float | None = Field(None, ge=-180, le=180, description="Degrees that upright things then lean to the right.")
    size: Text | None = Field(None, description="Of headerless frames, such as 848x480.")
    topic: Text | None = Field(None, description="Which depth stream, where a bag has several.")

    def options(self, max_upload_bytes: int) -> RecordingOptions:
        max_bytes = max_upload_bytes * UNPACKED_PER_UPLOADED
        return parse_recording_options(**self.model_dump(exclude={"name", "recordings"}), max_bytes=max_bytes)


class Subject(Body):
    sensor: Text
    track: Number


class Finish(Body):
    name: Text = Field(description="A new name, or an enrolled one to add samples to.")


class Enrolled(View):
    person: str
    person_id: str
    created: bool = Field(description="False when the name was already enrolled, and gained samples.")
    sample_ids: tuple[int, ...]
    frames: int
    duplicates: int = Field(description="Samples that the person already had.")
    warnings: list[Advice]


class Progress(View):
    enrolment_id: str
    sensor: str
    track: int
    in_view: bool
    flaws: tuple[Flaw, ...] = Field(description="Why the present view is not being collected.")
    frames: int
    seconds: float
    views: dict[coverage.View, float] = Field(description="Seconds of walking with each side to the sensor.")
    needed_s: float = Field(description="Of each side.")
    missing: tuple[coverage.View, ...]
    enough: bool
    full: bool = Field(description="No more is being collected.")


@uploading.post("/people")
def enrol_upload(
    upload: Annotated[Upload, Form(media_type="multipart/form-data")], hub: TheHub, actor: Actor, job: TheSlowJob
) -> Enrolled:
    """Enrol a person from recordings of them alone, or add samples. On an error, nothing is added."""
    settings = hub.settings
    options = upload.options(settings.api.max_upload_mb << 20)
    reworded = partial(for_uploader, data=settings.data, fields=Upload.model_fields)
    try:
        with job.running(), unpacked(upload.recordings, settings.data, settings.api.max_upload_mb << 20) as paths:
            recordings = open_recordings(paths, options)
            enrolment = enrol_recordings(settings.data, hub.bundle, upload.name, recordings, (), job.progress, actor)
    except InputError as error:
        raise type(error)(reworded(str(error))) from error
    warnings = tuple(replace(each, message=reworded(each.message)) for each in enrolment.warnings)
    return _enrolled(hub, replace(enrolment, warnings=warnings))


@router.post("/enrolments", status_code=201)
def start_enrolment(body: Subject, hub: TheHub) -> Progress:
    """Start collecting views of a track, in memory. It is dropped after two minutes without a request."""
    collecting = hub.enrolments.start(body.sensor, body.track)
    hub.notice()
    return _progress(hub, collecting)


@router.get("/enrolments/{enrolment_id}")
def get_enrolment(enrolment_id: str, hub: TheHub) -> Progress:
    return _progress(hub, hub.enrolments.get(enrolment_id))


@router.patch("/enrolments/{enrolment_id}")
def continue_enrolment(enrolment_id: str, body: Subject, hub: TheHub) -> Progress:
    """Carry on with another track of the same person."""
    collecting = hub.enrolments.get(enrolment_id)
    hub.enrolments.follow(collecting, body.sensor, body.track)
    return _progress(hub, collecting)


@router.post("/enrolments/{enrolment_id}/finish")
def finish_enrolment(enrolment_id: str, body: Finish, hub: TheHub, actor: Actor) -> Enrolled:
    """Keep what was collected under a name. After an error it is still there, for another try."""
    collecting = hub.enrolments.get(enrolment_id)
    samples = hub.enrolments.samples(collecting)
    if not samples:
        raise ConflictError("no good view has been collected yet")
    enrolment = enrol(hub.database, hub.bundle, body.name, samples, actor=actor)
    hub.enrolments.close(collecting)
    return _enrolled(hub, enrolment)


@router.delete("/enrolments/{enrolment_id}", status_code=204)
def cancel_enrolment(enrolment_id: str, hub: TheHub) -> None:
    hub.enrolments.close(hub.enrolments.get(enrolment_id))


def _enrolled(hub: Hub, enrolment: Enrolment) -> Enrolled:
    hub.notice_samples(enrolment.person.person_id)
    return Enrolled(
        person=enrolment.person.name,
        person_id=enrolment.person.person_id,
        created=enrolment.created,
        sample_ids=enrolment.sample_ids,
        frames=enrolment.frames,
        duplicates=enrolment.duplicates,
        warnings=list(enrolment.warnings),
    )


def _progress(hub: Hub, collecting: Collecting) -> Progress:
    covered, identity = hub.enrolments.coverage(collecting), hub.live.in_view(collecting.sensor, collecting.track)
    return Progress(
        enrolment_id=collecting.enrolment_id,
        sensor=collecting.sensor,
        track=collecting.track,
        in_view=identity is not None,
        flaws=identity.flaws if identity else (),
        frames=covered.frames,
        seconds=round(covered.seconds, 2),
        views={view: round(seconds, 2) for view, seconds in covered.views.items()},
        needed_s=coverage.VIEW_S,
        missing=covered.missing,
        enough=covered.enough,
        full=collecting.is_full,
    )
