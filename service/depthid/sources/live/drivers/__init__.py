"""The drivers, and which of them a sensor needs."""

import sys
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import cast

from depthid.domain.errors import InputError
from depthid.sources.live.drivers.interface import Driver
from depthid.sources.options import KINECT, SensorOptions


@dataclass(frozen=True, slots=True)
class DriverInfo:
    name: str
    make: str  # of the sensor
    module: str  # in this package
    package: str  # that it needs
    remedy: str  # for when that is missing, or does not load

    def load(self) -> Driver:
        return cast(Driver, import_module(f"{__name__}.{self.module}"))


_KINECT_SDK = DriverInfo(
    "sdk",
    "Kinect",
    "kinect_sdk",
    "kinect_next",
    'install the Kinect for Windows SDK 2.0, then `pip install "kinect-next>=3"`',
)
_FREENECT = DriverInfo(
    "libfreenect2", "Kinect", "freenect", "pylibfreenect2", "install libfreenect2, then run `make kinect`"
)
_OTHERS = {
    "realsense": DriverInfo(
        "librealsense",
        "RealSense",
        "realsense",
        "pyrealsense2",
        "install libusb, and run `pip install 'depthid[realsense]'`",
    ),
    "orbbec": DriverInfo(
        "Orbbec SDK", "Orbbec", "orbbec", "pyorbbecsdk", "run `make orbbec`, or `pip install --no-deps pyorbbecsdk2`"
    ),
}
_SCRIPT = DriverInfo("script", "camera", "script", "depthid", "")


def choose_driver(options: SensorOptions) -> DriverInfo:
    if options.source == KINECT:
        return _installed(_kinect_driver(options))
    if options.source in _OTHERS:
        return _installed(_OTHERS[options.source])
    if not Path(options.source).is_file():
        raise InputError(f"{options.source}: no such file; check the sensor's `source`")
    return _SCRIPT


def _installed(driver: DriverInfo) -> DriverInfo:
    if not find_spec(driver.package):
        raise InputError(f"no {driver.make} driver: {driver.package} is not installed; {driver.remedy}")
    return driver


def _kinect_driver(options: SensorOptions) -> DriverInfo:
    allowed = [driver for driver in (_KINECT_SDK, _FREENECT) if options.driver in ("auto", driver.name)]
    installed = [driver for driver in allowed if find_spec(driver.package)]
    # The SDK knows one sensor, and cannot choose it.
    usable = [driver for driver in installed if driver is not _KINECT_SDK or not options.serial]
    if installed and not usable:
        raise InputError("the Windows SDK cannot choose a Kinect by its serial; leave the serial out")
    return usable[0] if usable else allowed[0 if sys.platform == "win32" else -1]
