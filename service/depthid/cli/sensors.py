"""Which sensors a process runs, and how each is opened."""

import re
from dataclasses import astuple
from typing import Any

from depthid.config.sensors import SensorSettings
from depthid.config.settings import SENSOR_NAME_PATTERN, SENSOR_NAME_RULE, Settings
from depthid.domain.errors import InputError
from depthid.domain.geometry import Intrinsics
from depthid.sources.live.source import LiveSource, open_source
from depthid.sources.options import KINECT, SENSOR_KINDS, RecordingOptions, SensorOptions, parse_size
from depthid.vision.options import ObserverOptions


def choose_sensors(
    settings: Settings, name: str | None, source: str | None, serial: str | None, loop: bool, options: RecordingOptions
) -> Settings:
    """Without flags, every configured sensor. With flags, the one sensor that they describe or amend."""
    given = {"source": source, "serial": serial, "loop": loop, **_as_settings(options)}
    flags = {key: value for key, value in given.items() if value is not None and value is not False}
    configured = settings.sensors
    if name is None:
        if configured and not flags:
            return settings
        if len(configured) > 1:
            raise InputError(f"say with --sensor which of {', '.join(configured)} these flags are for")
        name = next(iter(configured), _default_name(source or KINECT))
    elif configured and name not in configured and source is None and serial is None:
        raise InputError(f"--sensor: {name!r} is not one of {', '.join(configured)}; a new sensor needs --source")
    if not re.fullmatch(SENSOR_NAME_PATTERN, name):
        raise InputError(f"--sensor {name!r}: {SENSOR_NAME_RULE}")
    sensor = configured.get(name, SensorSettings()).model_copy(update=flags)
    return settings.model_copy(update={"sensors": {name: sensor}})


def _default_name(source: str) -> str:
    if source in SENSOR_KINDS:
        return source
    return "camera" if SensorOptions(source).is_live else "recording"


def _as_settings(options: RecordingOptions) -> dict[str, Any]:
    return {
        "intrinsics": options.intrinsics and astuple(options.intrinsics),
        "depth_scale": options.depth_scale,
        "fps": options.fps,
        "segmented": options.segmented,
        "mirrored": options.mirrored,
        "height_m": options.floor and options.floor.sensor_height_m,
        "tilt_deg": options.floor and options.floor.tilt_deg,
        "rotate_deg": options.rotate_deg or None,
        "roll_deg": options.roll_deg,
        "size": options.size_wh_px and "{}x{}".format(*options.size_wh_px),
        "topic": options.topic,
    }


def sensor_options(sensor: SensorSettings) -> SensorOptions:
    frames = RecordingOptions(
        intrinsics=Intrinsics(*sensor.intrinsics) if sensor.intrinsics else None,
        depth_scale=sensor.depth_scale,
        fps=sensor.fps,
        segmented=sensor.segmented,
        mirrored=sensor.mirrored,
        floor=sensor.floor,
        rotate_deg=sensor.rotate_deg,
        roll_deg=sensor.roll_deg,
        size_wh_px=parse_size(sensor.size or ""),
        topic=sensor.topic,
    )
    return SensorOptions(sensor.source, sensor.serial, sensor.driver, sensor.pipeline, sensor.max_range_m, frames)


def open_sensor(sensor: SensorSettings) -> LiveSource:
    return open_source(sensor_options(sensor), loop=sensor.loop)


def observer_options(sensor: SensorSettings) -> ObserverOptions:
    return ObserverOptions(
        segmented=sensor.segmented,
        floor=sensor.floor,
        roll_deg=sensor.roll_deg or 0.0,
        max_people=sensor.max_people,
        max_range_m=sensor.max_range_m,
    )
