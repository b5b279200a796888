"""The systemd unit, with its paths moved into a temporary folder."""

import configparser
import re
import subprocess
import sys

import httpx

from tests.deploy.compose import ROOT
from tests.support.figures import ADA, save_recording, stand
from tests.support.processes import AUTHORISED, DEPTHID, TOKEN
from tests.support.servers import Server, program
from tests.support.stand_in import make_stand_in
from tests.support.waiting import free_port, wait_for

UNIT = (ROOT / "deploy/depthid.service").read_text()
PROGRAM = "/opt/depthid/.venv/bin/depthid"


def service_of(unit):
    parser = configparser.ConfigParser()
    parser.read_string(unit)
    return parser["Service"]


def test_systemd_finds_no_fault_in_it(tmp_path):
    (tmp_path / "depthid.service").write_text(UNIT.replace(PROGRAM, sys.executable))
    command = [program("systemd-analyze", "systemd"), "verify", tmp_path / "depthid.service"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, [line for line in result.stderr.splitlines() if "depthid" in line]) == (0, [])


def test_the_docs_give_commands_its_home_configuration_and_data():
    page, service = (ROOT / "docs/deployment.md").read_text(), service_of(UNIT)
    assert f"--home-dir {service['Environment'].removeprefix('HOME=')} " in page
    assert f"sudo -u {service['User']} {service['ExecStart'].replace(' serve ', ' doctor ')}" in page


def test_its_command_takes_the_configuration_and_stops_cleanly(tmp_path):
    service, port = service_of(re.sub(r"/(etc|var)/", rf"{tmp_path}/\1/", UNIT)), free_port()
    clip = save_recording(tmp_path / "ada.npz", stand(ADA, 0.4), room=True)
    (tmp_path / "etc/depthid").mkdir(parents=True)
    (tmp_path / "etc/depthid/depthid.toml").write_text(
        f"model = '{make_stand_in(tmp_path / 'model').folder}'\napi.port = {port}\n"
        f"sensors.hall = {{source = '{clip}', fps = 5, loop = true}}\n"
    )
    command = [*DEPTHID, *service["ExecStart"].removeprefix(PROGRAM).split()]
    with Server(command, tmp_path / "journal", port, {"DEPTHID_TOKEN": TOKEN}) as server:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=AUTHORISED, timeout=60, trust_env=False) as http:
            wait_for(lambda: http.get("/v1/sensors/hall").is_success, "the configured sensor")
        assert server.stop() == 0
    assert (tmp_path / "var/lib" / service["StateDirectory"] / "depthid.db").exists()
