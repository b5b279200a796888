"""`depthid serve`, and its three parts as processes of their own: `capture`, `identity` and `api`."""

from typing import TYPE_CHECKING, Annotated

import typer

from depthid.cli.options import ConfigOption, DataOption, ModelOption, ThreadsOption, with_recording_options
from depthid.domain.errors import InputError
from depthid.sources.options import RecordingOptions

if TYPE_CHECKING:
    from depthid.config import Settings

SourceOption = Annotated[
    str | None, typer.Option(metavar="kinect|realsense|orbbec|FILE", help="Where frames come from.")
]
SensorOption = Annotated[str | None, typer.Option(metavar="NAME", help="The sensor to run. Default: all configured.")]
SerialOption = Annotated[str | None, typer.Option(metavar="NUMBER", help="Which sensor, where there are several.")]
LoopOption = Annotated[bool, typer.Option("--loop", help="Play a recording again when it ends.")]
HostOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Listen here. Default: 127.0.0.1.")]
PortOption = Annotated[int | None, typer.Option(metavar="N", help="Listen on this port. Default: 8000.")]
RedisOption = Annotated[str | None, typer.Option(metavar="URL", help="Such as redis://127.0.0.1:6379.")]
ProviderOption = Annotated[str | None, typer.Option(metavar="auto|cpu|cuda", help="Where the network runs.")]
MetricsPortOption = Annotated[int | None, typer.Option(metavar="N", help="Serve /metrics and /healthz on this port.")]


@with_recording_options
def serve(
    options: RecordingOptions,
    source: SourceOption = None,
    loop: LoopOption = False,
    sensor: SensorOption = None,
    serial: SerialOption = None,
    data: DataOption = None,
    host: HostOption = None,
    port: PortOption = None,
    redis: RedisOption = None,
    model: ModelOption = None,
    provider: ProviderOption = None,
    threads: ThreadsOption = None,
    config: ConfigOption = None,
) -> None:
    """Run the whole service in one process."""
    from depthid.cli.process import running
    from depthid.cli.sensors import choose_sensors
    from depthid.config import load_settings

    flags = {"data": data, "model": model, "provider": provider, "threads": threads}
    settings = load_settings(config, flags | {"api.host": host, "api.port": port, "redis.url": redis})
    with running(choose_sensors(settings, sensor, source, serial, loop, options)) as process:
        sources = process.open_sensors()
        address = process.start_api()
        process.start_identity()
        process.start_capture(sources)
        typer.echo(f"depthid is serving at {address}/ (Ctrl-C stops it)")


@with_recording_options
def capture(
    options: RecordingOptions,
    source: SourceOption = None,
    loop: LoopOption = False,
    sensor: SensorOption = None,
    serial: SerialOption = None,
    redis: RedisOption = None,
    metrics_port: MetricsPortOption = None,
    model: ModelOption = None,
    provider: ProviderOption = None,
    threads: ThreadsOption = None,
    config: ConfigOption = None,
) -> None:
    """Run the part that follows people in this PC's sensors."""
    from depthid.cli.process import running
    from depthid.cli.sensors import choose_sensors
    from depthid.config import load_settings

    flags = {"model": model, "provider": provider, "threads": threads, "redis.url": redis, "metrics.port": metrics_port}
    settings = _with_redis(load_settings(config, flags))
    with running(choose_sensors(settings, sensor, source, serial, loop, options)) as process:
        process.start_capture(process.open_sensors())
        process.start_health()


def identity(
    sensor: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Serve only this sensor; may be repeated. Default: all.")
    ] = None,
    redis: RedisOption = None,
    metrics_port: MetricsPortOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
) -> None:
    """Run the part that names them."""
    from depthid.cli.process import running
    from depthid.config import load_settings

    flags = {"identity.sensors": sensor or None, "model": model, "redis.url": redis, "metrics.port": metrics_port}
    with running(_with_redis(load_settings(config, flags))) as process:
        process.start_identity()
        process.start_health()


def api(
    data: DataOption = None,
    host: HostOption = None,
    port: PortOption = None,
    redis: RedisOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
) -> None:
    """Run the part that serves the API and the dashboard."""
    from depthid.cli.process import running
    from depthid.config import load_settings

    flags = {"data": data, "model": model, "api.host": host, "api.port": port, "redis.url": redis}
    with running(_with_redis(load_settings(config, flags))) as process:
        process.start_api()


def _with_redis(settings: "Settings") -> "Settings":
    if settings.redis.url is None:
        raise InputError("separate processes talk through Redis: give --redis URL, or use `depthid serve`")
    return settings
