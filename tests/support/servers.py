"""Real servers on free loopback ports. Each is a context manager, and can be killed and started again."""

import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.support.waiting import free_port, wait_for


def program(name, package=None):
    """Its path. Skips the test if it is not installed."""
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    return path or pytest.skip(f"needs {name}: apt-get install {package or name}")


class Server:
    """A process that listens on a port. Its output goes to a file, which is printed when it is done with."""

    def __init__(self, command, log_path, port, env=None):
        self.command = [str(part) for part in command]
        self.log_path = Path(log_path)
        self.port = port
        self.env = env or {}
        self.process = None

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__(True)
            raise

    def __exit__(self, failure=None, *_):
        self.stop()
        if failure or "PYTEST_CURRENT_TEST" in os.environ:
            print(f"--- {self.log_path.name}\n{self.log[-6000:]}")

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    def spawn(self):
        """Start without waiting."""
        self.log_path.parent.mkdir(parents=True, exist_ok=True)
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=os.environ | self.env
            )
        return self

    def start(self):
        if self.process is None or self.process.poll() is not None:
            self.spawn()
        wait_for(lambda: self.process.poll() is not None or self.is_ready(), f"{self.log_path.stem} to start")
        assert self.process.poll() is None, f"{self.command} exited with {self.process.returncode}:\n{self.log}"
        return self

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self, how=signal.SIGTERM):
        """Its exit status."""
        if self.process is None:
            return None
        self.process.send_signal(how)
        try:
            return self.process.wait(30)
        finally:
            self.process.kill()

    def kill(self):
        self.stop(signal.SIGKILL)


class Redis(Server):
    """Without persistence, so it comes back empty. `tls` is a (certificate, key) pair from `self_signed`."""

    def __init__(self, folder, *, password=None, tls=None):
        port = free_port()
        command = [program("redis-server"), "--bind", "127.0.0.1", "--dir", folder, "--save", ""]
        command += ["--rdbcompression", "no"]  # so that DUMP shows the bytes that are held
        command += ["--requirepass", password] if password else []
        if tls:
            command += ["--port", 0, "--tls-port", port, "--tls-auth-clients", "no"]
            command += ["--tls-cert-file", tls[0], "--tls-key-file", tls[1]]
        else:
            command += ["--port", port]
        super().__init__(command, Path(folder) / "redis.log", port)
        self.url = f"{'rediss' if tls else 'redis'}://127.0.0.1:{port}"
        self._password = password

    def client(self):
        import redis

        return redis.Redis.from_url(self.url, password=self._password)

    def contents(self):
        """Every key and the bytes behind it, including entries that were only marked as deleted."""
        with self.client() as client:
            return b"".join(key + (client.dump(key) or b"") for key in client.scan_iter())


class Mosquitto(Server):
    """`settings` are further lines of its configuration file."""

    def __init__(self, folder, settings="allow_anonymous true"):
        port = free_port()
        configuration = Path(folder) / "mosquitto.conf"
        # Started as root, it would change to a user who cannot read the test's files.
        configuration.write_text(f"user root\nlistener {port} 127.0.0.1\n{settings}\n")
        super().__init__([program("mosquitto"), "-c", configuration], Path(folder) / "mosquitto.log", port)


class Prometheus(Server):
    def __init__(self, folder, configuration):
        port = free_port()
        command = [program("prometheus"), f"--config.file={configuration}", f"--web.listen-address=127.0.0.1:{port}"]
        super().__init__([*command, f"--storage.tsdb.path={folder}/tsdb"], Path(folder) / "prometheus.log", port)
        self.url = f"http://127.0.0.1:{port}"

    def is_ready(self):
        return super().is_ready() and httpx.get(f"{self.url}/-/ready", trust_env=False).is_success

    def query(self, expression):
        answer = httpx.get(f"{self.url}/api/v1/query", params={"query": expression}, trust_env=False)
        assert answer.is_success, f"{expression}: {answer.text}"
        return answer.json()["data"]["result"]


class Alertmanager(Server):
    def __init__(self, folder, configuration):
        port = free_port()
        command = [program("prometheus-alertmanager"), f"--config.file={configuration}", "--cluster.listen-address="]
        command += [f"--web.listen-address=127.0.0.1:{port}", f"--storage.path={folder}/alertmanager"]
        super().__init__(command, Path(folder) / "alertmanager.log", port)


def self_signed(folder):
    """A (certificate, key) pair for 127.0.0.1. The certificate is its own authority."""
    certificate, key = Path(folder) / "certificate.pem", Path(folder) / "key.pem"
    command = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=depthid-test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run([program("openssl"), *command.split(), *names], check=True, capture_output=True)
    return certificate, key
