"""Why a Kinect does not work on this PC. Nothing here opens a sensor, so it is safe while the service runs."""

import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from depthid.domain.errors import InputError
from depthid.sources.live.child import choose_driver
from depthid.sources.live.finding import Finding
from depthid.sources.options import KinectOptions

_VENDOR = "045e"
_SENSORS = ("02c4", "02d8")
_ADAPTER = "02d9"
_ASMEDIA = "0x1b21"
_USB3_MBPS = 5000
_USBFS_MB_PER_SENSOR = 16
_PROBE_S = 20
_PROBES = {
    "libfreenect2": "import json; from depthid.sources.live import freenect as f; binding = f.load_binding(); "
    "print(json.dumps([f.built_pipelines(binding), f.connected_serials(binding.Freenect2())]))",
    "sdk": "from kinect_next import KinectSensor, StreamType; KinectSensor(StreamType.DEPTH).close()",
}


def check_driver(options: KinectOptions) -> Iterator[Finding]:
    """Asks the driver in a process of its own, since it may crash."""
    try:
        driver = choose_driver(options)
    except InputError as error:
        detail, _, remedy = str(error).partition("; ")
        yield Finding("driver", "failed", detail, remedy)
        return
    remedy = "install the Kinect for Windows SDK 2.0" if driver == "sdk" else "check libfreenect2, then `make kinect`"
    try:
        probe = subprocess.run(
            [sys.executable, "-P", "-c", _PROBES[driver]], capture_output=True, text=True, timeout=_PROBE_S
        )
    except subprocess.TimeoutExpired:
        yield Finding("driver", "failed", f"{driver} hangs", "unplug the Kinect's power and plug it in again")
        return
    if probe.returncode:
        cause = (probe.stderr.splitlines() or [f"exit code {probe.returncode}"])[-1]
        yield Finding("driver", "failed", f"{driver} does not load: {cause}", remedy)
        return
    yield Finding("driver", "ok", driver)
    if driver == "libfreenect2":
        pipelines, serials = json.loads(probe.stdout.splitlines()[-1])
        yield _check_pipelines(options, pipelines)
        yield _check_serials(options, serials)


def _check_pipelines(options: KinectOptions, built: list[str]) -> Finding:
    remedy = "use a libfreenect2 that has OpenCL or CUDA, run `make kinect` again, and leave `pipeline` on auto"
    usable = [name for name in built if options.pipeline in ("auto", name)]
    if not usable:
        return Finding("decoding", "failed", f"libfreenect2 was built without {options.pipeline}", remedy)
    if usable == ["cpu"]:
        return Finding("decoding", "warning", "on the CPU only, at about 5 frames a second", remedy)
    return Finding("decoding", "ok", f"built with {', '.join(usable)}")


def _check_serials(options: KinectOptions, serials: list[str]) -> Finding:
    found = ", ".join(serials)
    if not serials:
        return Finding("serial", "failed", "the driver sees no Kinect", "mend the USB and permission findings first")
    if options.serial and options.serial not in serials:
        return Finding("serial", "failed", f"{options.serial} is not connected", f"set `serial` to one of {found}")
    if not options.serial and len(serials) > 1:
        return Finding("serial", "failed", "several Kinects are connected", f"give each sensor its `serial`: {found}")
    return Finding("serial", "ok", options.serial or found)


def check_usb(root: Path = Path("/")) -> Iterator[Finding]:
    """Linux only: reads sysfs under `root`."""
    devices = [path for path in sorted(root.glob("sys/bus/usb/devices/*")) if _read(path / "idVendor") == _VENDOR]
    sensors = [path for path in devices if _read(path / "idProduct") in _SENSORS]
    if not sensors:
        if any(_read(path / "idProduct") == _ADAPTER for path in devices):
            yield Finding("usb", "failed", "an adapter, but no Kinect on it", "check its power, and use a USB 3 port")
        else:
            yield Finding("usb", "failed", "no Kinect V2 is plugged in", "plug its adapter into power and USB 3")
        return
    for sensor in sensors:
        yield _check_speed(sensor)
        yield _check_permission(root, sensor)
    yield from _check_controllers(sensors)
    yield _check_usbfs(root, len(sensors))


def _read(path: Path) -> str:
    """sysfs leaves out what does not apply, and a device can vanish while it is read."""
    try:
        return path.read_text().strip()
    except OSError:
        return ""


def _label(sensor: Path) -> str:
    return f"Kinect {_read(sensor / 'serial') or 'at ' + sensor.name}"


def _check_speed(sensor: Path) -> Finding:
    speed = _read(sensor / "speed")
    if float(speed or 0) >= _USB3_MBPS:
        return Finding("usb", "ok", f"{_label(sensor)} is on USB 3")
    return Finding("usb", "failed", f"{_label(sensor)} runs at {speed} Mbit/s", "use a USB 3 port, with no hub")


def _check_permission(root: Path, sensor: Path) -> Finding:
    node = root / "dev/bus/usb" / _read(sensor / "busnum").zfill(3) / _read(sensor / "devnum").zfill(3)
    if not node.exists():
        return Finding("permissions", "failed", f"{node} is missing", "in a container, mount /dev/bus/usb")
    if os.access(node, os.R_OK | os.W_OK):
        return Finding("permissions", "ok", f"{_label(sensor)} can be opened")
    remedy = "copy deploy/70-depthid-kinect.rules to /etc/udev/rules.d, join the group plugdev, and replug the Kinect"
    return Finding("permissions", "failed", f"this user may not open {node}", remedy)


def _check_controllers(sensors: Sequence[Path]) -> Iterator[Finding]:
    # .../0000:00:14.0/usb2/2-1/2-1.1: the controller is the parent of the root hub.
    hubs = [next(path for path in sensor.resolve().parents if path.name.startswith("usb")) for sensor in sensors]
    for controller, count in Counter(hub.parent for hub in hubs).items():
        remedy = "give each Kinect a USB 3 controller of its own, not ASMedia, on a card wider than PCIe x1"
        if count > 1:
            yield Finding("controller", "failed", f"{count} Kinects share {controller.name}", remedy)
        elif _read(controller / "vendor") == _ASMEDIA:
            yield Finding("controller", "warning", f"{controller.name} is ASMedia, which is known to fail", remedy)
        else:
            yield Finding("controller", "ok", f"{controller.name} serves one Kinect")


def _check_usbfs(root: Path, sensors: int) -> Finding:
    limit_mb = int(_read(root / "sys/module/usbcore/parameters/usbfs_memory_mb") or 0)
    needed_mb = sensors * _USBFS_MB_PER_SENSOR
    if not limit_mb or limit_mb >= needed_mb:
        return Finding("usbfs memory", "ok", f"{limit_mb} MB" if limit_mb else "no limit")
    remedy = f"add usbcore.usbfs_memory_mb={2 * needed_mb} to the kernel's command line, and reboot"
    return Finding("usbfs memory", "failed", f"{limit_mb} MB, and {sensors} Kinects need {needed_mb}", remedy)
