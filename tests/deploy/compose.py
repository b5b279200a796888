"""The Compose files as Compose itself resolves them, and their services as plain processes on loopback."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.processes import DEPTHID, TOKEN
from tests.support.servers import Server, program
from tests.support.waiting import free_port

ROOT = Path(__file__).parents[2]
SECRETS = {"DEPTHID_TOKEN": TOKEN, "DEPTHID_REDIS__PASSWORD": "redis-secret", "METRICS_TOKEN": "metrics-secret"}


def compose_command():
    for command in (["docker-compose"], ["docker", "compose"]):
        if shutil.which(command[0]) and not subprocess.run([*command, "version"], capture_output=True).returncode:
            return command
    return pytest.skip("needs Docker Compose; conda-forge's docker-compose package works without an engine")


def resolve(folder, *overrides, env=None):
    """A copy of the deployment in `folder`. With `env`, it has a .env made from the example as the docs say."""
    shutil.copytree(ROOT / "deploy", folder / "deploy")
    files = ["docker-compose.yml", *overrides]
    for name in files:
        shutil.copy(ROOT / name, folder)
    if env is not None:
        text = (ROOT / "deploy/example.env").read_text()
        for name, value in (SECRETS | env).items():
            text, found = re.subn(rf"(?m)^{name}=.*", f"{name}={value}", text)
            text += "" if found else f"{name}={value}\n"
        (folder / ".env").write_text(text)
    command = [*compose_command(), *(f"--file={name}" for name in files), "--profile=*", "config", "--format=json"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)


class Host:
    """Does what an engine would, by rewriting: every service is at 127.0.0.1, and ports and volumes are local ones."""

    def __init__(self, folder, services):
        self.folder = folder
        self.services = services
        self.ports = {port: free_port() for port in (6379, 8000, 9090, 9101, 9102)}
        self.paths = {
            "/data": folder / "data",
            "/prometheus": folder / "tsdb",
            "/etc/prometheus": folder / "deploy/monitoring",
            "/run/secrets": folder / "secrets",
        }

    def local(self, text):
        text = re.sub(rf"\b({'|'.join(self.services)})(?=:\d{{4}})|0\.0\.0\.0", "127.0.0.1", text)
        text = re.sub(rf"\b({'|'.join(map(str, self.ports))})\b", lambda port: str(self.ports[int(port[0])]), text)
        return re.sub(rf"(?<![\w/])({'|'.join(self.paths)})\b", lambda path: str(self.paths[path[0]]), text)

    def container(self, name, extra_env=None):
        service = self.services[name]
        command = [self.local(part) for part in service["command"]]
        if name == "redis":
            command = [program("redis-server"), *command[1:], "--bind", "127.0.0.1"]
        else:
            command = [program("prometheus"), *command] if name == "prometheus" else [*DEPTHID, *command]
        env = {key: self.local(value) for key, value in service.get("environment", {}).items()}
        _, checker, *arguments = service["healthcheck"]["test"]
        health_check = [program(checker), *map(self.local, arguments)]
        return Container(command, self.folder / f"{name}.log", env | (extra_env or {}), health_check)


class Container(Server):
    """Ready once the file's own health check passes."""

    def __init__(self, command, log_path, env, health_check):
        super().__init__(command, log_path, None, env)
        self._health_check = health_check

    def is_ready(self):
        return not subprocess.run(self._health_check, env=self.env, capture_output=True).returncode
