"""Options that several commands share. Importing this stays cheap: no numpy."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from depthid.sources.options import RecordingOptions, parse_recording_options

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
        typer.Option(metavar="fx,fy,cx,cy", help="In pixels, as stored. Default: the recording's own, or a Kinect's."),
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
    rotate: Annotated[
        int | None, typer.Option(metavar="90|180|270", help="Turn each frame clockwise, to make it upright.")
    ] = None,
    roll: Annotated[
        float | None, typer.Option(metavar="DEGREES", help="How far upright things then lean to the right.")
    ] = None,
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="Of headerless frames, or of a RealSense's or an Orbbec's.")
    ] = None,
    topic: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which depth stream, where a bag has several.")
    ] = None,
) -> RecordingOptions:
    return parse_recording_options(
        intrinsics=intrinsics,
        depth_scale=depth_scale,
        fps=fps,
        segmented=segmented,
        mirrored=mirrored,
        sensor_height=sensor_height,
        tilt=tilt,
        rotate=rotate,
        roll=roll,
        size=size,
        topic=topic,
    )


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
