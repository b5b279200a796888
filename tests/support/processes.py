"""depthid's own commands as real processes."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families
from websockets.sync.client import connect

from tests.support.servers import Server
from tests.support.waiting import PATIENCE_S, free_port, wait_for

DEPTHID = (sys.executable, "-m", "depthid.cli")
TOKEN = "a-token-for-the-tests-only"
AUTHORISED = {"Authorization": f"Bearer {TOKEN}"}


def run_depthid(*arguments):
    """A command that ends by itself."""
    return subprocess.run([*DEPTHID, *map(str, arguments)], capture_output=True, text=True, timeout=300, check=False)


class Depthid(Server):
    """`serve`, `demo`, `api`, `capture` or `identity`, on a free port and with `TOKEN` as the admin token."""

    def __init__(self, folder, command, *arguments, env=None, program=DEPTHID):
        port = free_port()
        flag = "--metrics-port" if command in ("capture", "identity") else "--port"
        log_path = Path(folder) / f"{command}-{port}.log"
        super().__init__([*program, command, flag, port, *arguments], log_path, port, {"DEPTHID_TOKEN": TOKEN})
        self.env |= env or {}
        self.url = f"http://127.0.0.1:{port}"
        self.http = httpx.Client(base_url=self.url, headers=AUTHORISED, timeout=PATIENCE_S, trust_env=False)

    def __exit__(self, *failure):
        self.http.close()
        super().__exit__(*failure)

    def is_ready(self):
        try:
            return self.http.get("/healthz").is_success
        except httpx.TransportError:
            return False

    def get(self, path, **parameters):
        return self.http.get(path, params=parameters).raise_for_status().json()

    def names(self):
        """Who is in view now."""
        return {each["person"] for each in self.get("/v1/identities")["identities"] if not each["stale"]} - {None}

    def wait_for_name(self, name, timeout_s=PATIENCE_S):
        wait_for(lambda: name in self.names(), f"{name} to be named", timeout_s)

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        families = text_string_to_metric_families(self.http.get("/metrics").raise_for_status().text)
        samples = (sample for family in families for sample in family.samples if sample.name == name)
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())

    @contextmanager
    def events(self, query=""):
        """An iterator over the event stream's messages, the snapshot first. It raises once patience runs out."""
        url = f"ws://127.0.0.1:{self.port}/v1/events{query}"
        with connect(url, additional_headers=AUTHORISED, proxy=None) as ws:
            deadline_s = time.monotonic() + 2 * PATIENCE_S
            yield iter(lambda: json.loads(ws.recv(deadline_s - time.monotonic())), None)
