"""Why a sensor does not work on this PC. Nothing here opens one, so it is safe while the service runs."""

import subprocess
import sys
from collections.abc import Iterator, Sequence

import msgspec

from depthid.domain.errors import InputError
from depthid.sources.live.check_result import CheckResult
from depthid.sources.live.drivers import DriverInfo, choose_driver
from depthid.sources.live.drivers.interface import Inventory
from depthid.sources.live.source import open_played
from depthid.sources.live.usb import check_usb
from depthid.sources.options import SENSOR_KINDS, SensorOptions

_PROBE_S = 20
_PROBE = "import msgspec, {0}; print(); print(msgspec.json.encode({0}.inventory()).decode())"
_FREENECT_REACH_M = 4.5


def check_sensors(sensors: Sequence[SensorOptions]) -> Iterator[CheckResult]:
    for sensor in sensors:
        yield from check_driver(sensor) if sensor.is_live else [_check_recording(sensor)]
    if sys.platform == "linux":
        for kind in SENSOR_KINDS:
            if any(sensor.source == kind for sensor in sensors):
                yield from check_usb(kind=kind)


def _check_recording(options: SensorOptions) -> CheckResult:
    try:
        recording = open_played(options)
    except InputError as error:
        detail, _, remedy = str(error).partition("; ")
        return CheckResult("recording", "failed", detail, remedy or "check the sensor's `source`")
    return CheckResult("recording", "ok", f"{options.source} has {len(recording):,} frames")


def check_driver(options: SensorOptions) -> Iterator[CheckResult]:
    """Asks the driver in a process of its own, since it may crash."""
    try:
        driver = choose_driver(options)
    except InputError as error:
        detail, _, remedy = str(error).partition("; ")
        yield CheckResult("driver", "failed", detail, remedy)
        return
    command = [sys.executable, "-P", "-c", _PROBE.format(f"{__package__}.drivers.{driver.module}")]
    try:
        probe = subprocess.run(command, capture_output=True, text=True, timeout=_PROBE_S)
    except subprocess.TimeoutExpired:
        yield CheckResult("driver", "failed", f"{driver.name} hangs", f"unplug the {driver.make} and plug it in again")
        return
    if probe.returncode:
        cause = (probe.stderr.splitlines() or [f"exit code {probe.returncode}"])[-1]
        yield CheckResult("driver", "failed", f"{driver.name} does not load: {cause}", driver.remedy)
        return
    yield CheckResult("driver", "ok", driver.name)
    answer = next(line for line in probe.stdout.splitlines() if line.startswith('{"'))  # drivers print too
    inventory = msgspec.json.decode(answer, type=Inventory)
    if inventory.pipelines:
        yield _check_pipelines(options, inventory.pipelines)
    if inventory.serials is not None:
        yield _check_serials(options, driver, inventory.serials)
    if driver.name == "libfreenect2" and options.max_range_m > _FREENECT_REACH_M:
        detail = (
            f"`max_range_m` is {options.max_range_m:g}, but libfreenect2 gives no depth beyond {_FREENECT_REACH_M} m"
        )
        yield CheckResult("range", "warning", detail, "move the sensor nearer to where people walk")


def _check_pipelines(options: SensorOptions, built: Sequence[str]) -> CheckResult:
    remedy = "use a libfreenect2 that has OpenCL or CUDA, run `make kinect` again, and leave `pipeline` on auto"
    usable = [name for name in built if options.pipeline in ("auto", name)]
    if not usable:
        return CheckResult("decoding", "failed", f"libfreenect2 was built without {options.pipeline}", remedy)
    if usable == ["cpu"]:
        return CheckResult("decoding", "warning", "on the CPU only, at about 5 frames a second", remedy)
    return CheckResult("decoding", "ok", f"built with {', '.join(usable)}")


def _check_serials(options: SensorOptions, driver: DriverInfo, serials: Sequence[str]) -> CheckResult:
    found = ", ".join(serials)
    if not serials:
        remedy = "mend the USB and permission findings first"
        return CheckResult("serial", "failed", f"the driver sees no {driver.make}", remedy)
    if options.serial and options.serial not in serials:
        return CheckResult("serial", "failed", f"{options.serial} is not connected", f"set `serial` to one of {found}")
    if not options.serial and len(serials) > 1:
        remedy = f"give each sensor its `serial`: {found}"
        return CheckResult("serial", "failed", f"several {driver.make}s are connected", remedy)
    return CheckResult("serial", "ok", options.serial or found)
