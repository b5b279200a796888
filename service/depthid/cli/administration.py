"""`depthid tokens`, `backup` and `restore`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from depthid.cli.operating import NameArgument, YesOption, confirm, goes_on, opened, require_database, show
from depthid.cli.options import ConfigOption, DataOption, JsonOption
from depthid.domain.errors import InputError

FileArgument = Annotated[Path, typer.Argument(metavar="FILE")]

tokens = typer.Typer()


@tokens.callback(invoke_without_command=True)
def list_tokens(
    context: typer.Context, data: DataOption = None, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """List access tokens; create or revoke one."""
    if goes_on(context, config, data):
        return
    from depthid.schemas.access import Token
    from depthid.store.tokens import list_tokens as stored_tokens

    with opened(config, data) as database, database.read() as connection:
        listed = [Token.of(token) for token in stored_tokens(connection)]
    show(listed, "name role created_at expires_at hidden_sensors", as_json, "No token is stored.")


@tokens.command()
def create(
    name: NameArgument,
    role: Annotated[Literal["admin", "staff", "read", "metrics"], typer.Option(help="What it may do.")] = "read",
    expires_in_days: Annotated[float | None, typer.Option(metavar="N", help="Default: it never expires.")] = None,
    hide_sensor: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Keep it from this sensor's pictures. Can be repeated.")
    ] = None,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Print a new token. It cannot be shown again."""
    from depthid.access.tokens import create_token
    from depthid.store.audit import LOCAL
    from depthid.store.tokens import Role

    with opened(config, data) as database:
        typer.echo(create_token(database, LOCAL, name, Role(role), expires_in_days, hide_sensor or ())[1])


@tokens.command()
def revoke(name: NameArgument, data: DataOption = None, config: ConfigOption = None) -> None:
    """Revoke a token, with its browser sessions and open streams."""
    from depthid.access.tokens import revoke_token
    from depthid.store.audit import LOCAL

    with opened(config, data) as database:
        revoke_token(database, LOCAL, name)
    typer.echo(f"Revoked {name}.")


def backup(file: FileArgument, data: DataOption = None, config: ConfigOption = None) -> None:
    """Copy the database to a new file, even while serving."""
    from depthid.backups.making import back_up
    from depthid.config import load_settings
    from depthid.store.audit import LOCAL

    if file.exists():
        raise InputError(f"{file}: exists already; name a new file")
    settings = load_settings(config, {"data": data})
    require_database(settings)
    for warning in back_up(settings.data, LOCAL, file):
        typer.echo(f"Warning: {warning}", err=True)
    typer.echo(f"Wrote {file}. It holds biometric data, and `depthid forget` does not reach it.")


def restore(file: FileArgument, yes: YesOption = False, data: DataOption = None, config: ConfigOption = None) -> None:
    """Put a backup back, even while serving. It replaces people, zones, rules and history."""
    from depthid.backups.restoring import prepare_restore
    from depthid.config import load_settings
    from depthid.store.audit import LOCAL

    settings = load_settings(config, {"data": data})
    with prepare_restore(settings.data, file) as prepared:
        if lost := ", ".join(person.name for person in prepared.people_lost()):
            typer.echo(f"Warning: the backup lacks these people, so restoring it erases them: {lost}", err=True)
            typer.echo("Newer scheduled backups keep them, unless you `depthid forget` them first.", err=True)
        if lost := ", ".join(prepared.rules_lost()):
            typer.echo(f"Warning: these rules will raise no more alerts: {lost}", err=True)
        if lost := ", ".join(map(str, prepared.samples_damaged())):
            typer.echo(f"Warning: these samples are damaged in the backup: {lost}", err=True)
        confirm(f"Replace the people, zones, rules and history in {settings.data}?", yes)
        restored = prepared.run(LOCAL)
    typer.echo(f"Restored {file}.")
    if restored.tokens_brought:
        typer.echo(f"These tokens work again: {', '.join(restored.tokens_brought)}.")
    if restored.tokens_left:
        left = ", ".join(restored.tokens_left)
        typer.echo(f"Warning: this folder keeps its own tokens, so these do not work: {left}", err=True)
    for person in restored.revived:
        typer.echo(f"Warning: {person.name} had been erased and is back; `depthid forget` erases them again.", err=True)
