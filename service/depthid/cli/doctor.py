"""`depthid doctor`."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from depthid.cli.options import ConfigOption, DataOption, JsonOption, ModelOption
from depthid.domain.errors import InputError
from depthid.sources.live.check_result import CheckResult

if TYPE_CHECKING:
    from depthid.config import Settings

_CUDA_REMEDY = 'install the NVIDIA driver and depthid\'s `cuda` extra, or set provider = "cpu"'


def doctor(
    config: ConfigOption = None,
    data: DataOption = None,
    model: ModelOption = None,
    redis: Annotated[str | None, typer.Option(metavar="URL", help="The Redis server to check.")] = None,
    source: Annotated[
        str | None, typer.Option(metavar="kinect|realsense|orbbec", help="Check this kind, not the configured sensors.")
    ] = None,
    no_kinect: Annotated[bool, typer.Option("--no-kinect", help="This PC is not meant to have a sensor.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Check this PC, and say how to mend what is wrong.

    Exits with status 1 if a check fails.
    """
    from depthid.cli.doctor_data import check_data
    from depthid.config import load_settings

    settings = load_settings(config, {"data": data, "model": model, "redis.url": redis})
    sensors = [] if no_kinect else _check_sensors(settings, source)
    others = [*_check_model(settings), _check_redis(settings), *_check_token(settings), *check_data(settings)]
    findings = list(dict.fromkeys([*sensors, *others]))
    if as_json:
        typer.echo(json.dumps([asdict(finding) for finding in findings]))
    else:
        for finding in findings:
            typer.echo(f"{finding.status:<9}{finding.check:<14}{finding.detail}")
            if finding.remedy:
                typer.echo(f"{'':<23}To mend: {finding.remedy}")
    raise typer.Exit(int(any(finding.status == "failed" for finding in findings)))


def _check_sensors(settings: Settings, source: str | None) -> Iterator[CheckResult]:
    from depthid.cli.sensors import sensor_options
    from depthid.config import SensorSettings
    from depthid.sources.live.diagnosis import check_sensors

    sensors = [SensorSettings(source=source)] if source else settings.sensors.values() or [SensorSettings()]
    return check_sensors([sensor_options(sensor) for sensor in sensors])


def _check_model(settings: Settings) -> Iterator[CheckResult]:
    from depthid.bundle.model import Bundle
    from depthid.bundle.runtime import CUDA, has_nvidia_driver

    try:
        bundle = Bundle(settings.model, provider=settings.provider)
    except InputError as error:
        yield CheckResult("bundle", "failed", str(error), "point `model` at a whole bundle, or install depthid again")
        return
    yield CheckResult("bundle", "ok", f"{bundle.id} in {bundle.folder}")
    try:
        provider = bundle.provider
    except InputError as error:
        yield CheckResult("provider", "failed", str(error).partition(";")[0], _CUDA_REMEDY)
        return
    if settings.provider == "auto" and provider != CUDA and has_nvidia_driver():
        yield CheckResult("provider", "warning", f"{provider}, although this PC has an NVIDIA driver", _CUDA_REMEDY)
    else:
        yield CheckResult("provider", "ok", provider)


def _check_redis(settings: Settings) -> CheckResult:
    from depthid.bus.connecting import redis_bus
    from depthid.bus.interface import BusError

    try:
        bus = redis_bus(settings.redis)
        if bus is None:
            return CheckResult("redis", "ok", "not configured, so everything runs in one process")
        with contextlib.closing(bus):
            bus.check()
            persistence = {}
            with contextlib.suppress(BusError), bus.connected() as client:  # a hosted Redis may forbid CONFIG
                persistence = client.config_get("save") | client.config_get("appendonly")
    except (BusError, InputError) as error:
        return CheckResult("redis", "failed", str(error), "start Redis, and check the settings under [redis]")
    if persistence.get("save") or persistence.get("appendonly") == "yes":
        detail = f"{bus.address} saves to disk, where erased people's templates would survive"
        return CheckResult("redis", "warning", detail, 'start it with --save "" --appendonly no')
    return CheckResult("redis", "ok", bus.address)


def _check_token(settings: Settings) -> Iterator[CheckResult]:
    from depthid.access.strength import REMEDY, weak_token_warning

    if warning := weak_token_warning(settings):
        yield CheckResult("token", "warning", warning, REMEDY)
