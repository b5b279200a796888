"""`depthid plan`, and the parts of `depthid sensors` that lay the site out."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from depthid.cli.operating import goes_on, opened, parse_polygon, show_table
from depthid.cli.options import ConfigOption, DataOption
from depthid.domain.errors import InputError

if TYPE_CHECKING:
    from depthid.store.database import Database

SensorArgument = Annotated[str, typer.Argument(metavar="SENSOR")]

plan = typer.Typer()


@contextmanager
def laying_out(config: Path | None, data: Path | None, *sensors: str) -> Iterator["Database"]:
    """The database, which is made if the service has never run. Until it has, any sensor's name is taken on trust."""
    from depthid.config import load_settings
    from depthid.places.sensors import expect_sensor
    from depthid.store.database import Database
    from depthid.store.events import recorded_through_s

    settings = load_settings(config, {"data": data})
    if not Database.exists(settings.data):
        typer.echo(f"Making a new database in {settings.data}.", err=True)
    with Database(settings.data) as database:
        with database.read() as connection:
            is_unused = recorded_through_s(connection) is None
        for name in sensors:
            is_trusted = name in settings.sensors or (is_unused and not settings.sensors)
            if is_trusted and expect_sensor(database, name):
                typer.echo(f"{name} has not reported yet. If it is misspelt: depthid sensors remove {name}", err=True)
        yield database


def change_sensor(opening: AbstractContextManager["Database"], sensor: str, **changes: Any) -> None:
    from depthid.places.sensors import SensorEdit, edit_sensor
    from depthid.store.audit import LOCAL

    with opening as database:
        edit_sensor(database, LOCAL, sensor, SensorEdit(**changes))


def parse_point(text: str) -> tuple[float, float]:
    try:
        (point,) = parse_polygon(text)
    except (InputError, ValueError):
        raise InputError(f'a place is x,y in metres, such as "1.5,3", not {text!r}') from None
    return point


def place(
    sensor: SensorArgument,
    at: Annotated[str | None, typer.Option(metavar="X,Y", help="Metres on the plan.")] = None,
    heading: Annotated[
        float | None, typer.Option(metavar="DEGREES", help="Anticlockwise: 0 looks up the plan, and 90 to its left.")
    ] = None,
    beside: Annotated[
        str | None,
        typer.Option(metavar="SENSOR", help="The two are on this sensor's floor, as `depthid align` prints."),
    ] = None,
    off: Annotated[bool, typer.Option("--off", help="Take it off the plan.")] = False,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Put a sensor on the plan. This works before the first start too."""
    from depthid.domain.plan import Placement
    from depthid.places.aligning import place_beside
    from depthid.store.audit import LOCAL

    if off and at is None and heading is None and beside is None:
        change_sensor(opened(config, data), sensor, placement=None)
    elif off or at is None or heading is None or beside == sensor:
        raise InputError("give --at and --heading, perhaps with --beside another sensor; or --off alone")
    elif beside is None:
        change_sensor(laying_out(config, data, sensor), sensor, placement=Placement(*parse_point(at), heading))
    else:
        placement = Placement(*parse_point(at), heading)
        with laying_out(config, data, sensor, beside) as database:
            place_beside(database, LOCAL, sensor, beside, placement)
    typer.echo(f"Took {sensor} off the plan." if off else f"Placed {sensor}.")


def room(
    sensor: SensorArgument,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Left out: the sensor's own name.")] = None,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Name the room that a sensor sees. Sensors with one name are one room."""
    change_sensor(laying_out(config, data, sensor), sensor, room=name)
    typer.echo(f"Named the room of {sensor}.")


@plan.callback(invoke_without_command=True)
def show_plan(context: typer.Context, data: DataOption = None, config: ConfigOption = None) -> None:
    """Show where the sensors stand; put a floor plan under them."""
    if goes_on(context, config, data):
        return
    from depthid.store.plan_picture import read_layout
    from depthid.store.sensors import read_sensors

    with opened(config, data) as database, database.read() as connection:
        layout, sensors = read_layout(connection), read_sensors(connection)
    rows = []
    for name, sensor in sensors.items():
        at = sensor.placement
        where = (f"{at.x_m:g},{at.y_m:g}", f"{at.heading_deg:g}") if at else ("not placed", None)
        rows.append((name, sensor.room, *where, sensor.placement_needs_review))
    show_table(("sensor", "room", "at", "heading", "knocked"), rows)
    if layout:
        corner = "{:g},{:g}".format(*layout.origin_xy_m)
        typer.echo(f"The floor plan is {layout.width_m:g} m wide, with its lower left corner at {corner}.")


@plan.command()
def picture(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="A PNG or JPEG picture.")] = None,
    width: Annotated[float | None, typer.Option(metavar="METRES", help="What it shows from left to right.")] = None,
    corner: Annotated[str | None, typer.Option(metavar="X,Y", help="Its lower left one. At first 0,0.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Have no floor plan.")] = False,
    data: DataOption = None,
    config: ConfigOption = None,
) -> None:
    """Set the floor plan that the dashboard shows, or its width and place."""
    from depthid.places import plan_picture
    from depthid.store.audit import LOCAL

    if remove == (file is not None or width is not None or corner is not None):
        raise InputError("give a picture with --width; or --width or --corner, to move it; or --remove alone")
    origin_xy_m = None if corner is None else parse_point(corner)
    with laying_out(config, data) if file else opened(config, data) as database:
        if remove:
            plan_picture.remove_picture(database, LOCAL)
        if file:
            _upload(database, file, width)
        if origin_xy_m or not (file or remove):
            plan_picture.move_picture(database, LOCAL, width, origin_xy_m)
    typer.echo("Removed the floor plan." if remove else "Saved the floor plan.")


def _upload(database: "Database", file: Path, width_m: float | None) -> None:
    from depthid.places import plan_picture
    from depthid.store.audit import LOCAL

    if width_m is None:
        raise InputError("give --width too: how many metres the picture shows from left to right")
    try:
        with file.open("rb") as opened_file:
            plan_picture.save_picture(database, LOCAL, opened_file.read(plan_picture.MAX_BYTES + 1), width_m)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
