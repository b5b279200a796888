import json
import queue
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml

from tests.support.servers import Alertmanager, Prometheus, program
from tests.support.waiting import PATIENCE_S, free_port

MONITORING = Path(__file__).parents[2] / "deploy/monitoring"
CASES = Path(__file__).with_name("alerts.test.yml")


def load(path):
    return yaml.safe_load(path.read_text())


def save(path, content):
    path.write_text(yaml.safe_dump(content))
    return path


def test_the_rules_fire_when_they_should_and_only_then():
    command = [program("promtool", "prometheus"), "test", "rules", CASES]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_every_rule_has_a_case_and_is_documented():
    rules = {rule["alert"] for rule in load(MONITORING / "alerts.yml")["groups"][0]["rules"]}
    assert rules == {case["alertname"] for test in load(CASES)["tests"] for case in test["alert_rule_test"]}
    page = (MONITORING.parents[1] / "docs/monitoring.md").read_text()
    assert [rule for rule in rules if f"`{rule}`" not in page] == []


@pytest.fixture
def webhook():
    """Its address, and a queue of what is posted to it."""
    posted = queue.Queue()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            posted.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", posted
        server.shutdown()


def test_the_alertmanager_example_delivers_an_alert(tmp_path, webhook):
    """The shipped files, with local addresses and without their waiting times."""
    url, posted = webhook
    example, rules = load(MONITORING / "alertmanager.example.yml"), load(MONITORING / "alerts.yml")
    example["route"]["group_wait"] = "0s"
    [receiver] = example["receivers"]
    assert receiver.keys() == {"name", "webhook_configs"}
    receiver["webhook_configs"] = [each | {"url": url} for each in receiver["webhook_configs"]]
    for rule in rules["groups"][0]["rules"]:
        rule.pop("for", None)

    with Alertmanager(tmp_path, save(tmp_path / "alertmanager.yml", example)) as alertmanager:
        dead = f"127.0.0.1:{free_port()}"
        configuration = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(save(tmp_path / "alerts.yml", rules))],
            "alerting": {"alertmanagers": [{"static_configs": [{"targets": [f"127.0.0.1:{alertmanager.port}"]}]}]},
            "scrape_configs": [{"job_name": "capture", "static_configs": [{"targets": [dead]}]}],
        }
        with Prometheus(tmp_path, save(tmp_path / "prometheus.yml", configuration)):
            [alert] = posted.get(timeout=PATIENCE_S)["alerts"]
    assert alert["labels"]["alertname"] == "DepthidProcessDown"
    assert f"capture at {dead} does not answer" in alert["annotations"]["summary"]
