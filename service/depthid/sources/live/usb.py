"""How sensors are plugged in, from Linux's sysfs."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from depthid.sources.live.check_result import CheckResult
from depthid.sources.options import KINECT

_MICROSOFT, _KINECTS, _KINECT_ADAPTER = "045e", ("02c4", "02d8"), "02d9"
_ORBBEC = "2bc5"
_ASMEDIA = "0x1b21"
_USB3_MBPS = 5000
_USBFS_MB_PER_SENSOR = 16
_MAKES = {KINECT: "Kinect", "realsense": "RealSense", "orbbec": "Orbbec"}


def check_usb(root: Path = Path("/"), kind: str = KINECT) -> Iterator[CheckResult]:
    devices = sorted(root.glob("sys/bus/usb/devices/*"))
    sensors, make = [path for path in devices if _kind_of(path) == kind], _MAKES[kind]
    for sensor in sensors:
        label = f"{make} {_read(sensor / 'serial') or 'at ' + sensor.name}"
        yield _check_speed(sensor, label, needs_usb3=kind == KINECT)
        yield _check_permission(root, sensor, label, kind)
    if kind != KINECT:
        if not sensors:
            yield CheckResult("usb", "failed", f"no {make} is plugged in", "plug it into a USB 3 port")
    elif sensors:
        yield from _check_controllers(sensors)
        yield _check_usbfs(root, len(sensors))
    elif (_MICROSOFT, _KINECT_ADAPTER) in map(_ids, devices):
        yield CheckResult("usb", "failed", "an adapter, but no Kinect on it", "check its power, and use a USB 3 port")
    else:
        yield CheckResult("usb", "failed", "no Kinect V2 is plugged in", "plug its adapter into power and USB 3")


def _ids(device: Path) -> tuple[str, str]:
    return _read(device / "idVendor"), _read(device / "idProduct")


def _kind_of(device: Path) -> str | None:
    vendor, product = _ids(device)
    if vendor == _MICROSOFT and product in _KINECTS:
        return KINECT
    if "realsense" in _read(device / "product").lower():
        return "realsense"
    return "orbbec" if vendor == _ORBBEC else None


def _read(path: Path) -> str:
    """sysfs leaves out what does not apply, and a device can vanish while it is read."""
    try:
        return path.read_text().strip()
    except OSError:
        return ""


def _check_speed(sensor: Path, label: str, needs_usb3: bool) -> CheckResult:
    speed = _read(sensor / "speed")
    if float(speed or 0) >= _USB3_MBPS:
        return CheckResult("usb", "ok", f"{label} is on USB 3")
    detail = f"{label} runs at {speed} Mbit/s" + ("" if needs_usb3 else ", which allows fewer sizes and rates")
    return CheckResult("usb", "failed" if needs_usb3 else "warning", detail, "use a USB 3 port, with no hub")


def _check_permission(root: Path, sensor: Path, label: str, kind: str) -> CheckResult:
    node = root / "dev/bus/usb" / _read(sensor / "busnum").zfill(3) / _read(sensor / "devnum").zfill(3)
    # The other sensors are also video devices, through which their SDKs may read them.
    videos = [root / "dev" / video.name for video in sorted(sensor.glob("*/video4linux/video*"))]
    for each in (node, *videos):
        if not each.exists():
            folder = "/dev/bus/usb" if each == node else "/dev"
            return CheckResult("permissions", "failed", f"{each} is missing", f"in a container, mount {folder}")
        if not os.access(each, os.R_OK | os.W_OK):
            remedy = f"copy deploy/70-depthid-{kind}.rules to /etc/udev/rules.d, join the group plugdev, and replug it"
            return CheckResult("permissions", "failed", f"this user may not open {each}", remedy)
    return CheckResult("permissions", "ok", f"{label} can be opened")


def _check_controllers(sensors: Sequence[Path]) -> Iterator[CheckResult]:
    # .../0000:00:14.0/usb2/2-1/2-1.1: the controller is the parent of the root hub.
    hubs = [next(path for path in sensor.resolve().parents if path.name.startswith("usb")) for sensor in sensors]
    for controller, count in Counter(hub.parent for hub in hubs).items():
        remedy = "give each Kinect a USB 3 controller of its own, not ASMedia, on a card wider than PCIe x1"
        if count > 1:
            yield CheckResult("controller", "failed", f"{count} Kinects share {controller.name}", remedy)
        elif _read(controller / "vendor") == _ASMEDIA:
            yield CheckResult("controller", "warning", f"{controller.name} is ASMedia, which is known to fail", remedy)
        else:
            yield CheckResult("controller", "ok", f"{controller.name} serves one Kinect")


def _check_usbfs(root: Path, sensors: int) -> CheckResult:
    limit_mb = int(_read(root / "sys/module/usbcore/parameters/usbfs_memory_mb") or 0)
    needed_mb = sensors * _USBFS_MB_PER_SENSOR
    if not limit_mb or limit_mb >= needed_mb:
        return CheckResult("usbfs memory", "ok", f"{limit_mb} MB" if limit_mb else "no limit")
    remedy = f"add usbcore.usbfs_memory_mb={2 * needed_mb} to the kernel's command line, and reboot"
    return CheckResult("usbfs memory", "failed", f"{limit_mb} MB, and {sensors} Kinects need {needed_mb}", remedy)
