"""`depthid profiles`."""

from datetime import date
from typing import Annotated

import typer

from depthid.cli.operating import NameArgument, goes_on, opened, show
from depthid.cli.options import ConfigOption, DataOption, JsonOption
from depthid.domain.errors import InputError

COLUMNS = "person group consent_date note"

profiles = typer.Typer()


@profiles.callback(invoke_without_command=True)
def list_profiles(
    context: typer.Context, data: DataOption = None, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """List or set people's groups, notes and dates of consent."""
    if goes_on(context, config, data):
        return
    from depthid.people.profiles import describe_profiles

    with opened(config, data) as database, database.read() as connection:
        show(list(describe_profiles(connection).values()), COLUMNS, as_json, "Nobody is enrolled.")


@profiles.command("set")
def set_profile(
    name: NameArgument,
    group: Annotated[str | None, typer.Option("--group", metavar="NAME", help="Such as residents or staff.")] = None,
    note: Annotated[str | None, typer.Option("--note", metavar="TEXT", help="Read tokens do not see it.")] = None,
    consent: Annotated[str | None, typer.Option("--consent", metavar="DATE", help="Such as 2026-03-01.")] = None,
    data: DataOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Change a person's group, note or date of consent. An empty value clears it."""
    from pydantic import ValidationError

    from depthid.people.editing import id_of
    from depthid.people.profiles import change_profile
    from depthid.schemas.profiles import ProfileChange
    from depthid.store.audit import LOCAL

    try:
        day = consent and consent.strip() and date.fromisoformat(consent.strip())
    except ValueError:
        raise InputError(f"{consent!r} is not a date; write 2026-03-01") from None
    given = {
        field: value
        for field, value in {"group": group, "note": note, "consent_date": day}.items()
        if value is not None
    }
    try:
        change = ProfileChange.model_validate(given)
    except ValidationError as error:
        raise InputError(f"--{error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}") from None
    with opened(config, data) as database:
        show([change_profile(database, LOCAL, id_of(database, name), change)], COLUMNS, as_json, "")
