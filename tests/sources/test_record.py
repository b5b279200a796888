import signal
import subprocess
import sys

import numpy as np
import psutil
import pytest

from depthid.domain.frame import Frame
from depthid.domain.geometry import Intrinsics
from depthid.sources.live import watchdog
from depthid.sources.recordings.recording import open_recording
from tests.sources.samples import CAMERA, depthid, room, save_frames
from tests.sources.test_kinect import BRISK
from tests.support.waiting import wait_for


def test_a_configured_sensor_is_recorded_with_its_times_and_camera(freenect, tmp_path):
    freenect.set(serials=["1", "2"])
    (tmp_path / "c.toml").write_text('sensors.hall.serial = "1"\nsensors.lab.serial = "2"')
    out = tmp_path / "a.depthid"
    assert depthid("record", out, "--sensor", "lab", "--seconds", 0.3, "--config", tmp_path / "c.toml").status == 0
    frames = list(open_recording(out))
    assert np.diff([frame.captured_at_s for frame in frames]) == pytest.approx([266 * 0.125e-3] * 9)
    assert frames[0].intrinsics == Intrinsics(366, 365, 252, 208)
    assert freenect.calls[0] == "open 2 opencl"


@pytest.mark.parametrize(("name", "status"), [("kinect", 0), ("hall", 2)])
def test_without_a_configuration_the_one_sensor_is_called_kinect(freenect, tmp_path, name, status):
    assert depthid("record", tmp_path / "a.depthid", "--sensor", name, "--seconds", 0.1).status == status


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 0), (signal.SIGKILL, -9)])
def test_a_recording_survives_its_recorder_and_the_driver_does_not(freenect, tmp_path, number, status):
    out = tmp_path / "a.depthid"
    recorder = subprocess.Popen([sys.executable, "-m", "depthid.cli", "record", out])
    try:
        wait_for(lambda: out.exists() and out.stat().st_size > 3000)
        driver = psutil.Process(freenect.pid)
        freenect.set(fault="silent")  # so that no broken pipe tells the driver
        recorder.send_signal(number)
        assert recorder.wait(60) == status
    finally:
        recorder.kill()
    frames = list(open_recording(out))
    assert len(frames) > 3
    assert all(isinstance(frame, Frame) for frame in frames)

    def has_ended():
        try:
            return driver.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(has_ended)


def test_without_a_sensor_it_gives_up_and_leaves_no_file(freenect, tmp_path, monkeypatch):
    monkeypatch.setattr(watchdog, "Patience", lambda: BRISK)
    freenect.set(serials=[])
    result = depthid("record", tmp_path / "a.depthid")
    assert result.status == 2
    assert "Error: kinect: no Kinect is connected" in result.err
    assert not (tmp_path / "a.depthid").exists()


def test_a_converted_recording_needs_no_flags_afterwards(tmp_path):
    folder, out = save_frames(tmp_path / "in", room() * 5), tmp_path / "a.depthid"
    depthid("record", out, "--source", folder, "--depth-scale", 0.2, "--fps", 4, "--intrinsics", "30,30,15,12")
    recording = open_recording(out)
    assert (recording.fps, recording.intrinsics) == (4, CAMERA)
    assert np.array_equal([frame.depth_mm for frame in recording], room())


def test_a_full_disk_keeps_what_was_written(tmp_path):
    folder, out = save_frames(tmp_path / "in", room(50)), tmp_path / "a.depthid"
    limited = "import resource as r, depthid.cli as c; r.setrlimit(r.RLIMIT_FSIZE, (2000, 2000)); c.main()"
    arguments = ["record", out, "--source", folder, "--intrinsics", "30,30,15,12"]
    result = subprocess.run([sys.executable, "-B", "-c", limited, *arguments], capture_output=True, text=True)
    kept = sum(isinstance(frame, Frame) for frame in open_recording(out))
    assert result.returncode == 2
    assert f"the first {kept} frames are kept" in result.stderr


def test_a_configured_sensors_own_source_and_settings_are_what_is_recorded(tmp_path):
    save_frames(tmp_path / "in", room() * 5)
    settings = 'source = "in"\ndepth_scale = 0.2\nintrinsics = [30, 30, 15, 12]\nrotate_deg = 180'
    (tmp_path / "c.toml").write_text(f'[sensors.lab]\nserial = "2"\n[sensors.hall]\n{settings}')
    assert depthid("record", tmp_path / "a.depthid", "--sensor", "hall", "--config", tmp_path / "c.toml").status == 0
    assert np.array_equal([frame.depth_mm for frame in open_recording(tmp_path / "a.depthid")], room()[:, ::-1, ::-1])
    assert "which of lab, hall" in depthid("record", tmp_path / "b.depthid", "--config", tmp_path / "c.toml").err
