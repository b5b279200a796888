"""`serve` and `demo`, as a user starts them."""

import json
import re
import signal
import socket

import httpx
import pytest

from tests.support.processes import Depthid, run_depthid
from tests.support.waiting import wait_for


def first(events, type_):
    return next(event for event in events if event["type"] == type_)


def test_a_real_person_is_named_over_rest_and_websocket(real_data, tmp_path):
    """With the default model. Each person is enrolled from three actions, and the clip shows a fourth."""
    data = tmp_path / "data"

    def clip(action, subject):
        return real_data / "utd-mhad" / f"a{action}_s{subject}_t1_depth.mat"

    for name, subject in (("ada", 1), ("bo", 2)):
        result = run_depthid("enroll", name, *(clip(n, subject) for n in (1, 2, 3)), "--segmented", "--data", data)
        assert result.returncode == 0, result.stderr

    with Depthid(tmp_path, "serve", "--source", clip(4, 2), "--loop", "--segmented", "--data", data) as serve:
        with serve.events() as events:
            assert "identities" in first([next(events)], "snapshot")
            event = first(events, "person.identified")
        known = wait_for(lambda: [each for each in serve.get("/v1/identities")["identities"] if each["person"]])
    assert event["person"] == "bo"
    assert [(each["state"], each["person"], each["person_id"]) for each in known] == [
        ("known", "bo", event["person_id"])
    ]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT], ids=lambda how: how.name)
def test_serve_names_people_and_stops_cleanly_with_a_client_connected(site, how):
    with Depthid(site.folder, "serve", *site.source_flags, env=site.env) as serve, serve.events() as events:
        assert first(events, "person.identified")["person"] == "Ada"
        assert httpx.get(f"{serve.url}/readyz", trust_env=False).is_success
        assert httpx.get(f"{serve.url}/v1/identities", trust_env=False).status_code == 401
        assert serve.stop(how) == 0
    records = [json.loads(line) for line in serve.log.splitlines() if not line.startswith("depthid is serving")]
    assert all(record.keys() >= {"timestamp", "level", "event"} for record in records)
    assert "error" not in {record["level"] for record in records}
    assert records[-1]["event"] == "stopped"
    assert "Ada" not in serve.log
    assert not (site.data / "depthid.db-wal").exists()


def test_a_port_that_is_taken_is_named(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run_depthid(
            "serve", *site.source_flags, "--port", port, "--data", site.data, "--model", site.bundle.folder
        )
    assert result.returncode == 2
    assert f"cannot listen on 127.0.0.1:{port}" in result.stderr
    assert "Traceback" not in result.stderr


def test_the_demo_names_its_people_and_keeps_nothing(tmp_path):
    scratch, data = tmp_path / "scratch", tmp_path / "the site's own"
    scratch.mkdir()
    env = {"DEPTHID_TOKEN": "", "DEPTHID_DATA": str(data), "TMPDIR": str(scratch)}
    with Depthid(tmp_path, "demo", env=env) as demo:
        token = wait_for(lambda: re.search(rf"{demo.url}/#token=(\S+)", demo.log), "the dashboard's address")[1]
        demo.http.headers["Authorization"] = f"Bearer {token}"
        assert demo.get("/session")["simulated"]
        assert "<html" in demo.http.get("/").text

        def heard(type_):
            return demo.get("/v1/history", type=type_)["events"]

        wait_for(lambda: {event["person"] for event in heard("person.identified")} == {"Ada", "Bo", "Cy"}, "the names")
        wait_for(lambda: heard("person.unknown"), "the stranger")
        assert demo.stop() == 0
    assert not data.exists()
    assert list(scratch.glob("depthid*")) == []
