"""Options that several commands share. Importing this stays cheap: no numpy."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from depthid.domain.errors import InputError
from depthid.sources.options import RecordingOptions

ConfigOption = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="A TOML configuration file.")]
DataOption = Annotated[Path | None, typer.Option("--data", metavar="DIR", help="The folder that holds the database.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ModelOption = Annotated[
    Path | None, typer.Option("--model", metavar="BUNDLE", help="A model bundle, instead of the built-in one.")
]
ThreadsOption = Annotated[
    int | None, typer.Option("--threads", metavar="N", min=1, max=256, help="CPU threads for the network.")
]


def _recording_options(
    *,
    intrinsics: Annotated[
        str | None,
        typer.Option(metavar="fx,fy,cx,cy", help="In pixels. Known for 512x424 (Kinect V2), 640x480 and 320x240 (V1)."),
    ] = None,
    depth_scale: Annotated[
        float | None, typer.Option(metavar="MM_PER_UNIT", help="Millimetres per stored unit: 1000 for metres.")
    ] = None,
    fps: Annotated[
        float | None, typer.Option(metavar="N", help="Frames a second. Default: the recording's own times, or 30.")
    ] = None,
    segmented: Annotated[bool, typer.Option("--segmented", help="The background is already zero.")] = False,
    mirrored: Annotated[
        bool, typer.Option("--mirrored", help="Left and right are swapped, as the Kinect's own drivers save them.")
    ] = False,
    sensor_height: Annotated[
        float | None, typer.Option(metavar="METRES", help="Height of the sensor, for when no floor is in view.")
    ] = None,
    tilt: Annotated[
        float | None, typer.Option(metavar="DEGREES", help="With --sensor-height: 0 is level, 90 is straight down.")
    ] = None,
) -> RecordingOptions:
    from depthid.domain.geometry import Floor, Intrinsics

    camera = floor = None
    if intrinsics is not None:
        try:
            fx, fy, cx, cy = map(float, intrinsics.split(","))
        except ValueError:
            raise InputError(f"--intrinsics wants four numbers, fx,fy,cx,cy, not {intrinsics!r}") from None
        camera = Intrinsics(fx, fy, cx, cy)
    if tilt is not None and sensor_height is None:
        raise InputError("--tilt needs --sensor-height too")
    if sensor_height is not None:
        if not 0 < sensor_height <= 10:
            raise InputError(f"--sensor-height is in metres, above 0 and at most 10, not {sensor_height:g}")
        if not -90 <= (tilt or 0) <= 90:
            raise InputError(f"--tilt is in degrees down from level, from -90 to 90, not {tilt:g}")
        floor = Floor.from_mounting(sensor_height, tilt or 0)
    return RecordingOptions(camera, depth_scale, fps, segmented, mirrored, floor)


def with_recording_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show a command's `RecordingOptions` parameter to typer as the separate flags that fill it."""
    own = dict(inspect.signature(command, eval_str=True).parameters)
    target = next(name for name, parameter in own.items() if parameter.annotation is RecordingOptions)
    del own[target]
    flags = inspect.signature(_recording_options).parameters

    @functools.wraps(command)
    def run(**values: Any) -> None:
        options = _recording_options(**{name: values.pop(name) for name in flags})
        command(**values, **{target: options})

    parameters = [*own.values(), *flags.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
