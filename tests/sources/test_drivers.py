"""RealSense, Orbbec and a user's own camera, under the real watchdog."""

import contextlib
import itertools
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from depthid.domain.errors import InputError
from depthid.domain.geometry import Intrinsics
from depthid.sources.live import drivers
from depthid.sources.live.diagnosis import check_driver
from depthid.sources.live.drivers.interface import Mode, SensorError, choose_mode
from depthid.sources.live.watchdog import Watchdog
from depthid.sources.options import RecordingOptions, SensorOptions
from tests.sources.kinect_double import KinectDouble
from tests.sources.realsense_device import without_discovery
from tests.support.waiting import wait_for


@pytest.fixture(params=["realsense", "orbbec"])
def plugged_in(request, tmp_path, monkeypatch):
    without_discovery(tmp_path, monkeypatch)
    return request.param, KinectDouble(tmp_path / "bench", monkeypatch, request.param)


def watch(source, **options):
    return contextlib.closing(Watchdog(SensorOptions(str(source), frames=RecordingOptions(**options)), backlog=99))


def read_frames(sensor, count):
    frames = list(itertools.islice(iter(lambda: sensor.read(60), None), count))
    assert len(frames) == count, sensor.fault
    return frames


def test_intrinsics_units_and_times_come_from_the_device_and_frames_are_turned(plugged_in):
    kind, bench = plugged_in
    bench.set(first_tick=2**32 / 1000 - 300)  # a RealSense's clock wraps round in 0.3 s
    with watch(kind, fps=15, rotate_deg=90) as sensor:
        frames = read_frames(sensor, 12)
    steps = np.diff([frame.captured_at_s for frame in frames]) * 15
    assert steps == pytest.approx(np.rint(steps), abs=1e-3)
    assert (steps.min(), np.median(steps)) == pytest.approx((1, 1), abs=1e-3)
    assert steps.max() < 15
    for frame in frames:
        assert frame.depth_mm.shape == (512, 424)
        assert (frame.depth_mm[0, 200], frame.depth_mm[-1, 200]) == (3000, 1500)  # the right has become the bottom
        assert frame.intrinsics == Intrinsics(365, 366, 424 - 120, 160)


def test_doctor_lists_the_serials_and_opens_nothing(plugged_in):
    kind, bench = plugged_in
    driver, serial = check_driver(SensorOptions(kind, serial="7"))
    assert (driver.status, serial.status) == ("ok", "failed")
    assert serial.remedy.split()[-1].isdigit()
    assert bench.calls == []


@pytest.mark.parametrize("kind", ["realsense", "orbbec"])
def test_the_real_sdk_does_not_search_the_network_and_leaves_no_log(kind, tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))  # where RealSense's keeps its statistics
    settings = ElementTree.parse(Path(drivers.__file__).with_name("orbbec.xml"))  # first, so that nothing is sent
    assert settings.findtext("Device/EnumerateNetDevice") == "false"
    script = f"""
import psutil, time
from depthid.sources.live.drivers import {kind} as driver
assert "{kind}" == "orbbec" or driver.SETTINGS["dds"] is False
context = driver._context()
context.query_devices()
time.sleep(0.3)
ports = {{each.laddr.port for each in psutil.Process().net_connections("inet")}}
# Orbbec's binds idle sockets either way, and listens for mDNS only when it searches.
assert 5353 not in ports if "{kind}" == "orbbec" else not ports
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=tmp_path, timeout=120)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("kind", "words"), [("realsense", r"depthid\[realsense]"), ("orbbec", "make orbbec")])
def test_a_missing_driver_says_how_to_get_it(monkeypatch, kind, words):
    monkeypatch.setattr(drivers, "find_spec", lambda package: None)
    with pytest.raises(InputError, match=words):
        Watchdog(SensorOptions(kind))


def test_the_mode_is_what_was_asked_for_and_otherwise_the_default():
    modes = [Mode(1280, 720, 6), Mode(1280, 720, 15), Mode(848, 480, 15), Mode(848, 480, 30), Mode(424, 240, 15)]

    def chosen(**options):
        return modes[choose_mode(modes, Mode(848, 480, 30), SensorOptions(frames=RecordingOptions(**options)))]

    assert chosen() == Mode(848, 480, 30)
    assert chosen(fps=15) == Mode(848, 480, 15)
    assert chosen(size_wh_px=(1280, 720)) == Mode(1280, 720, 15)
    with pytest.raises(SensorError, match="offers 424x240 at 15, 848x480 at 15"):
        chosen(size_wh_px=(1280, 720), fps=30)


CAMERA_SCRIPT = """
import numpy as np

def frames():
    metres = np.zeros((24, 32), np.float32)  # filled again for each frame, as a camera's library may
    for n in range(5):
        metres[:] = 2 + n / 1000
        yield 100 + n / 10, metres
    raise OSError("the cable came out")
"""


def test_a_script_is_a_sensor_and_is_started_again_when_it_fails(tmp_path):
    (tmp_path / "camera.py").write_text(CAMERA_SCRIPT)
    with watch(tmp_path / "camera.py", intrinsics=Intrinsics(30, 30, 16, 12), depth_scale=1000) as sensor:
        frames = read_frames(sensor, 5)
        wait_for(lambda: "the cable came out" in (sensor.fault or ""))
        assert sensor.read(60).captured_at_s > frames[-1].captured_at_s
    assert [frame.depth_mm[0, 0] for frame in frames] == [2000, 2001, 2002, 2003, 2004]
    assert np.diff([frame.captured_at_s for frame in frames]) == pytest.approx(0.1)
