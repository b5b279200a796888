"""`depthid enroll`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from depthid.cli.options import ConfigOption, DataOption, JsonOption, ModelOption, ThreadsOption, with_recording_options
from depthid.cli.progress import show_progress
from depthid.sources.options import RecordingOptions

if TYPE_CHECKING:
    from depthid.people.enrolment.enrolling import Enrolment


@with_recording_options
def enroll(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A new name, or an enrolled one to add samples to.")],
    recordings: Annotated[
        list[Path], typer.Argument(metavar="RECORDING...", help="Of this person alone. Each gives one sample.")
    ],
    options: RecordingOptions,
    tracks: Annotated[
        list[int] | None,
        typer.Option("--track", metavar="N", help="Whom to enrol among several, by `identify`'s number. Repeatable."),
    ] = None,
    data: DataOption = None,
    model: ModelOption = None,
    threads: ThreadsOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Enrol a person from recordings, or add samples of them."""
    from depthid.bundle.model import Bundle
    from depthid.config import load_settings
    from depthid.people.enrolment.recordings import enrol_recordings
    from depthid.sources.recordings.recording import open_recording

    settings = load_settings(config, {"data": data, "model": model, "threads": threads})
    bundle = Bundle(settings.model, provider=settings.provider, threads=settings.threads)
    opened = [open_recording(path, options) for path in recordings]
    for assumption in {recording.assumption for recording in opened} - {None}:
        typer.echo(f"Note: {assumption}", err=True)
    enrolment = enrol_recordings(settings.data, bundle, name, opened, tracks or (), show_progress)
    if as_json:
        person = {"person": enrolment.person.name, "person_id": enrolment.person.person_id}
        typer.echo(json.dumps(asdict(enrolment) | person))
        return
    typer.echo(_describe(enrolment))
    for warning in enrolment.warnings:
        typer.echo(f"Warning: {warning.message}", err=True)


def _describe(enrolment: "Enrolment") -> str:
    name, count = enrolment.person.name, len(enrolment.sample_ids)
    if not count:
        return f"{name} is already enrolled with these samples; nothing was added."
    samples = f"{count} sample{'s' * (count != 1)} ({enrolment.frames} good views)"
    outcome = (
        f"Enrolled {name} with {samples}."
        if enrolment.created
        else f"Added {samples} to {name}, who was already enrolled."
    )
    return outcome + (f" Left out {enrolment.duplicates} that they already had." if enrolment.duplicates else "")
