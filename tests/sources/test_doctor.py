import json
import os
import shutil
from pathlib import Path

import pytest

from depthid.domain.observation import MountingWarning
from depthid.sources.live.diagnosis import check_driver, check_sensors
from depthid.sources.live.usb import check_usb
from depthid.sources.options import SensorOptions
from depthid.store.database import DATABASE_FILE, Database
from depthid.store.sensors import StoredSensor, save_sensor
from tests.sources.samples import depthid, room, save_frames
from tests.support.servers import Redis
from tests.support.stand_in import make_stand_in


def plug_in(
    root, bus=2, port=1, controller="0000:00:14.0", maker="0x8086", product="02c4", speed=5000, node=True, **more
):
    """Lay out one device as Linux's sysfs and /dev do."""
    device = root / f"sys/devices/pci0000:00/{controller}/usb{bus}/{bus}-{port}/{bus}-{port}.1"
    device.mkdir(parents=True)
    (device.parents[2] / "vendor").write_text(f"{maker}\n")
    for name, value in {
        "idVendor": "045e",
        "idProduct": product,
        "speed": speed,
        "busnum": bus,
        "devnum": port,
        **more,
    }.items():
        (device / name).write_text(f"{value}\n")
    (root / "sys/bus/usb/devices").mkdir(parents=True, exist_ok=True)
    (root / "sys/bus/usb/devices" / device.name).symlink_to(device)
    if node:
        (root / f"dev/bus/usb/{bus:03}").mkdir(parents=True, exist_ok=True)
        (root / f"dev/bus/usb/{bus:03}/{port:03}").touch()


def assert_one_problem(findings, words):
    """Or none, if `words` is None."""
    findings = list(findings)
    problems = [f"{finding.detail}: {finding.remedy}" for finding in findings if finding.status != "ok"]
    assert findings
    assert all(finding.remedy for finding in findings if finding.status != "ok")
    assert [words in problem for problem in problems] == [True] if words else not problems


SECOND = {"bus": 4, "controller": "0000:03:00.0"}


@pytest.mark.parametrize(
    ("devices", "usbfs_mb", "words"),
    [
        ([{}], 16, None),
        ([{}, SECOND], 0, None),
        ([], 16, "no Kinect V2 is plugged in"),
        ([{"product": "02d9"}], 16, "check its power"),
        ([{"speed": 480}], 16, "480 Mbit/s"),
        ([{"node": False}], 16, "mount /dev/bus/usb"),
        ([{"maker": "0x1b21"}], 16, "is ASMedia"),
        ([{}, {"port": 2}], 64, "2 Kinects share 0000:00:14.0"),
        ([{}, SECOND], 16, "usbcore.usbfs_memory_mb=64"),
    ],
)
def test_usb(tmp_path, devices, usbfs_mb, words):
    for device in devices:
        plug_in(tmp_path, **device)
    (tmp_path / "sys/module/usbcore/parameters").mkdir(parents=True)
    (tmp_path / "sys/module/usbcore/parameters/usbfs_memory_mb").write_text(f"{usbfs_mb}\n")
    assert_one_problem(check_usb(tmp_path), words)


@pytest.mark.parametrize(
    ("kind", "device", "words"),
    [
        ("realsense", {}, "no RealSense is plugged in"),
        ("orbbec", {"idVendor": "2bc5"}, None),
        ("orbbec", {"idVendor": "2bc5", "speed": 480}, "fewer sizes"),
    ],
)
def test_other_sensors_usb(tmp_path, kind, device, words):
    plug_in(tmp_path, **device)
    assert_one_problem(check_usb(tmp_path, kind), words)


def test_a_range_that_libfreenect2_cannot_give(freenect):
    assert_one_problem(check_driver(SensorOptions(max_range_m=6)), "no depth beyond 4.5 m")


def test_permissions(tmp_path, monkeypatch):
    plug_in(tmp_path)
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may open anything
    assert_one_problem(check_usb(tmp_path), "/etc/udev/rules.d")


