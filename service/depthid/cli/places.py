"""`depthid sensors`, `zones` and `occupancy`."""

import json
from typing import Annotated

import typer

from depthid.cli.operating import NameArgument, goes_on, opened, parse_polygon, show, show_table
from depthid.cli.options import ConfigOption, DataOption, JsonOption
from depthid.domain.errors import InputError

SensorArgument = Annotated[str, typer.Argument(metavar="SENSOR")]

sensors = typer.Typer()
zones = typer.Typer()


def occupancy(data: DataOption = None, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Say who is on the site and in each zone now."""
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
    for place, there in (("everywhere", site), *((zone.zone, zone) for zone in site.zones)):
        names = ", ".join(each.person for each in there.people) or None
        rows.append((place, "not known" if there.count is None else there.count, there.unknown, there.pending, names))
    show_table(("where", "count", "unknown", "pending", "people"), rows)


@sensors.callback(invoke_without_command=True)
def list_sensors(
    context: typer.Context, data: DataOption = None, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """List sensors; pause one, mask its view, or remove it."""
    if goes_on(context, config, data):
        return
    from depthid.places.sensors import describe_sensors

    with opened(config, data) as database:
        show(describe_sensors(database), "name status paused needs_review", as_json, "No sensor has reported yet.")


@sensors.command()
def pause(sensor: SensorArgument, data: DataOption = None, config: ConfigOption = None) -> None:
    """Stop a sensor from seeing anyone until it is resumed."""
    from depthid.places.sensors import edit_sensor
    from depthid.store.audit import LOCAL

    with opened(config, data) as database:
        edit_sensor(database, LOCAL, sensor, paused=True)
    typer.echo(f"Paused {sensor}.")


@sensors.command()
def resume(sensor: SensorArgument, data: DataOption = None, config: ConfigOption = None) -> None:
    """End a pause."""
    from depthid.places.sensors import edit_sensor
    from depthid.store.audit import LOCAL

    with opened(config, data) as database:
        edit_sensor(database, LOCAL, sensor, paused=False)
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
    from depthid.places.sensors import edit_sensor
    from depthid.store.audit import LOCAL

    if clear == bool(regions):
        raise InputError("give either the regions' corners or --clear")
    ignored = tuple(map(parse_polygon, regions or ()))
    with opened(config, data) as database:
        edit_sensor(database, LOCAL, sensor, ignored=ignored)
    typer.echo(f"Regions that {sensor} ignores: {len(ignored)}.")


@sensors.command()
def reviewed(sensor: SensorArgument, data: DataOption = None, config: ConfigOption = None) -> None:
    """Say that a knocked sensor's zones and ignored regions are in place."""
    from depthid.places.sensors import edit_sensor
    from depthid.store.audit import LOCAL

    with opened(config, data) as database:
        edit_sensor(database, LOCAL, sensor, reviewed=True)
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
    context: typer.Context, data: DataOption = None, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """List zones; draw or remove one."""
    if goes_on(context, config, data):
        return
    from depthid.places.zones import describe_zones

    with opened(config, data) as database, database.read() as connection:
        listed = list(describe_zones(connection).values())
    show(listed, "name sensor needs_review polygon_xy_m", as_json, "There are no zones.")


@zones.command()
def draw(
    name: NameArgument,
    sensor: Annotated[str, typer.Option("--sensor", metavar="SENSOR", help="Whose floor it is on.")],
    corners: Annotated[
        str, typer.Option("--corners", metavar="CORNERS", help='Metres right of and ahead of it: "-1,2 1,2 1,3 -1,3".')
    ],
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Add a zone, or draw the one of this name again."""
    from depthid.places.zones import save_zone
    from depthid.store.audit import LOCAL
    from depthid.store.zones import find_zone

    with opened(config, data) as database:
        with database.read() as connection:
            earlier = find_zone(connection, name)
        zone = save_zone(database, LOCAL, earlier.zone_id if earlier else None, sensor, name, parse_polygon(corners))
    typer.echo(f"{'Redrew' if earlier else 'Added'} {zone.name}.")


@zones.command("remove")
def remove_zone(name: NameArgument, data: DataOption = None, config: ConfigOption = None) -> None:
    """Remove a zone. Its history stays."""
    from depthid.places import zones as jobs
    from depthid.store.audit import LOCAL

    with opened(config, data) as database:
        jobs.remove_zone(database, LOCAL, jobs.zone_id_of(database, name))
    typer.echo("Removed the zone.")
