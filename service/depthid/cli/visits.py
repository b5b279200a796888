"""`depthid visits`."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from depthid.cli.operating import opened, show, show_table
from depthid.cli.options import ConfigOption, DataOption, JsonOption
from depthid.cli.times import TimeOption, parse_time, spoken
from depthid.domain.errors import InputError

if TYPE_CHECKING:
    from depthid import schemas

DEFAULT_LIMIT = 50
MAX_BLIND_LINES = 10

PersonOption = Annotated[str | None, typer.Option("--person", metavar="NAME", help="Only about this person.")]
ZoneOption = Annotated[str | None, typer.Option("--zone", metavar="NAME", help="Only in this zone, even if removed.")]
LimitOption = Annotated[int | None, typer.Option(metavar="N", min=1, max=100_000, help="How many. Default: 50.")]


def visits(
    person: PersonOption = None,
    strangers: Annotated[bool, typer.Option("--strangers", help="Only people who are not enrolled.")] = False,
    room: Annotated[str | None, typer.Option("--room", metavar="NAME", help="Only in this room.")] = None,
    sensor: Annotated[str | None, typer.Option("--sensor", metavar="SENSOR", help="Only before this sensor.")] = None,
    zone: ZoneOption = None,
    since: TimeOption = None,
    until: TimeOption = None,
    limit: LimitOption = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print every matching visit as CSV. This is audited.")] = False,
    data: DataOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show who was where and for how long, newest first."""
    from depthid.domain.identity import State
    from depthid.history.export import export_visits
    from depthid.history.visits import find_visits
    from depthid.people.editing import id_of
    from depthid.places.searches import visit_search
    from depthid.places.zones import zone_id_of
    from depthid.store.audit import LOCAL
    from depthid.store.claim import is_served
    from depthid.store.times import Window

    if as_csv and (as_json or limit):
        raise InputError("--csv goes with neither --json nor --limit")
    if strangers and person is not None:
        raise InputError("give either --person or --strangers")
    with opened(config, data) as database, database.read() as connection:
        search = visit_search(
            connection,
            Window(parse_time(since), parse_time(until)),
            person_id=None if person is None else id_of(database, person),
            state=State.UNKNOWN if strangers else None,
            room=room,
            sensor=sensor,
            zone_id=None if zone is None else zone_id_of(database, zone, or_removed=True),
        )
        if as_csv:
            connection.rollback()  # a slow reader must not hold a snapshot of the database open
            sys.stdout.buffer.writelines(export_visits(database, LOCAL, search))
            return
        found = find_visits(connection, search, limit or DEFAULT_LIMIT, is_serving=is_served(database.path.parent))
    if as_json or not found.visits:
        show(found.visits, "", as_json, "No visit was seen.")
    else:
        _show_visits(found)
    show_blind(found.blind, is_aside=as_json)


def show_blind(blind: Sequence["schemas.Blind"], is_aside: bool) -> None:
    """`is_aside` keeps it apart from what a program reads."""
    for each in blind[:MAX_BLIND_LINES]:
        until = f"{each.ended.astimezone():%Y-%m-%d %H:%M:%S}" if each.ended else "now"
        span = f"from {each.began.astimezone():%Y-%m-%d %H:%M:%S} until {until}"
        typer.echo(f"Not known: {each.room or 'everywhere'}, {span} ({each.reason.replace('_', ' ')}).", err=is_aside)
    if len(blind) > MAX_BLIND_LINES:
        typer.echo(f"Not known at {len(blind) - MAX_BLIND_LINES} earlier times; --csv lists them.", err=is_aside)


def _show_visits(found: "schemas.Visits") -> None:
    rows = (
        (
            visit.person or ("(stranger)" if visit.state == "unknown" else "(not judged)"),
            *(visit.began, visit.ended or "not yet", spoken(visit.seconds)),
            *(spoken(visit.blind_seconds) if visit.blind_seconds else None, _places(visit) or None, visit.visit_id),
        )
        for visit in found.visits
    )
    show_table(("who", "began", "ended", "length", "blind", "where", "visit"), rows)
    totals = found.totals
    shown = f" The newest {len(found.visits)} are shown." if found.next_cursor else ""
    count = "1 visit" if totals.visits == 1 else f"{totals.visits} visits"
    typer.echo(f"\n{count}, {spoken(totals.seconds)} in the time asked about: {_places(totals) or 'nowhere'}.{shown}")


def _places(times: "schemas.Visit | schemas.Totals") -> str:
    rooms = [f"{each.room} {spoken(each.seconds)}" for each in times.rooms]
    return ", ".join([*rooms, *(f"zone {each.zone} {spoken(each.seconds)}" for each in times.zones)])