@pytest.mark.parametrize(
    ("state", "serial", "words"),
    [
        ({}, None, None),
        ({"fault": "no library"}, None, "libfreenect2.so"),
        ({"built": []}, None, "5 frames a second"),
        ({"serials": ["1", "2"]}, None, "its `serial`: 1, 2"),
        ({"serials": ["1", "2"]}, "3", "3 is not connected"),
    ],
)
def test_driver(freenect, state, serial, words):
    freenect.set(**state)
    assert_one_problem(check_driver(SensorOptions(serial=serial)), words)
    assert freenect.calls == []  # it opens no sensor, so it cannot disturb a running service


def test_the_windows_runtime_is_missed(sdk):
    sdk.set(fault="no library")
    assert_one_problem(check_driver(SensorOptions(driver="sdk")), "install the Kinect for Windows SDK")


@pytest.fixture
def doctor(tmp_path):
    bundle = make_stand_in(tmp_path / "bundle")

    def run(*flags):
        result = depthid(
            "doctor", "--no-kinect", "--json", "--model", bundle.folder, "--data", tmp_path / "new", *flags
        )
        problems = {each["check"]: each["detail"] for each in json.loads(result.out) if each["status"] != "ok"}
        problems.pop("provider", None)  # depends on this PC's GPU
        return result.status, problems

    return run


def test_redis(tmp_path, doctor, monkeypatch):
    with Redis(tmp_path, password="right") as redis:
        assert "password" in doctor("--redis", redis.url)[1]["redis"]
        monkeypatch.setenv("DEPTHID_REDIS__PASSWORD", "right")
        assert doctor("--redis", redis.url) == (0, {})
        with redis.client() as client:
            client.config_set("save", "3600 1")
        assert "saves to disk" in doctor("--redis", redis.url)[1]["redis"]
    assert doctor("--redis", redis.url)[0] == 1


def test_a_damaged_bundle_and_an_unusable_data_folder(tmp_path, doctor):
    (tmp_path / "bundle/frame.onnx").write_bytes(b"x")
    (tmp_path / "new").touch()
    status, problems = doctor()
    assert (status, problems.keys()) == (1, {"bundle", "data"})


def test_the_warnings_that_sensors_have_reported(tmp_path):
    upside_down = MountingWarning("rotated", "the sensor seems to be upside down: give --rotate 180")
    with Database(tmp_path) as database, database.write() as connection:
        save_sensor(connection, StoredSensor("hall", warnings=(upside_down,)))
        save_sensor(connection, StoredSensor("kitchen"))
        save_sensor(connection, StoredSensor("porch", needs_review=True))
    findings = json.loads(depthid("doctor", "--no-kinect", "--json", "--data", tmp_path).out)
    hall, porch = (each for each in findings if each["check"] == "mounting")
    assert (hall["detail"], hall["remedy"]) == ("hall: the sensor seems to be upside down", "give --rotate 180")
    assert (porch["status"], porch["detail"]) == ("warning", "porch: the sensor was knocked")


def test_an_older_database_is_checked_and_left_as_it_is(tmp_path):
    fixture = Path(__file__).parents[1] / "store/fixtures/format-2.db"
    shutil.copy(fixture, tmp_path / DATABASE_FILE)
    findings = json.loads(depthid("doctor", "--no-kinect", "--json", "--data", tmp_path).out)
    assert [each["status"] for each in findings if each["check"] in ("database", "mounting")] == ["ok"]
    assert (tmp_path / DATABASE_FILE).read_bytes() == fixture.read_bytes()


def test_a_source_that_is_no_sensor_must_be_a_recording(tmp_path):
    assert_one_problem(check_sensors([SensorOptions("RealSense")]), "a sensor is one of kinect, realsense, orbbec")
    assert_one_problem(check_sensors([SensorOptions(str(save_frames(tmp_path, room(1, (424, 512)))))]), None)
