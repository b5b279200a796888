import re
from pathlib import Path

import pytest

from depthid.config import Settings, load_settings
from depthid.domain.errors import InputError

EXAMPLE = """\
# Zoë's workshop
threads = 2

[api]
port = 1111

[sensors.hall]
serial = "012345678912"
height_m = 2.4
tilt_deg = 30
"""


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "depthid.toml"
    path.write_text(EXAMPLE)
    return path


def test_with_nothing_set_the_service_is_private():
    settings = load_settings()
    assert settings == Settings()
    assert (settings.api.host, settings.metrics.host, settings.redis.url) == ("127.0.0.1", "127.0.0.1", None)


def test_flags_override_the_environment_which_overrides_the_file(file, monkeypatch):
    assert load_settings(file).api.port == 1111
    monkeypatch.setenv("DEPTHID_API__PORT", "2222")
    assert load_settings(file, {"api.port": None}).api.port == 2222
    assert load_settings(file, {"api.port": 3333}).api.port == 3333


def test_the_environment_amends_a_section_and_may_name_the_file(file, monkeypatch):
    monkeypatch.setenv("DEPTHID_CONFIG", str(file))
    monkeypatch.setenv("DEPTHID_SENSORS__HALL__INTRINSICS", "300, 300, 160, 120")
    monkeypatch.setenv("DEPTHID_IDENTITY__SENSORS", "hall, yard,\r")
    monkeypatch.setenv("DEPTHID_TOKEN", "")
    settings = load_settings()
    hall = settings.sensors["hall"]
    assert (hall.serial, hall.intrinsics) == ("012345678912", (300, 300, 160, 120))
    assert hall.floor.tilt_deg == pytest.approx(30)
    assert settings.identity.sensors == ("hall", "yard")
    assert settings.token is None


def test_a_file_saved_on_windows_reads_the_same(file):
    clean = load_settings(file)
    file.write_text(EXAMPLE, encoding="utf-8-sig", newline="\r\n")
    assert load_settings(file) == clean


def test_an_empty_value_counts_as_unset(file):
    assert load_settings(file, {"api.host": "", "api.port": ""}) == load_settings(file)
    file.write_text('data = ""\ntoken = " "\napi.host = ""\nmqtt.host = ""\n[sensors.hall]\nserial = ""')
    assert load_settings(file) == Settings(sensors={"hall": {}})


def test_a_choice_may_be_in_any_case(monkeypatch):
    monkeypatch.setenv("DEPTHID_LOG__LEVEL", "DEBUG")
    assert load_settings().log.level == "debug"


@pytest.mark.parametrize("folder", ["kinect", "a\N{IDEOGRAPHIC SPACE}b", "a\N{ZERO WIDTH NON-JOINER}b"])
def test_a_folder_may_have_any_name(file, folder):
    file.write_text(f'data = "{folder}"', "utf-8")
    assert load_settings(file).data == file.parent / folder


def test_relative_paths_start_at_the_file(file):
    file.write_text('data = "state"\nmodel = "~/bundle"\n[sensors.a]\nsource = "clip"\n[sensors.b]\nsource = "kinect"')
    settings = load_settings(file)
    assert (settings.data, settings.model) == (file.parent / "state", Path.home() / "bundle")
    assert [sensor.source for sensor in settings.sensors.values()] == [str(file.parent / "clip"), "kinect"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[api]\nprot = 1", "api.prot: unknown key; did you mean port?"),
        (b"[sensors.hall]\nserail = '1'", "sensors.hall.serail: unknown key; did you mean serial?"),
        (b"[zzz]", "zzz: unknown key; the keys are data, "),
        (b"[api]\nport = 70000", "api.port: Input should be less than"),
        (b"[sensors.hall]\nheight_m = nan\ntilt_deg = 0", "sensors.hall.height_m: "),
        (b"[sensors.hall]\nheight_m = 2", "sensors.hall: height_m and tilt_deg go together"),
        (b"[sensors.hall]\nrotate_deg = 45", "must be 0, 90, 180 or 270"),
        (b"[sensors.hall]\nsize = 848", "as in 848x480"),
        ("threads =\N{NO-BREAK SPACE}2".encode(), "no-break spaces"),
        (b'[sensors."Front Door"]', "sensors.Front Door: a sensor's name is"),
        (b"redis = 'redis://x'", "redis: this is a section, with the keys url"),
        (b"threads = ", "Invalid value"),
        (b'data = "C:\\Users"', "'single quotes'"),
        (b'data = "C:\\temp"', "'single quotes'"),
        (EXAMPLE.encode("utf-16"), "not UTF-8"),
        (b"a = " + b"[" * 5000, "nested too deeply"),
        (b"#" * 2_000_000, "at most 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_names_the_file_and_the_cause(file, content, message):
    file.write_bytes(content)
    with pytest.raises(InputError, match=f"^{re.escape(str(file))}: .*{re.escape(message)}"):
        load_settings(file)


def test_a_missing_file_is_an_error(tmp_path):
    with pytest.raises(InputError, match=r"absent\.toml: No such file"):
        load_settings(tmp_path / "absent.toml")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("TOKN", "TOKEN"), ("PORT", "API__PORT"), ("REDIS_PASSWORD", "REDIS__PASSWORD"), ("API__PROT", "API__PORT")],
)
def test_a_mistyped_variable_is_an_error_that_hides_its_value(monkeypatch, typed, meant):
    monkeypatch.setenv(f"DEPTHID_{typed}", "hunter2")
    with pytest.raises(InputError, match=f"^DEPTHID_{typed}: .* did you mean DEPTHID_{meant}") as error:
        load_settings()
    assert "hunter2" not in str(error.value)


def test_another_tools_variable_is_only_mentioned(monkeypatch, caplog):
    monkeypatch.setenv("DEPTHID_IMAGE_TAG", "latest")
    assert load_settings() == Settings()
    assert "DEPTHID_IMAGE_TAG is not a setting" in caplog.text


def test_secrets_stay_out_of_a_printed_configuration():
    assert "hunter2" not in repr(load_settings(flags={"token": "hunter2", "redis.url": "redis://:hunter2@host"}))
