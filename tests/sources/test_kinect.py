"""The real watchdog and child process, on doubles of the two drivers."""

import contextlib
import os
import signal

import numpy as np
import psutil
import pytest
import structlog.testing

from depthid.domain.errors import InputError
from depthid.domain.geometry import Intrinsics
from depthid.sources.live import child, drivers
from depthid.sources.live.drivers.interface import Opening
from depthid.sources.live.fallback import TRIAL_FRAMES, Fallback
from depthid.sources.live.timeline import BREAK_S
from depthid.sources.live.watchdog import Patience, Watchdog
from depthid.sources.options import SensorOptions
from tests.sources.kinect_double import SERIAL
from tests.support.waiting import wait_for

BRISK = Patience(first_frame_s=1, stall_s=1, retry_s=0.05, max_retry_s=0.05)


@pytest.fixture
def open_kinect(monkeypatch):
    monkeypatch.setattr(child, "_STOP_S", 0.7)
    with contextlib.ExitStack() as stack:
        yield lambda patience=BRISK, backlog=100, **options: stack.enter_context(
            contextlib.closing(Watchdog(SensorOptions(**options), backlog=backlog, patience=patience))
        )


def wait_for_fault(kinect, words):
    wait_for(lambda: words in (kinect.fault or ""))


def drain(kinect):
    return list(iter(lambda: kinect.read(0), None))


@pytest.mark.parametrize("driver", ["freenect", "sdk"])
def test_both_drivers_deliver_the_same_unmirrored_frames_without_colour(request, open_kinect, driver):
    double = request.getfixturevalue(driver)
    kinect = open_kinect(Patience())
    frames = [kinect.read(60) for _ in range(8)]
    kinect.close()
    for frame in frames:
        assert frame.depth_mm.dtype == np.uint16
        assert (frame.depth_mm[200, 0], frame.depth_mm[200, -1]) == (3000, 1500)
        assert frame.intrinsics == Intrinsics(366, 365, 512 - 260, 208)
        if driver == "sdk":
            assert np.array_equal(frame.body_index, frame.depth_mm == 1500)
        else:
            assert frame.body_index is None
            assert not frame.depth_mm[0, -3:].any()  # NaN, infinity and a negative depth
    assert "start rgb=False" in double.calls
    assert double.calls[-1] == "close"


def test_the_device_clock_wraps_without_a_jump_and_its_gaps_are_drops(freenect, open_kinect):
    freenect.set(first_tick=2**32 - 2000, step=2)
    kinect = open_kinect(Patience())
    frames = [kinect.read(60) for _ in range(8)]
    kinect.close()
    assert np.diff([frame.captured_at_s for frame in frames]) == pytest.approx(2 * 266 * 0.125e-3)
    assert kinect.dropped == len(frames) + len(drain(kinect)) - 1


def test_a_slow_reader_gets_the_newest_frames(freenect, open_kinect):
    kinect = open_kinect(Patience(), backlog=2)
    wait_for(lambda: kinect.dropped >= 5)
    kinect.close()
    assert [frame.depth_mm[-1, 0] - 3000 for frame in drain(kinect)] == [kinect.dropped, kinect.dropped + 1]
    assert kinect.waited_s > 0


@pytest.mark.parametrize(
    ("driver", "trouble", "words"),
    [
        ("freenect", {"serials": []}, "no Kinect is connected"),
        ("freenect", {"fault": "crash"}, "crashed"),
        ("freenect", {"fault": "hang"}, "stopped sending"),
        ("freenect", {"fault": "frozen"}, "frozen"),
        ("freenect", {"fault": "blank"}, "blank"),
        ("sdk", {"fault": "silent"}, "stopped sending"),
    ],
)
def test_a_fault_is_noticed_and_the_sensor_reopened(request, open_kinect, driver, trouble, words):
    double = request.getfixturevalue(driver)
    kinect = open_kinect()
    first = kinect.read(60)
    first_pid = double.pid
    double.set(**trouble)
    wait_for_fault(kinect, words)
    double.set(fault=None, serials=[SERIAL])
    wait_for(lambda: kinect.restarts)
    frames = [first, *drain(kinect), kinect.read(60)]
    steps_s = np.diff([frame.captured_at_s for frame in frames])
    assert steps_s.min() > 0
    assert steps_s.max() >= BREAK_S - 1e-6
    assert all(frame.depth_mm.any() for frame in frames)
    assert kinect.fault is None
    assert not psutil.pid_exists(first_pid)


