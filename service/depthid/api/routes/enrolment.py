"""Enrolling, from uploaded recordings or from a live track."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated, Self

from fastapi import Form, Request, UploadFile
from pydantic import Field, model_validator

from depthid.api.guard import Actor, AdminRoute, Number, RequestModel, Text, TheHub, guarded_router
from depthid.api.slow_jobs import SlowJob, TheSlowJob
from depthid.api.uploads import for_uploader, unpacked
from depthid.domain.errors import ConflictError, InputError
from depthid.domain.observation import Flaw
from depthid.people.editing import name_of
from depthid.people.enrolment import coverage
from depthid.people.enrolment.advice import Advice
from depthid.people.enrolment.enrolling import Enrolment, enrol
from depthid.people.enrolment.live import Collecting
from depthid.people.enrolment.recordings import collect_samples, enrol_recordings
from depthid.people.enrolment.reviewing import review_samples
from depthid.people.pictures import draw_views
from depthid.recognition.sample import Sample, embed_sample
from depthid.schemas.base import ResponseModel
from depthid.sources.options import RecordingOptions, parse_recording_options
from depthid.sources.recordings.recording import Recording, open_recordings
from depthid.store.people import clean_name, find_person
from depthid.workers.hub.hub import Hub

MAX_RECORDINGS = 50
UNPACKED_PER_UPLOADED = 4  # about what lossless compression gains on a room's depth


class UploadRoute(AdminRoute):
    def max_body_bytes(self, request: Request) -> int:
        return int(request.app.state.hub.settings.api.max_upload_mb) << 20


ROUTERS = uploading, router = guarded_router("enrolment", UploadRoute), guarded_router("enrolment", AdminRoute)


class Whom(RequestModel):
    name: Text | None = Field(None, description="A new name, or an enrolled one to add samples to.")
    person_id: Text | None = Field(None, description="In place of `name`: holds even if they are renamed meanwhile.")

    @model_validator(mode="after")
    def _is_one_person(self) -> Self:
        if (self.name is None) == (not self.person_id):
            raise ValueError("give either `name` or `person_id`")
        return self

    def name_now(self, hub: Hub) -> str:
        return name_of(hub.database, self.person_id) if self.person_id else clean_name(self.name or "")


class Upload(Whom):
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
        return parse_recording_options(
            **self.model_dump(exclude={"name", "person_id", "recordings"}), max_bytes=max_bytes
        )


class Subject(RequestModel):
    sensor: Text
    track: Number


class Finish(Whom):
    leave_out: list[Number] = Field([], max_length=100, description="Places in the preview's `samples`, from 0.")


class Picked(ResponseModel):
    picture: str = Field(description="A strip of its views, as a data URL of a PNG.")
    frames: int
    source: str | None = Field(description="The recording's file name, or the sensor.")


class Review(ResponseModel):
    person_id: str | None = Field(description="Null when the name is new.")
    samples: list[Picked]
    warnings: list[Advice] = Field(description="Those that saving would give.")


class Enrolled(ResponseModel):
    person: str
    person_id: str
    created: bool = Field(description="False when the name was already enrolled, and gained samples.")
    sample_ids: tuple[int, ...]
    frames: int
    duplicates: int = Field(description="Samples that the person already had.")
    warnings: list[Advice]


class Progress(ResponseModel):
    enrolment_id: str
    sensor: str
    track: int
    in_view: bool
    flaws: tuple[Flaw, ...] = Field(description="What is wrong with the present view.")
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
    with _opened(upload, hub, job) as recordings:
        enrolment = enrol_recordings(
            hub.settings.data, hub.bundle, upload.name_now(hub), recordings, (), job.progress, actor, upload.person_id
        )
    return _enrolled(hub, replace(enrolment, warnings=_reworded(hub, enrolment.warnings)))


@uploading.post("/people/preview")
def preview_upload(
    upload: Annotated[Upload, Form(media_type="multipart/form-data")], hub: TheHub, job: TheSlowJob
) -> Review:
    """Whom `POST /people` would pick from these recordings, and what it would warn of. Nothing is kept."""
    with _opened(upload, hub, job) as recordings:
        samples, skipped = collect_samples(hub.bundle, recordings, (), job.progress)
    return _preview(hub, upload.name_now(hub), samples, _reworded(hub, skipped))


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


@router.post("/enrolments/{enrolment_id}/preview")
def preview_enrolment(enrolment_id: str, body: Whom, hub: TheHub) -> Review:
    """Who has been collected, a sample for each track, and what saving them under this name would warn of."""
    return _preview(hub, body.name_now(hub), _collected(hub, hub.enrolments.get(enrolment_id)))


@router.post("/enrolments/{enrolment_id}/finish")
def finish_enrolment(enrolment_id: str, body: Finish, hub: TheHub, actor: Actor) -> Enrolled:
    """Keep what was collected under a name. After an error it is still there, for another try."""
    collecting = hub.enrolments.get(enrolment_id)
    collected = _collected(hub, collecting)
    if absent := [place for place in body.leave_out if place >= len(collected)]:
        raise InputError(f"there is no sample {absent[0]} to leave out; they count from 0 to {len(collected) - 1}")
    samples = [sample for place, sample in enumerate(collected) if place not in body.leave_out]
    enrolment = enrol(hub.database, hub.bundle, body.name_now(hub), samples, actor=actor, person_id=body.person_id)
    hub.enrolments.close(collecting)
    return _enrolled(hub, enrolment)


@router.delete("/enrolments/{enrolment_id}", status_code=204)
def cancel_enrolment(enrolment_id: str, hub: TheHub) -> None:
    hub.enrolments.close(hub.enrolments.get(enrolment_id))


@contextmanager
def _opened(upload: Upload, hub: Hub, job: SlowJob) -> Iterator[Sequence[Recording]]:
    data, max_bytes = hub.settings.data, hub.settings.api.max_upload_mb << 20
    options = upload.options(max_bytes)
    try:
        with job.running(), unpacked(upload.recordings, data, max_bytes) as paths:
            yield open_recordings(paths, options)
    except InputError as error:
        raise type(error)(for_uploader(str(error), data, Upload.model_fields)) from error


def _reworded(hub: Hub, warnings: Sequence[Advice]) -> tuple[Advice, ...]:
    data = hub.settings.data
    return tuple(replace(each, message=for_uploader(each.message, data, Upload.model_fields)) for each in warnings)


def _collected(hub: Hub, collecting: Collecting) -> list[Sample]:
    if samples := hub.enrolments.samples(collecting):
        return samples
    raise ConflictError("no good view has been collected yet")


def _preview(hub: Hub, name: str, samples: Sequence[Sample], skipped: Sequence[Advice] = ()) -> Review:
    embedded = [embed_sample(hub.bundle, sample.patches) for sample in samples]
    with hub.database.read() as connection:
        person = find_person(connection, name)
    picked = [
        Picked(
            picture=f"data:image/png;base64,{b64encode(draw_views(sample.patches)).decode()}",
            frames=len(sample.patches),
            source=sample.source or sample.sensor,
        )
        for sample in samples
    ]
    warnings = [*skipped, *review_samples(hub.database, hub.bundle, name, samples, embedded)]
    return Review(person_id=person.person_id if person else None, samples=picked, warnings=warnings)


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
