"""`depthid plan`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from depthid.cli.operating import goes_on, opened, parse_polygon, show_table
from depthid.cli.options import ConfigOption, DataOption
from depthid.domain.errors import InputError

if TYPE_CHECKING:
    from depthid.store.database import Database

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
            if name in settings.sensors or (is_unused and not settings.sensors):
                expect_sensor(database, name)
        yield database


def parse_point(text: str) -> tuple[float, float]:
    try:
        (point,) = parse_polygon(text)
    except (InputError, ValueError):
        raise InputError(f'a place is x,y in metres, such as "1.5,3", not {text!r}') from None
    return point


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
