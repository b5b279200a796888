"""`depthid history`, `correct` and `audit`."""

import re
import sys
import time
from datetime import datetime
from typing import Annotated

import typer

from depthid.cli.operating import opened, show
from depthid.cli.options import ConfigOption, DataOption, JsonOption
from depthid.domain.errors import InputError
from depthid.domain.events import EventType

UNITS_S = {"m": 60, "h": 3600, "d": 86_400}
DEFAULT_LIMIT = 50

PersonOption = Annotated[str | None, typer.Option("--person", metavar="NAME", help="Only about this person.")]
LimitOption = Annotated[int | None, typer.Option(metavar="N", min=1, max=100_000, help="How many. Default: 50.")]
TimeOption = Annotated[
    str | None, typer.Option(metavar="TIME", help="2026-03-01, 2026-03-01T14:30 (local time), or 30m, 12h or 7d ago.")
]


def history(
    person: PersonOption = None,
    sensor: Annotated[str | None, typer.Option("--sensor", metavar="SENSOR", help="Only from this sensor.")] = None,
    zone: Annotated[str | None, typer.Option("--zone", metavar="NAME", help="Only in this zone.")] = None,
    types: Annotated[
        list[EventType] | None, typer.Option("--type", metavar="TYPE", help="Such as person.arrived. Repeatable.")
    ] = None,
    since: TimeOption = None,
    until: TimeOption = None,
    limit: LimitOption = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print every matching event as CSV. This is audited.")] = False,
    data: DataOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show past events, newest first."""
    from depthid.history.export import export_history
    from depthid.people.editing import id_of
    from depthid.places.zones import zone_id_of
    from depthid.schemas.history import Event
    from depthid.store.audit import LOCAL
    from depthid.store.history import Search, search_events

    if as_csv and (as_json or limit):
        raise InputError("--csv goes with neither --json nor --limit")
    with opened(config, data) as database:
        person_id = None if person is None else id_of(database, person)
        zone_id = None if zone is None else zone_id_of(database, zone)
        search = Search(person_id, sensor, zone_id, frozenset(types or ()), _parse_time(since), _parse_time(until))
        if as_csv:
            sys.stdout.buffer.writelines(export_history(database, LOCAL, search))
            return
        with database.read() as connection:
            found = [Event.of(each) for each in search_events(connection, search, limit or DEFAULT_LIMIT)]
    show(found, "time type person sensor track zone reason mistaken", as_json, "No event matches.")


def correct(
    sensor: Annotated[str, typer.Argument(metavar="SENSOR")],
    track: Annotated[int, typer.Argument(metavar="TRACK", min=0, max=2**53, help="As `depthid history` shows it.")],
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Who it really is. Left out: not who it was taken for.")
    ] = None,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Say that a track, live or past, is someone else."""
    from depthid.history import corrections
    from depthid.people.editing import id_of
    from depthid.store.audit import LOCAL

    with opened(config, data) as database:
        corrections.correct(database, LOCAL, sensor, track, None if name is None else id_of(database, name))
    typer.echo(f"Corrected track {track}.")


def audit(
    person: PersonOption = None,
    limit: LimitOption = None,
    data: DataOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show who changed or exported what, newest first."""
    from depthid.people.editing import id_of
    from depthid.schemas.history import AuditEntry
    from depthid.store.audit import read_audit

    with opened(config, data) as database, database.read() as connection:
        person_id = None if person is None else id_of(database, person)
        entries = [AuditEntry.of(each) for each in read_audit(connection, limit or DEFAULT_LIMIT, None, person_id)]
    show(entries, "time actor action person person_id detail", as_json, "The audit trail is empty.")


def _parse_time(text: str | None) -> float | None:
    if text is None:
        return None
    if ago := re.fullmatch(r"([0-9]{1,6}) ?([mhd])", text.strip()):
        return time.time() - int(ago[1]) * UNITS_S[ago[2]]
    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OverflowError):
        raise InputError(f"{text!r} is not a time; write 2026-03-01, 2026-03-01T14:30, 30m, 12h or 7d") from None
