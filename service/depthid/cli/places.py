"""`depthid sensors`, `zones` and `occupancy`."""

import json
from typing import Annotated

import typer

from depthid.cli.operating import NameArgument, goes_on, opened, parse_polygon, show, show_table
from depthid.cli.options import ConfigOption, DataOption, JsonOption
from depthid.cli.plan import SensorArgument, change_sensor, laying_out, place, room
from depthid.cli.times import spoken
from depthid.domain.errors import InputError

sensors = typer.Typer()
zones = typer.Typer()


def occupancy(data: DataOption = None, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Say who is on the site and in each zone and room now."""
    from depthid.history.whereabouts import recorded_whereabouts
    from depthid.store.claim import is_served

    with opened(config, data) as database:
        if not is_served(database.path.parent):
            raise InputError(f"{database.path.parent}: no service is running on this data folder")
        site = recorded_whereabouts(database).occupancy
    if as_json:
        typer.echo(json.dumps(site.model_dump(mode="json")))
        return
    rows = []
    places = [*((zone.zone, zone) for zone in site.zones), *((f"room {each.room}", each) for each in site.rooms)]
    for where, there in (("everywhere", site), *places):
        names = ", ".join(each.person for each in there.people) or None
        rows.append((where, "not known" if there.count is None else there.count, there.unknown, there.pending, names))
    show_table(("where", "count", "unknown", "pending", "people"), rows)


@sensors.callback(invoke_without_command=True)
def list_sensors(
    context: typer.Context, data: DataOption = None, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """List sensors; pause, place, mask or remove one."""
    if goes_on(context, config, data):
        return
    from depthid.places.sensors import describe_sensors

    with opened(config, data) as database:
        listed = describe_sensors(database)
    show(listed, "name status paused needs_review room paused_until", as_json, "No sensor has reported yet.")
    for sensor in listed:
        for warning in sensor.warnings:
            typer.echo(f"Warning: {sensor.name}: {warning.message}", err=True)


@sensors.command()
def pause(
    sensor: SensorArgument,
    minutes: Annotated[float | None, typer.Option(metavar="N", help="Resume by itself after this long.")] = None,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Stop a sensor from seeing anyone until it is resumed."""
    change_sensor(opened(config, data), sensor, paused=True, pause_minutes=minutes)
    typer.echo(f"Paused {sensor}" + ("." if minutes is None else f" for {spoken(60 * minutes)}."))


@sensors.command()
def resume(sensor: SensorArgument, data: DataOption = None, config: ConfigOption = None) -> None:
    """End a pause."""
    change_sensor(opened(config, data), sensor, paused=False)
    typer.echo(f"Resumed {sensor}.")


@sensors.command()
def ignore(
    sensor: SensorArgument,
    regions: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CORNERS]...", help='In fractions of the frame, such as "0,0 0.2,0 0.2,1 0,1".'),
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Ignore nothing.")] = False,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Replace the regions that a sensor ignores, such as a mirror."""
    if clear == bool(regions):
        raise InputError("give either the regions' corners or --clear")
    ignored = tuple(map(parse_polygon, regions or ()))
    change_sensor(opened(config, data), sensor, ignored=ignored)
    typer.echo(f"Regions that {sensor} ignores: {len(ignored)}.")


sensors.command()(place)
sensors.command()(room)


@sensors.command()
def reviewed(sensor: SensorArgument, data: DataOption = None, config: ConfigOption = None) -> None:
    """Say that a knocked sensor's placement, zones and ignored regions are right."""
    change_sensor(opened(config, data), sensor, reviewed=True)
    typer.echo(f"{sensor} needs no review.")


@sensors.command("remove")
def remove_sensor(sensor: SensorArgument, data: DataOption = None, config: ConfigOption = None) -> None:
    """Stop expecting a sensor that is down for good, and remove its zones."""
    from depthid.history.whereabouts import recorded_whereabouts
    from depthid.places import sensors as jobs
    from depthid.store.audit import LOCAL

    with opened(config, data) as database:
        jobs.remove_sensor(database, LOCAL, sensor, recorded_whereabouts(database).statuses.get(sensor))
    typer.echo(f"Removed {sensor}.")


@zones.callback(invoke_without_command=True)
def list_zones(
    context: typer.Context,
    removed: Annotated[bool, typer.Option("--removed", help="List removed ones too.")] = False,
    data: DataOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List zones; draw or remove one."""
    if goes_on(context, config, data):
        return
    from depthid.places.zones import describe_zones

    with opened(config, data) as database, database.read() as connection:
        listed = list(describe_zones(connection, removed).values())
    show(listed, "name sensor needs_review polygon_xy_m" + " removed" * removed, as_json, "There are no zones.")


@zones.command()
def draw(
    name: NameArgument,
    corners: Annotated[str, typer.Option("--corners", metavar="CORNERS", help='In metres: "-1,2 1,2 1,3 -1,3".')],
    sensor: Annotated[
        str | None,
        typer.Option("--sensor", metavar="SENSOR", help="Right of and ahead of this one. Left out: on the plan."),
    ] = None,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Add a zone, or draw the one of this name again. This works before the first start too."""
    from depthid.places.zones import save_zone
    from depthid.store.audit import LOCAL
    from depthid.store.sensors import read_sensors
    from depthid.store.zones import find_zone

    polygon_xy_m = parse_polygon(corners)
    with laying_out(config, data, *filter(None, [sensor])) as database:
        with database.read() as connection:
            earlier, is_placed = (
                find_zone(connection, name),
                any(each.placement for each in read_sensors(connection).values()),
            )
        zone = save_zone(database, LOCAL, earlier.zone_id if earlier else None, sensor, name, polygon_xy_m)
    if sensor is None and not is_placed:
        typer.echo("Warning: no sensor sees the plan yet; use `depthid sensors place`, or give --sensor.", err=True)
    typer.echo(f"{'Redrew' if earlier else 'Added'} {zone.name}{'' if sensor else ' on the plan'}.")


@zones.command("remove")
def remove_zone(name: NameArgument, data: DataOption = None, config: ConfigOption = None) -> None:
    """Remove a zone. Its history stays."""
    from depthid.places import zones as jobs
    from depthid.store.audit import LOCAL

    with opened(config, data) as database:
        jobs.remove_zone(database, LOCAL, jobs.zone_id_of(database, name))
    typer.echo("Removed the zone.")
