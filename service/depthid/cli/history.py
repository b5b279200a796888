"""`depthid history`, `correct` and `audit`."""

import sys
from dataclasses import replace
from typing import Annotated

import typer

from depthid.cli.operating import opened, show
from depthid.cli.options import ConfigOption, DataOption, JsonOption
from depthid.cli.times import TimeOption, parse_time
from depthid.cli.visits import DEFAULT_LIMIT, LimitOption, PersonOption, ZoneOption, show_blind
from depthid.domain.errors import InputError
from depthid.domain.events import EventType


def history(
    person: PersonOption = None,
    sensor: Annotated[str | None, typer.Option("--sensor", metavar="SENSOR", help="Only from this sensor.")] = None,
    zone: ZoneOption = None,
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
    from depthid.history.blind import blind_for_events
    from depthid.history.export import export_history
    from depthid.people.editing import id_of
    from depthid.places.zones import zone_id_of
    from depthid.schemas.history import Event
    from depthid.store.audit import LOCAL
    from depthid.store.claim import is_served
    from depthid.store.history import Search, search_events

    if as_csv and (as_json or limit):
        raise InputError("--csv goes with neither --json nor --limit")
    with opened(config, data) as database:
        person_id = None if person is None else id_of(database, person)
        zone_id = None if zone is None else zone_id_of(database, zone, or_removed=True)
        search = Search(person_id, sensor, zone_id, frozenset(types or ()), parse_time(since), parse_time(until))
        if as_csv:
            sys.stdout.buffer.writelines(export_history(database, LOCAL, search))
            return
        with database.read() as connection:
            found = [Event.of(each) for each in search_events(connection, search, limit or DEFAULT_LIMIT)]
            if len(found) == (limit or DEFAULT_LIMIT):
                search = replace(search, since_s=found[-1].time.timestamp())
            blind = blind_for_events(connection, search, is_served(database.path.parent))
    show(found, "time type person sensor track zone reason mistaken", as_json, "No event matches.")
    show_blind(blind, is_aside=as_json)


def correct(
    sensor: Annotated[str | None, typer.Argument(metavar="SENSOR")] = None,
    track: Annotated[
        int | None, typer.Argument(metavar="TRACK", min=0, max=2**53, help="As `depthid history` shows it.")
    ] = None,
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Who it really is. Left out: not who it was taken for.")
    ] = None,
    visit: Annotated[
        int | None, typer.Option(metavar="ID", min=0, max=2**53, help="From `depthid visits`, for SENSOR and TRACK.")
    ] = None,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Say that a track or a visit is someone else."""
    from depthid.history import corrections
    from depthid.people.editing import id_of
    from depthid.store.audit import LOCAL

    with opened(config, data) as database:
        if visit is not None and track is None:
            name = sensor  # it is then the only argument
            corrections.correct_visit(database, LOCAL, visit, None if name is None else id_of(database, name))
        elif visit is None and sensor is not None and track is not None:
            corrections.correct(database, LOCAL, sensor, track, None if name is None else id_of(database, name))
        else:
            raise InputError("give either SENSOR TRACK [NAME], or --visit ID [NAME]")
    typer.echo(f"Corrected track {track}." if visit is None else f"Corrected visit {visit}.")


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