def test_a_driver_that_stops_dead_in_mid_frame_is_replaced(freenect, open_kinect):
    kinect = open_kinect()
    kinect.read(60)
    os.kill(freenect.pid, signal.SIGSTOP)
    wait_for(lambda: kinect.restarts and kinect.fault is None)


@pytest.mark.parametrize(
    ("state", "options", "words"),
    [
        ({}, {"serial": "7"}, f"no Kinect with serial 7; connected: {SERIAL}"),
        ({"serials": ["1", "2"]}, {}, "choose one by its serial"),
        ({}, {"pipeline": "cuda"}, "built without the cuda pipeline"),
        ({"fault": "busy"}, {}, "crashed"),
        ({"fault": "no start"}, {}, "did not start"),
        ({"fault": "no library"}, {}, "libfreenect2.so"),
    ],
)
def test_a_sensor_that_cannot_open_says_why(freenect, open_kinect, state, options, words):
    freenect.set(**state)
    wait_for_fault(open_kinect(**options), words)


def test_a_driver_that_hangs_on_opening_is_given_up(freenect, open_kinect):
    freenect.set(fault="hang")
    wait_for_fault(open_kinect(Patience(open_s=1.5)), "hung")


def test_each_of_two_sensors_opens_its_own_serial(freenect, open_kinect):
    freenect.set(serials=["1", "2"])
    kinects = [open_kinect(Patience(), serial=serial) for serial in "21"]
    assert all(kinect.read(60) for kinect in kinects)
    assert sorted(call for call in freenect.calls if "open" in call) == ["open 1 opencl", "open 2 opencl"]


def test_cuda_then_opencl_then_cpu_with_a_warning(freenect, open_kinect):
    freenect.set(built=["cuda", "opencl"], working=["cpu"])
    with structlog.testing.capture_logs() as logs:
        assert open_kinect().read(60)
    assert [call.split()[-1] for call in freenect.calls if "open" in call] == ["cuda", "opencl", "cpu"] * 2
    assert any("too slow" in line["event"] and line["log_level"] == "warning" for line in logs)


def test_a_failed_open_does_not_leave_the_sensor_on_the_cpu(freenect, open_kinect):
    freenect.set(fault="busy once")
    assert open_kinect().read(60)
    assert [call.split()[-1] for call in freenect.calls if "open" in call] == ["opencl", "cpu", "opencl"]


def test_a_gpu_that_gives_only_blank_frames_is_passed_over(freenect, open_kinect):
    freenect.set(built=["cuda", "opencl"], working=["cuda", "opencl"], blank=["cuda"])
    assert open_kinect().read(60)
    assert [call.split()[-1] for call in freenect.calls if "open" in call] == ["cuda", "opencl"]


def test_the_gpu_is_tried_again_ever_more_rarely():
    fallback, on_cpu = Fallback(SensorOptions()), Opening(SERIAL, "cpu", is_last_resort=True)
    assert [fallback.how_long_s(on_cpu) for _ in range(8)] == [0, 300, 1200, 4800, 19200, 76800, 86400, 86400]
    assert fallback.how_long_s(Opening(SERIAL, "cpu")) == float("inf")


def test_a_gpu_that_has_worked_is_not_abandoned_for_a_bad_cable(freenect, open_kinect):
    kinect = open_kinect()
    assert all(kinect.read(60) for _ in range(TRIAL_FRAMES))
    freenect.set(fault="busy", working=[])
    os.kill(freenect.pid, signal.SIGKILL)
    wait_for(lambda: kinect.restarts >= 3)
    assert {call for call in freenect.calls if "open" in call} == {f"open {SERIAL} opencl"}


def test_a_missing_driver_is_an_error_at_once(monkeypatch):
    monkeypatch.setattr(drivers, "find_spec", lambda package: None)
    with pytest.raises(InputError, match="make kinect"):
        Watchdog(SensorOptions())


def test_the_sdk_refuses_a_serial_that_it_could_not_honour(sdk):
    with pytest.raises(InputError, match="serial"):
        Watchdog(SensorOptions(serial="1", driver="sdk"))
