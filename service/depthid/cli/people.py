"""`depthid people`, `samples` and `forget`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from depthid.cli.operating import (
    NameArgument,
    YesOption,
    confirm,
    existing_database,
    goes_on,
    new_file,
    opened,
    show,
    show_table,
)
from depthid.cli.options import ConfigOption, DataOption, JsonOption, ModelOption

SampleArgument = Annotated[int, typer.Argument(metavar="SAMPLE", min=0, max=2**53, help="Its id.")]

people = typer.Typer()
samples = typer.Typer(help="List, look at, move and remove samples.", no_args_is_help=True)


@people.callback(invoke_without_command=True)
def list_people(
    context: typer.Context, data: DataOption = None, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """List people and their last sightings; rename or export one."""
    if goes_on(context, config, data):
        return
    from depthid.history.whereabouts import describe_people, recorded_whereabouts
    from depthid.store.people import list_people as stored_people

    with opened(config, data) as database:
        whereabouts = recorded_whereabouts(database)
        with database.read() as connection:
            listed = describe_people(connection, stored_people(connection), whereabouts)
    if as_json or not listed:
        show(listed, "", as_json, "Nobody is enrolled.")
        return
    rows = []
    for person in listed:
        seen = person.last_seen
        where = ("now" if person.present else seen.time, seen.sensor, seen.zone) if seen else (None, None, None)
        rows.append((person.name, person.samples, *where))
    show_table(("name", "samples", "last seen", "sensor", "zone"), rows)


@people.command()
def rename(
    name: NameArgument,
    new_name: Annotated[str, typer.Argument(metavar="NEW_NAME")],
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Rename a person, in their history too."""
    from depthid.people import editing
    from depthid.store.audit import LOCAL

    with opened(config, data) as database:
        person = editing.rename(database, LOCAL, editing.id_of(database, name), new_name)
    typer.echo(f"Renamed to {person.name}.")


@people.command()
def export(
    name: NameArgument,
    file: Annotated[Path, typer.Argument(metavar="FILE.zip")],
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Write all that is kept of one person to a new archive."""
    from depthid.people.editing import id_of
    from depthid.people.export import export_person
    from depthid.store.audit import LOCAL

    with opened(config, data) as database, new_file(file) as archive:
        export_person(database, LOCAL, id_of(database, name), archive)
    typer.echo(f"Wrote {file}. It holds biometric data.")


@samples.command("list")
def list_samples(
    name: NameArgument, data: DataOption = None, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """List a person's samples."""
    from depthid.bundle.model import Bundle
    from depthid.config import load_settings
    from depthid.people.editing import id_of
    from depthid.people.gallery import unlike_samples
    from depthid.schemas.people import Sample
    from depthid.store.samples import list_samples as stored_samples

    settings = load_settings(config, {"data": data})
    with existing_database(settings) as database, database.read() as connection:
        person_id = id_of(database, name)
        unlike = unlike_samples(connection, Bundle(settings.model), person_id)
        listed = [Sample.of(sample, sample.sample_id in unlike) for sample in stored_samples(connection, person_id)]
    columns = "sample_id recorded_at sensor frames learnt unlike"
    show(listed, columns, as_json, "They have no samples, so they cannot be named.")


@samples.command()
def picture(
    sample: SampleArgument,
    file: Annotated[Path, typer.Argument(metavar="FILE.png")],
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Draw some views of a sample."""
    from depthid.people.pictures import sample_picture

    with opened(config, data) as database, new_file(file) as image:
        image.write(sample_picture(database, sample))
    typer.echo(f"Wrote {file}.")


@samples.command()
def move(sample: SampleArgument, name: NameArgument, data: DataOption = None, config: ConfigOption = None) -> None:
    """Give a sample to the person whom it really shows."""
    from depthid.people.editing import id_of, move_sample
    from depthid.store.audit import LOCAL

    with opened(config, data) as database:
        move_sample(database, LOCAL, sample, id_of(database, name))
    typer.echo(f"Moved sample {sample}.")


@samples.command()
def remove(sample: SampleArgument, data: DataOption = None, config: ConfigOption = None) -> None:
    """Remove a sample."""
    from depthid.people.editing import remove_sample
    from depthid.store.audit import LOCAL

    with opened(config, data) as database:
        remove_sample(database, LOCAL, sample)
    typer.echo(f"Removed sample {sample}.")


def forget(
    name: NameArgument,
    yes: YesOption = False,
    data: DataOption = None,
    redis: Annotated[
        str | None, typer.Option(metavar="URL", help="Default: the one that the service last used.")
    ] = None,
    model: ModelOption = None,
    config: ConfigOption = None,
) -> None:
    """Erase a person's samples, templates and history, everywhere."""
    from depthid.backups.shelf import erase_from_backups
    from depthid.config import load_settings
    from depthid.domain.errors import UnfinishedError
    from depthid.mqtt.erasing import erase_from_broker
    from depthid.people.erasure import erasing, unserved
    from depthid.store.audit import LOCAL

    settings = load_settings(config, {"data": data, "redis.url": redis, "model": model})
    with existing_database(settings) as database:
        person = unserved.whom_to_forget(database, name)
        if person:
            confirm(f"Erase {person.name}, with their samples and history?", yes)
            erasing.begin(database, LOCAL, person.person_id)
        for warning in erasing.model_warnings(name, unserved.models_in_use(database, settings)):
            typer.echo(f"Warning: {warning}", err=True)
        try:
            elsewhere = partial(erase_from_broker, database, settings), partial(erase_from_backups, database)
            unserved.finish_erasures(database, settings, *elsewhere)
        except UnfinishedError as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(1) from error
    typer.echo(f"Erased {person.name}." if person else "Nobody has this name now. Finished an interrupted erasure.")
    typer.echo(erasing.NOT_COVERED)
