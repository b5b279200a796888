import contextlib
import re

import httpx
import numpy as np
import pytest

from tests.deploy.compose import ROOT, SECRETS, Host, resolve
from tests.sources.kinect_double import KinectDouble
from tests.support.figures import ADA, frames_of, save_recording, stand, walk
from tests.support.processes import AUTHORISED, TOKEN, run_depthid
from tests.support.stand_in import make_stand_in
from tests.support.waiting import wait_for


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    return resolve(tmp_path_factory.mktemp("compose"))["services"]


def test_only_the_api_is_published_and_only_to_this_pc(services):
    usual = {name for name, service in services.items() if "profiles" not in service}
    assert usual == {"capture", "identity", "api", "redis", "prometheus"}
    assert {name for name in usual if "ports" in services[name]} == {"api"}
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}


def test_every_service_is_checked_restarted_unprivileged_and_has_bounded_logs(services):
    for name, service in services.items():
        assert service["healthcheck"]["test"]
        assert service["restart"] == "unless-stopped" or name == "demo"
        assert not service.get("privileged")
        assert service["logging"]["options"].keys() == {"max-size", "max-file"}


def test_only_capture_needs_libfreenect2_or_a_device(services):
    stages = re.findall(r"(?m)^FROM \S+ AS (\S+)", (ROOT / "Dockerfile").read_text())
    for name, service in services.items():
        build = service.get("build", {})
        assert not build or build["target"] in stages
        assert ("additional_contexts" in build) == ("devices" in service) == (name == "capture")
    assert "depends_on" not in services["demo"]


def test_files_that_are_mounted_from_the_project_exist(services):
    sources = [volume["source"] for service in services.values() for volume in service.get("volumes", [])]
    mounted = [ROOT / "deploy" / source.split("/deploy/")[1] for source in sources if "/deploy/" in source]
    assert mounted
    assert [path for path in mounted if not path.exists()] == []


def test_each_container_gets_only_the_secrets_that_it_needs(tmp_path):
    env = {"DEPTHID_MQTT__PASSWORD": "mqtt-secret", "GRAFANA_PASSWORD": "grafana-secret"}
    services = resolve(tmp_path, env=env)["services"]
    holders = {
        secret: {name for name, service in services.items() if secret in service.get("environment", {}).values()}
        for secret in (SECRETS | env).values()
    }
    assert holders == {
        TOKEN: {"api"},
        "metrics-secret": {"api"},  # Prometheus gets it as a file
        "mqtt-secret": {"api"},
        "grafana-secret": {"grafana"},
        "redis-secret": {"api", "capture", "identity", "redis"},
    }


def test_the_cuda_variant_needs_no_dri_device_and_insists_on_cuda(tmp_path):
    capture = resolve(tmp_path, "docker-compose.cuda.yml", env={})["services"]["capture"]
    assert "devices" not in capture
    assert capture["build"]["args"]["EXTRAS"] == capture["environment"]["DEPTHID_PROVIDER"] == "cuda"


@pytest.mark.parametrize("kind", ["realsense", "orbbec"])
def test_another_sensor_needs_no_libfreenect2_and_no_gpu(tmp_path, kind):
    capture = resolve(tmp_path, f"docker-compose.{kind}.yml", env={})["services"]["capture"]
    assert f" AS {capture['build']['target']}\n" in (ROOT / "Dockerfile").read_text()
    assert not {"additional_contexts", "devices"} & {*capture, *capture["build"]}
    assert capture["environment"][f"DEPTHID_SENSORS__{kind.upper()}__SOURCE"] == kind
    assert sorted(capture["device_cgroup_rules"]) == ["c 189:* rmw", "c 81:* rmw"]


def test_the_files_own_commands_name_a_person_on_two_sensors(tmp_path, monkeypatch):
    bundle = make_stand_in(tmp_path / "bundle")
    env = {"HALL_SERIAL": "0111", "WORKSHOP_SERIAL": "0222", "DEPTHID_MODEL": bundle.folder}
    project = resolve(tmp_path, "docker-compose.two-sensors.yml", env=env)
    host = Host(tmp_path, project["services"])

    kinect = KinectDouble(tmp_path / "kinect", monkeypatch)
    kinect.set(serials=["0111", "0222"])
    script = walk(ADA, (0, 3.4), (0, 2.8), seconds=1) + stand(ADA, seconds=2)
    np.save(kinect.folder / "scene.npy", [frame.depth_mm for frame in frames_of(script + script[::-1], room=True)])
    clip = save_recording(tmp_path / "ada.npz", script, room=True)
    enrolled = run_depthid("enroll", "ada", clip, "--fps", 15, "--data", host.paths["/data"], "--model", bundle.folder)
    assert enrolled.returncode == 0, enrolled.stderr

    host.paths["/run/secrets"].mkdir()
    (host.paths["/run/secrets"] / "metrics_token").write_text(
        SECRETS[project["secrets"]["metrics_token"]["environment"]]
    )
    configuration = host.paths["/etc/prometheus"] / "prometheus.yml"
    configuration.write_text(host.local(configuration.read_text()))

    def get(port, path):
        return httpx.get(f"http://127.0.0.1:{host.ports[port]}{path}", headers=AUTHORISED, trust_env=False).json()

    def sensors_that_name_ada():
        return {each["sensor"] for each in get(8000, "/v1/identities")["identities"] if each["person"] == "ada"}

    def scraped_jobs():
        return {series["metric"]["job"] for series in get(9090, "/api/v1/query?query=up==1")["data"]["result"]}

    with contextlib.ExitStack() as stack:
        names = ("redis", "prometheus", "api", "identity", "capture")
        containers = [stack.enter_context(host.container(name)) for name in names]
        wait_for(lambda: sensors_that_name_ada() == {"hall", "workshop"}, "ada to be named on both sensors")
        wait_for(lambda: scraped_jobs() >= {"capture", "identity", "api"}, "Prometheus to scrape every part")
        assert [container.stop() for container in reversed(containers)] == [0] * len(names)
    assert kinect.calls.count("close") >= 2


def test_the_demos_own_command_becomes_ready(tmp_path, services):
    host = Host(tmp_path, services)
    with host.container("demo"):
        url = f"http://127.0.0.1:{host.ports[8000]}/readyz"
        wait_for(lambda: httpx.get(url, trust_env=False).is_success, "frames to flow")
